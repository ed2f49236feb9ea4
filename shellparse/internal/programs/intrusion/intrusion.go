// Package intrusion models ways to harm a process without a signal: attaching a
// debugger, lowering its limits, and writing to its files under /proc and /sys.
package intrusion

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "gdb,gdb-multiarch,rust-gdb", Run: gdb, Traits: engine.MayHarm},
	{Names: "lldb,rust-lldb", Run: lldb, Traits: engine.MayHarm},
	{Names: "gdbserver,dlv,reptyr", Run: attachToOperand, Traits: engine.MayHarm},
	{Names: "strace", Run: strace, Traits: engine.MayHarm},
	{Names: "prlimit", Run: prlimit, Traits: engine.MayHarm},
	{Names: "choom", Run: choom, Traits: engine.MayHarm},
	{Names: "cpulimit", Run: cpulimit, Traits: engine.MayHarm},
	{Names: "dd", Run: dd},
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
