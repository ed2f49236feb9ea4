package bpf

import (
	"slices"
	"unsafe"

	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// describeCall fills in the event's target, action and signal.
func (a *assembler) describeCall(action Action) code {
	return slices.Concat(
		code{
			asm.StoreImm(asm.RFP, actionAt, int64(action), asm.Word),
			asm.StoreMem(asm.RFP, signalAt, signal, asm.Word),
		},
		a.identify(target, targetAt),
	)
}

// describeCurrent fills in the event's sender.
func (a *assembler) describeCurrent() code {
	const leader, parent = asm.R8, asm.R9
	return slices.Concat(
		code{
			asm.FnGetCurrentUidGid.Call(),
			asm.Mov.Reg32(asm.R0, asm.R0),
			asm.StoreMem(asm.RFP, uidAt, asm.R0, asm.DWord),
			asm.FnGetCurrentTaskBtf.Call(),
			asm.LoadMem(leader, asm.R0, a.task("group_leader"), asm.DWord),
			asm.LoadMem(parent, leader, a.task("real_parent"), asm.DWord),
		},
		a.identify(leader, processAt),
		a.identify(parent, parentAt),
		copyWords(asm.RFP, nameAt, leader, a.task("comm"), int16(len(Sender{}.Name))),
		a.readSessions(leader),
	)
}

// identify stores the ID of a task's process on the stack.
func (a *assembler) identify(task asm.Register, at int16) code {
	return code{
		asm.LoadMem(asm.R1, task, a.task("group_leader"), asm.DWord),
		asm.LoadMem(asm.R2, asm.R1, a.task("start_boottime"), asm.DWord),
		asm.Div.Imm(asm.R2, int32(tick)),
		asm.LSh.Imm(asm.R2, pidBits),
		asm.LoadMem(asm.R1, asm.R1, a.task("tgid"), asm.Word),
		asm.Or.Reg(asm.R2, asm.R1),
		asm.StoreMem(asm.RFP, at, asm.R2, asm.DWord),
	}
}

// readSessions copies a task's sessions to the event's sender.
func (a *assembler) readSessions(task asm.Register) code {
	zero := code{asm.Mov.Imm(asm.R4, 0)}
	for at := int16(0); at < sessionsSize; at += 8 {
		zero = append(zero, asm.StoreMem(asm.RFP, sessionsAt+at, asm.R4, asm.DWord))
	}
	return slices.Concat(
		zero,
		code{
			asm.LoadMapPtr(asm.R1, a.maps.members.FD()),
			asm.Mov.Reg(asm.R2, task),
			asm.Mov.Imm(asm.R3, 0),
			asm.FnTaskStorageGet.Call(),
			asm.JEq.Imm(asm.R0, 0, "sessions read"),
		},
		copyWords(asm.RFP, sessionsAt, asm.R0, 0, sessionsSize),
		code{label("sessions read")},
	)
}

// lookUpPair leaves in R0 the guard for two IDs on the stack.
func (a *assembler) lookUpPair(session, process int16, ifMissing string) code {
	return slices.Concat(
		copyWords(asm.RFP, keyAt, asm.RFP, session, 8),
		copyWords(asm.RFP, keyAt+8, asm.RFP, process, 8),
		lookUp(a.maps.guards, ifMissing),
	)
}

// The registers of a verdict.
const (
	verdict     = asm.R7
	nextSession = asm.R8 // an offset into the sender's sessions
	targetGuard = asm.R9
)

// judge ends a program with the verdict on the event that is on the stack.
func (a *assembler) judge(action Action) code {
	const roleAt = int16(unsafe.Offsetof(guard{}.Role))
	return slices.Concat(
		code{
			asm.LoadMem(asm.R1, asm.RFP, processAt, asm.DWord),
			asm.LoadMem(asm.R2, asm.RFP, targetAt, asm.DWord),
			asm.JEq.Reg(asm.R1, asm.R2, pass),
			asm.Mov.Imm(nextSession, 0),

			label("next session"),
			asm.JGE.Imm(nextSession, int32(sessionsSize), "allowed"),
			asm.Mov.Reg(asm.R1, asm.RFP),
			asm.Add.Reg(asm.R1, nextSession),
			asm.LoadMem(asm.R1, asm.R1, sessionsAt, asm.DWord),
			asm.JEq.Imm(asm.R1, 0, "allowed"),
			asm.StoreMem(asm.RFP, sessionAt, asm.R1, asm.DWord),
			asm.Add.Imm(nextSession, 8),
		},
		a.lookUpPair(sessionAt, targetAt, "next session"),
		code{asm.Mov.Reg(targetGuard, asm.R0)},
		a.lookUpPair(sessionAt, processAt, "untrusted"),
		code{
			asm.LoadMem(asm.R1, asm.R0, roleAt, asm.Word),
			asm.JNE.Imm(asm.R1, int32(Shell), "next session"),

			label("untrusted"),
			asm.LoadMem(asm.R1, targetGuard, roleAt, asm.Word),
			asm.JNE.Imm(asm.R1, int32(Declared), "refused"),
		},
		a.lookUpPair(sessionAt, parentAt, "refused"),
		code{
			asm.LoadMem(asm.R1, asm.R0, roleAt, asm.Word),
			asm.JEq.Imm(asm.R1, int32(Declared), "next session"),

			label("refused"),
			asm.Mov.Imm(verdict, -int32(unix.EPERM)),
			asm.Mov.Imm(asm.R1, 1),
			asm.Ja.Label("report"),

			label("allowed"),
		},
		a.noteIfRuntime(action),
		a.report(),
		passing(),
	)
}

// noteIfRuntime goes on to report a signal that will reach a runtime, for the sake of `why`.
func (a *assembler) noteIfRuntime(action Action) code {
	if action != Signal {
		return code{asm.Ja.Label(pass)}
	}
	return slices.Concat(
		copyWords(asm.RFP, sessionAt, asm.RFP, targetAt, 8),
		a.lookUpPair(sessionAt, targetAt, pass),
		code{
			asm.Mov.Reg(targetGuard, asm.R0),
			asm.Mov.Imm(verdict, 0),
			asm.Mov.Imm(asm.R1, 0),
		},
	)
}

// report sends the event, unless its target has had too many, and returns the verdict. R1 says whether it is a refusal.
func (a *assembler) report() code {
	const (
		secondAt     = int16(unsafe.Offsetof(guard{}.Second))
		eventsAt     = int16(unsafe.Offsetof(guard{}.Events))
		aboutASecond = 30 // bits of nanoseconds
	)
	return slices.Concat(
		code{
			label("report"),
			asm.StoreMem(asm.RFP, refusedAt, asm.R1, asm.DWord),
			asm.FnKtimeGetNs.Call(),
			asm.RSh.Imm(asm.R0, aboutASecond),
			asm.LoadMem(asm.R1, targetGuard, secondAt, asm.Word),
			asm.JEq.Reg(asm.R0, asm.R1, "count"),
			asm.StoreMem(targetGuard, secondAt, asm.R0, asm.Word),
			asm.StoreImm(targetGuard, eventsAt, 0, asm.Word),

			label("count"),
			asm.LoadMem(asm.R1, targetGuard, eventsAt, asm.Word),
			asm.JGE.Imm(asm.R1, maxEventsPerSecond, "reported"),
			asm.Add.Imm(asm.R1, 1),
			asm.StoreMem(targetGuard, eventsAt, asm.R1, asm.Word),
			asm.LoadMapPtr(asm.R1, a.maps.events.FD()),
		},
		address(asm.R2, eventAt),
		code{
			asm.Mov.Imm(asm.R3, -int32(eventAt)),
			asm.Mov.Imm(asm.R4, 0),
			asm.FnRingbufOutput.Call(),

			label("reported"),
			asm.Mov.Reg(asm.R0, verdict),
			asm.Return(),
		},
	)
}
