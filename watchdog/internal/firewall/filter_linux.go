package firewall

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/checkin"
)

// Offsets into seccompData. Both supported architectures are little-endian.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// maxSpans keeps the program within the kernel's 4096 instructions.
const maxSpans = 512

type program = []unix.SockFilter

// compile builds the filter. Calls outside the table depend on their number alone, so the kernel caches their verdict.
func compile(entries []abi, watched pidSet) program {
	var p program
	for _, entry := range entries {
		section := program{load(numberOffset)}
		for c := range callCount {
			section = append(section, ifEqual(entry.numbers[c], examine(c)...)...)
		}
		p = append(append(p, load(archOffset)), ifEqual(entry.arch, section...)...)
	}
	p = append(p, pass())
	for i := range p {
		if p[i] == jumpToLookup() {
			p[i].K = uint32(len(p) - i - 1)
		}
	}
	return append(p, lookup(watched)...)
}

// examine decides one call. Every path ends in a verdict or in the lookup.
func examine(c call) program {
	var p program
	if c == callKill {
		p = slices.Concat(program{loadArg(0)}, ifEqual(checkin.PID, hold()), ifEqual(checkin.WatcherPID, hold()), ifEqual(checkin.CoverPID, hold()))
	}
	if c.action() == model.ActionSignal {
		p = append(p, loadArg(c.signalArg()))
		for _, harmless := range model.HarmlessSignals {
			number := unix.SignalNum("SIG" + harmless) // zero for the probe, which has no name
			p = append(p, ifEqual(uint32(number), pass())...)
		}
	}
	switch c {
	case callKill, callTgkill, callSigqueue, callTgsigqueue:
		return append(p, jumpToLookup())
	case callPtrace:
		return slices.Concat(program{loadArg(0)}, ifEqual(unix.PTRACE_ATTACH, hold()), ifEqual(unix.PTRACE_SEIZE, hold()), program{pass()})
	case callPrlimit:
		const newLimit = argsOffset + 2*8
		onlyReads := append(program{load(newLimit + 4)}, ifEqual(0, pass())...)
		return slices.Concat(program{loadArg(0)}, ifEqual(0, pass()), program{load(newLimit)}, ifEqual(0, onlyReads...), program{hold()})
	}
	return append(p, hold()) // a descriptor or a thread ID could be anyone's
}

// lookup holds a call whose first argument is watched, or is the group of that number.
func lookup(watched pidSet) program {
	p := program{loadArg(0), jump(unix.BPF_JSET, 1<<31, 0, 1), {Code: unix.BPF_ALU | unix.BPF_NEG}}
	for _, s := range watched {
		p = append(p,
			jump(unix.BPF_JGE, uint32(s.First), 1, 0), pass(),
			jump(unix.BPF_JGT, uint32(s.Last), 1, 0), hold())
	}
	return append(p, pass())
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func loadArg(n int) unix.SockFilter { return load(argsOffset + 8*uint32(n)) }

func jump(test uint16, k uint32, skipIfTrue, skipIfFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jt: skipIfTrue, Jf: skipIfFalse}
}

// ifEqual runs body, of at most 255 instructions, when the loaded word is k.
func ifEqual(k uint32, body ...unix.SockFilter) program {
	return append(program{jump(unix.BPF_JEQ, k, 0, uint8(len(body)))}, body...)
}

// jumpToLookup gets its distance from compile.
func jumpToLookup() unix.SockFilter { return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA} }

func pass() unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW} }
func hold() unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}
}
