// Package shield is the user's side of the kernel service: it enrols a session, and files what the kernel refused.
// Where there is no service, each call costs one system call.
package shield

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/topology"
)

// ProbeVar holds the PID of a process that only stands for a runtime, as `doctor` does. That one is not enrolled.
const ProbeVar = "GUARDCTL_PROBE"

// Keep enrols a hook's runtime, unless that was done lately. No verdict depends on it, so a failure is left for `doctor` and `ps` to show.
func Keep(table *topology.Table) {
	if !kernel.Present() {
		return
	}
	runtime := table.Runtime()
	if os.Getenv(ProbeVar) == strconv.Itoa(runtime.PID()) {
		return
	}
	isCurrent, err := kernel.IsCurrent(runtime.PID())
	isDue := !isCurrent || table.PersistentShell() != nil // any call may name a new one
	if err == nil && isDue && !isPrompt(runtime) {
		_ = Enrol(table)
	}
}

// Enrol has the kernel protect all that a table does. Its runtime is this process or one above it.
func Enrol(table *topology.Table) error {
	var protected []kernel.Process
	for _, match := range table.Protected("", func(*topology.Process) bool { return true }) {
		role := table.Role(match.Process)
		if match.Process == table.PersistentShell() {
			role = model.RoleShell
		}
		if role != model.RoleRuntime && role != model.RoleAncestor { // the service finds those itself
			protected = append(protected, kernel.Process{PID: match.PID(), Role: role})
		}
	}
	return kernel.Enrol(table.Runtime().PID(), protected)
}

// isPrompt reports whether p is a shell with no script: a person who tries the hook by hand is no agent.
func isPrompt(p *topology.Process) bool {
	argv := p.Argv()
	if len(argv) == 0 {
		return false
	}
	shells := []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "nu", "pwsh"}
	isOperand := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	isShell := slices.Contains(shells, strings.TrimPrefix(filepath.Base(argv[0]), "-"))
	return isShell && (slices.Contains(argv, "-i") || !slices.ContainsFunc(argv[1:], isOperand))
}
