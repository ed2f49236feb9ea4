package hooks

import (
	"cmp"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/installer"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// A Status says how far one runtime is guarded on this machine.
type Status = installer.Status

// A Hook is a runtime's installation in one scope.
type Hook = installer.Hook

// Inspect reads every runtime's settings, taking dir for the project.
func Inspect(dir string) []Status {
	statuses := make([]Status, len(adapter.All))
	for i, a := range adapter.All {
		statuses[i] = installer.Inspect(a, adapter.Here(dir))
	}
	return statuses
}

// A Guest is a runtime that loads another's hook, so that it has none of its own.
type Guest struct {
	Runtime string
	Title   string
	Borrows []string // whose hooks it loads; the first is the one to install
	Found   bool     // on PATH
}

// Guests lists those runtimes.
func Guests() []Guest {
	guests := make([]Guest, len(adapter.Guests))
	for i, a := range adapter.Guests {
		guests[i] = Guest{Runtime: a.Name, Title: a.Title, Borrows: a.Borrows}
		if len(a.Programs) > 0 {
			_, err := exec.LookPath(a.Programs[0])
			guests[i].Found = err == nil
		}
	}
	return guests
}

// InstalledAt returns when a hook was last changed, or else the latest that it can have been.
func InstalledAt(hook Hook) time.Time {
	return installer.InstalledAt(ReceiptsDir(hook.Scope), hook.Path)
}

// ReceiptsDir is where installation keeps its receipts for a scope. It is empty if there is no home directory.
func ReceiptsDir(scope Scope) string {
	if scope == Managed {
		// Under sudo, HOME may still be the user's, where files of root's would do harm.
		return config.Dirs()[0].Path
	}
	dir, _ := config.StateDir()
	return dir
}

// Reads reports whether an agent that was started in dir, with an environment, looks for its hook where that one is.
// An empty environment is one that could not be read, and is taken to be like this process's.
func Reads(runtime string, hook Hook, dir string, env map[string]string) bool {
	machine := adapter.Here(dir)
	if len(env) > 0 && machine.OS != "windows" { // where names differ in case
		machine.Home = cmp.Or(env["HOME"], machine.Home)
		machine.Getenv = func(name string) string { return env[name] }
	}
	entries := adapter.Find(runtime).Entries(machine, hook.Scope)
	return len(entries) > 0 && regularfile.Same(entries[0].Path, hook.Path)
}

// probeKey marks a sample, so that the hook that gets it starts no watcher.
const probeKey = "guardctl_probe"

// Sample returns the payload that a runtime sends for a shell command, marked as a probe, or nil for an unknown runtime.
func Sample(runtime, command, dir string) []byte {
	a := adapter.Find(runtime)
	if a == nil {
		return nil
	}
	return fmt.Appendf(nil, `{"`+probeKey+`":true,`+a.Sample[1:], settings.Marshal(command), settings.Marshal(dir))
}

// Denial returns the reason in a hook's reply, and whether the reply is a denial.
// The refusal of a launcher that finds no guardctl is one too: its reason has "is not installed here".
func Denial(stdout, stderr []byte, status int) (reason string, denied bool) {
	reply := settings.ReadJSON(stdout)
	if (status == 0 || status == statusDenied) && reply.Get("permissionDecision", "permission").Text() == "deny" {
		return reply.Get("permissionDecisionReason", "user_message").Text(), true
	}
	reason = strings.TrimSpace(string(stderr))
	return reason, status == statusDenied && strings.HasPrefix(reason, "Blocked")
}
