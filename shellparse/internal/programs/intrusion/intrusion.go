// Package intrusion models ways to harm a process without a signal: attaching a
// debugger, lowering its limits, and writing to its files under /proc and /sys.
package intrusion

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Lookup returns the model of a program, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "gdb", "gdb-multiarch", "rust-gdb":
		return gdb
	case "lldb", "rust-lldb":
		return lldb
	case "gdbserver", "dlv", "reptyr":
		return attachToOperand
	case "strace":
		return strace
	case "prlimit":
		return prlimit
	case "choom":
		return choom
	case "cpulimit":
		return cpulimit
	case "dd":
		return dd
	}
	return nil
}

// existing keeps the operands that may be the PID of a process that is there already. What a
// command does to its own shell and children by these means ends nothing, and 0 means the caller.
func existing(c engine.Context, operands ...string) []string {
	return slices.DeleteFunc(slices.Clone(operands), func(operand string) bool {
		if !engine.Known(operand) {
			return false
		}
		pid, err := strconv.Atoi(strings.TrimSpace(operand))
		if err != nil || pid <= 0 {
			return true
		}
		p := c.Processes().Get(pid)
		return p != nil && p.Planned()
	})
}
