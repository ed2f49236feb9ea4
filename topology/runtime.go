package topology

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/launcher"
)

// wrapperAge is how much older than the hook a script may be and still count as its wrapper.
// Misjudging one is safe either way: wrappers and ancestors are both protected.
const wrapperAge = 2 * time.Second

// Runtime returns the agent's process. If that cannot be read, Err says so and the process has only its PID.
func (t *Table) Runtime() *Process {
	if t.runtime != nil {
		return t.runtime
	}
	pid := t.options.RuntimePID
	if t.recorded == nil {
		caller := t.findCaller()
		if pid == 0 {
			pid = caller
		}
		if t.options.Stays {
			t.leaving = nil
		}
		if at := slices.Index(t.leaving, pid); at >= 0 {
			t.leaving = t.leaving[:at]
		}
	}
	t.runtime = t.Get(pid)
	if t.runtime == nil {
		t.runtime = t.entry(pid)
		t.err = fmt.Errorf("the runtime, PID %d, is not in the process table", pid)
		return t.runtime
	}
	t.runtime = t.agentDrivenBy(t.runtime)
	return t.runtime
}

// findCaller returns the PID that started this process, and notes the processes between.
func (t *Table) findCaller() int {
	t.leaving = []int{os.Getpid()}
	pid := os.Getppid()
	if pid == 0 { // the parent is outside this PID namespace
		return os.Getpid()
	}
	self := t.entry(os.Getpid())
	isBetween := isLauncher
	if t.options.CalledByRuntime {
		isBetween = func(p *Process) bool { return isHookWrapper(p, self) }
	}
	for p := t.Get(pid); p != nil && isBetween(p) && p.Parent() != nil; p = p.Parent() {
		t.leaving = append(t.leaving, pid)
		pid = p.PPID()
	}
	return pid
}

func isHookWrapper(p, hook *Process) bool {
	young := func() bool { return hook.Started().Sub(p.Started()) < wrapperAge }
	namesGuard := func() bool {
		line := p.CommandLine()
		return strings.Contains(line, "guardctl") || strings.Contains(line, "guardhook")
	}
	switch name := programName(p); {
	case name == "guardhook":
		return true
	case isShell(name):
		return hasInlineScript(p) && namesGuard() || young() && len(p.Argv()) > 1
	case name == "timeout" || name == "env" || name == "time":
		return young() || namesGuard()
	}
	return launcher.Is(p.Argv())
}

// isLauncher knows npm's script, a runner such as npx, and the shell in which a runner starts guardctl.
func isLauncher(p *Process) bool {
	if launcher.Is(p.Argv()) {
		return true
	}
	isBare := isShell(programName(p)) && hasInlineScript(p) && strings.HasPrefix(strings.TrimLeft(p.Argv()[len(p.Argv())-1], `"'`), "guardctl")
	return isBare && p.Parent() != nil && launcher.Is(p.Parent().Argv())
}

// programName is the program's name without a login shell's dash or a Windows extension.
func programName(p *Process) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(p.Program()), "-"), ".exe")
}

func isShell(name string) bool {
	switch name {
	case "sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "cmd", "powershell", "pwsh":
		return true
	}
	return false
}

// hasInlineScript reports whether a shell was started with -c, or its like on Windows.
func hasInlineScript(shell *Process) bool {
	return slices.ContainsFunc(shell.Argv(), func(arg string) bool {
		arg = strings.ToLower(arg)
		cluster := len(arg) <= len("-ilc") && strings.HasPrefix(arg, "-") && strings.Contains(arg, "c")
		return cluster || arg == "/c" || arg == "-command" || arg == "-encodedcommand"
	})
}
