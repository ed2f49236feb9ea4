package bpf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/btf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"
)

// The ways to attach to a security hook.
const (
	LSM          = "lsm"
	ModifyReturn = "fmod_ret"
)

// A Kernel is the programs in force, which they are until the process ends. Only AwaitEvent is safe for concurrent use.
type Kernel struct {
	Mechanism string

	maps   maps
	links  []link.Link
	events *ringbuf.Reader
}

// Load attaches the programs. That does not show that they work: only a real signal can.
func Load() (*Kernel, error) {
	types := btf.NewCache()
	kernelTypes, err := types.Kernel()
	if err != nil {
		return nil, fmt.Errorf("the kernel has no BTF: %w", err)
	}
	k := &Kernel{Mechanism: chooseMechanism()}
	k.maps, err = openMaps()
	if err != nil {
		return nil, err
	}
	a := &assembler{offsets{kernel: kernelTypes}, k.maps}
	specs := k.specs(a)
	if a.err != nil {
		return nil, a.err
	}
	programs, err := ebpf.NewCollectionWithOptions(&ebpf.CollectionSpec{Programs: specs}, ebpf.CollectionOptions{Cache: types})
	if err != nil {
		return nil, err
	}
	defer programs.Close() // the links hold them
	for name, program := range programs.Programs {
		attached, err := attach(program)
		if err != nil {
			return nil, fmt.Errorf("attaching to %s: %w", name, err)
		}
		k.links = append(k.links, attached)
	}
	k.events, err = ringbuf.NewReader(k.maps.events)
	if err != nil {
		return nil, err
	}
	k.events.SetDeadline(time.Now())
	return k, nil
}

// chooseMechanism looks first, because an LSM program attaches without error, and does nothing, where bpf is not an active LSM.
func chooseMechanism() string {
	active, _ := os.ReadFile("/sys/kernel/security/lsm")
	if slices.Contains(strings.Split(strings.TrimSpace(string(active)), ","), "bpf") {
		return LSM
	}
	return ModifyReturn
}

func (k *Kernel) specs(a *assembler) map[string]*ebpf.ProgramSpec {
	specs := map[string]*ebpf.ProgramSpec{}
	add := func(kind ebpf.ProgramType, how ebpf.AttachType, to string, program asm.Instructions) {
		// The kernel lets only a program with a licence that suits the GPL read its structures.
		specs[to] = &ebpf.ProgramSpec{Name: "guardctl", Type: kind, AttachType: how, AttachTo: to, Instructions: program, License: "Dual MIT/GPL"}
	}
	add(ebpf.Tracing, ebpf.AttachTraceRawTp, "sched_process_fork", a.onFork())
	for _, h := range a.hooks() {
		switch {
		case k.Mechanism == LSM:
			add(ebpf.LSM, ebpf.AttachLSMMac, h.name, h.program)
		case h.isVoid:
			add(ebpf.Tracing, ebpf.AttachTraceFEntry, "security_"+h.name, h.program)
		default:
			add(ebpf.Tracing, ebpf.AttachModifyReturn, "security_"+h.name, h.program)
		}
	}
	return specs
}

func attach(program *ebpf.Program) (link.Link, error) {
	if program.Type() == ebpf.LSM {
		return link.AttachLSM(link.LSMOptions{Program: program})
	}
	return link.AttachTracing(link.TracingOptions{Program: program})
}

// AwaitEvent returns when there may be an event to take.
func (k *Kernel) AwaitEvent() {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(k.maps.events.FD()), Events: unix.POLLIN}}, -1)
}

// TakeEvents returns all that have been reported so far, without waiting.
func (k *Kernel) TakeEvents() []Event {
	var events []Event
	for pending := k.events.AvailableBytes(); pending > 0; {
		record, err := k.events.Read()
		if errors.Is(err, os.ErrDeadlineExceeded) && k.events.AvailableBytes() > 0 {
			continue // left over from the last call
		}
		if err != nil {
			break
		}
		var event Event
		size, err := binary.Decode(record.RawSample, binary.NativeEndian, &event)
		if err != nil {
			break
		}
		events = append(events, event)
		pending -= unix.BPF_RINGBUF_HDR_SZ + size
	}
	return events
}
