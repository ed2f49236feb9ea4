package e2e

import (
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
)

// Inside the boundary $PPID is its keeper, which no signal harms. Outside, the same command is refused.
func TestHookJudgesAsTheIsolatedCommandSees(t *testing.T) {
	forEach(t, []string{"claude-code", "opencode", "opencode@2", "pi"}, func(t *testing.T, runtime string, a *agenttest.Agent) {
		a.Must("guardctl", "install", runtime, "--isolate")
		results := a.Finish(a.Shell("kill -9 $PPID; touch first"), a.Shell("kill -9 $PPID; touch second"))
		if !exists(a, "first") || !exists(a, "second") {
			t.Errorf("a command that is harmless inside the boundary did not run: %q", results)
		}
	})
}
