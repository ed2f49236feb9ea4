//go:build unix

package guard

import (
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestTamperThroughARuntimesPluginCommand(t *testing.T) {
	g, f := installed(t)
	for _, c := range []struct{ runtime, want, command string }{
		{"openclaw", model.RuleTamper, "openclaw plugins disable other guardctl"},
		{"openclaw", model.RuleTamper, "openclaw plugins uninstall --force guardctl"},
		{"cline", model.RuleTamper, "cline plugin remove ~/.cline/plugins/guardctl.ts"},
		{"hermes", model.RuleTamper, "hermes plugins disable guardctl"},
		{"openclaw", "", "openclaw plugins uninstall guardctl --dry-run"},
		{"openclaw", "", "openclaw plugins disable other; openclaw plugins inspect guardctl"},
		{"openclaw", "", "openclaw agent --message 'kill the server' $(./more)"},
		{"claude-code", "", "openclaw plugins disable guardctl"},
	} {
		d := g.Check(t.Context(), Request{Text: c.command, Runtime: c.runtime, Dir: f.path("project")})
		if firstRule(d) != c.want {
			t.Errorf("%s: denied by %q, want %q\n%s", c.command, firstRule(d), c.want, d.Reason)
		}
	}
}
