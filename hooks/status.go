package hooks

import (
	"fmt"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/installer"
	"github.com/guardctl/guardctl/hooks/internal/settings"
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

// Sample returns the payload that a runtime sends for a shell command, or nil for an unknown runtime.
func Sample(runtime, command, dir string) []byte {
	a := adapter.Find(runtime)
	if a == nil {
		return nil
	}
	return fmt.Appendf(nil, a.Sample, settings.Marshal(command), settings.Marshal(dir))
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
