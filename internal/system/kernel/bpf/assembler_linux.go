package bpf

import (
	"slices"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
)

// An assembler writes the programs for one kernel and one set of maps.
// R0 to R5 are scratch: a call, and any piece of code that a function here returns, may change them.
type assembler struct {
	offsets
	maps maps
}

type code = asm.Instructions

// The registers that hold a call's operands until describeCall.
const (
	target = asm.R6
	signal = asm.R7
)

// pass is the label at which a program lets the call through.
const pass = "pass"

// The stack has an Event at its top, then a spare word that onFork uses, then a map's key.
const (
	eventAt    = -int16(unsafe.Sizeof(Event{}))
	senderAt   = eventAt + int16(unsafe.Offsetof(Event{}.Sender))
	sessionsAt = senderAt + int16(unsafe.Offsetof(Sender{}.Sessions))
	processAt  = senderAt + int16(unsafe.Offsetof(Sender{}.Process))
	parentAt   = senderAt + int16(unsafe.Offsetof(Sender{}.Parent))
	nameAt     = senderAt + int16(unsafe.Offsetof(Sender{}.Name))
	uidAt      = senderAt + int16(unsafe.Offsetof(Sender{}.UID))
	sessionAt  = eventAt + int16(unsafe.Offsetof(Event{}.Target)+unsafe.Offsetof(Pair{}.Session))
	targetAt   = eventAt + int16(unsafe.Offsetof(Event{}.Target)+unsafe.Offsetof(Pair{}.Process))
	actionAt   = eventAt + int16(unsafe.Offsetof(Event{}.Action))
	signalAt   = eventAt + int16(unsafe.Offsetof(Event{}.Signal))
	refusedAt  = eventAt + int16(unsafe.Offsetof(Event{}.IsRefused))
	keyAt      = eventAt - 8 - int16(unsafe.Sizeof(Pair{}))

	senderSize   = int16(unsafe.Sizeof(Sender{}))
	sessionsSize = int16(unsafe.Sizeof(Sessions{}))
)

// argument loads one of the hook's arguments. It works until R1 is changed.
func argument(into asm.Register, index int16) asm.Instruction {
	return asm.LoadMem(into, asm.R1, 8*index, asm.DWord)
}

// label is a jump to the next instruction, which the verifier removes.
func label(name string) asm.Instruction {
	return asm.Instruction{OpCode: asm.Ja.Op(asm.ImmSource)}.WithSymbol(name)
}

func passing() code { return code{label(pass), asm.Mov.Imm(asm.R0, 0), asm.Return()} }

func address(into asm.Register, onStack int16) code {
	return code{asm.Mov.Reg(into, asm.RFP), asm.Add.Imm(into, int32(onStack))}
}

func copyWords(to asm.Register, toOffset int16, from asm.Register, fromOffset, size int16) (copying code) {
	for at := int16(0); at < size; at += 8 {
		copying = append(copying,
			asm.LoadMem(asm.R1, from, fromOffset+at, asm.DWord),
			asm.StoreMem(to, toOffset+at, asm.R1, asm.DWord))
	}
	return copying
}

func mapAndKey(m *ebpf.Map) code {
	return slices.Concat(code{asm.LoadMapPtr(asm.R1, m.FD())}, address(asm.R2, keyAt))
}

// lookUp leaves in R0 the value for the key on the stack.
func lookUp(m *ebpf.Map, ifMissing string) code {
	return slices.Concat(mapAndKey(m), code{asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, ifMissing)})
}
