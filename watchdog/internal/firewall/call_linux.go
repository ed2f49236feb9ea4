package firewall

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
)

// A call is a system call that can harm another process. Its first argument is the target, except for ptrace.
type call int

const (
	callKill call = iota
	callTkill
	callTgkill
	callSigqueue
	callTgsigqueue
	callPidfdSignal
	callPtrace
	callWriteMemory
	callPrlimit
	callCount
)

func (c call) String() string {
	return [callCount]string{
		"kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo",
		"pidfd_send_signal", "ptrace", "process_vm_writev", "prlimit",
	}[c]
}

func (c call) action() model.Action {
	switch c {
	case callPtrace, callWriteMemory:
		return model.ActionTrace
	case callPrlimit:
		return model.ActionStarve
	}
	return model.ActionSignal
}

func (c call) signalArg() int {
	if c == callTgkill || c == callTgsigqueue {
		return 2
	}
	return 1
}

// An abi is one way into the kernel, with its own numbers for the calls.
type abi struct {
	arch    uint32
	numbers [callCount]uint32
}

// abis lists every entry point of a kernel that runs programs built for goarch.
func abis(goarch string) []abi {
	const x32 = 1 << 30
	switch goarch {
	case "amd64":
		return []abi{
			{unix.AUDIT_ARCH_X86_64, [...]uint32{62, 200, 234, 129, 297, 424, 101, 311, 302}},
			{unix.AUDIT_ARCH_X86_64, [...]uint32{x32 | 62, x32 | 200, x32 | 234, x32 | 524, x32 | 536, x32 | 424, x32 | 521, x32 | 540, x32 | 302}},
			{unix.AUDIT_ARCH_I386, [...]uint32{37, 238, 270, 178, 335, 424, 26, 348, 340}},
		}
	case "arm64":
		return []abi{
			{unix.AUDIT_ARCH_AARCH64, [...]uint32{129, 130, 131, 138, 240, 424, 117, 271, 261}},
			{unix.AUDIT_ARCH_ARM, [...]uint32{37, 238, 268, 178, 363, 424, 26, 377, 369}},
		}
	}
	return nil
}

// An attempt is a held call, decoded.
type attempt struct {
	call   call
	target int // a PID as the sender numbers it, or a descriptor for callPidfdSignal
	signal unix.Signal
	flags  uint32 // of callPidfdSignal
}

func decode(entries []abi, data seccompData) (attempt, bool) {
	for _, entry := range entries {
		for c := range callCount {
			if entry.arch == data.arch && entry.numbers[c] == data.number {
				return newAttempt(c, data.args), true
			}
		}
	}
	return attempt{}, false
}

// newAttempt reads only the low half of each argument, as the kernel does.
func newAttempt(c call, args [6]uint64) attempt {
	a := attempt{call: c, target: int(int32(args[0])), flags: uint32(args[3])}
	if c == callPtrace {
		a.target = int(int32(args[1]))
	}
	if c.action() == model.ActionSignal {
		a.signal = unix.Signal(int32(args[c.signalArg()]))
	}
	return a
}

// signalName is the signal as effects spell it, or empty for a call that sends none.
func (a attempt) signalName() string {
	if a.call.action() != model.ActionSignal {
		return ""
	}
	return model.SignalName(a.signal)
}

func (a attempt) String() string {
	args := strconv.Itoa(a.target)
	if a.call == callPidfdSignal {
		args = "fd " + args
	}
	if name := a.signalName(); name != "" {
		args += ", " + name
	}
	return a.call.String() + "(" + args + ")"
}
