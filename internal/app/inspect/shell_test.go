package inspect

import (
	"slices"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

const oneRuntime = `{"version":1,"os":"linux","host":4100,"processes":[{"pid":4100,"ppid":1,"name":"agent","argv":["agent"],"user":"me"}]}`

func inspectIn(t *testing.T, shells []model.Shell, dialect model.Dialect, text string) Findings {
	t.Helper()
	profile := model.Profile{Name: "agent", Shells: func(model.ShellCall) []model.Shell { return shells }}
	in := New(Options{Profiles: []model.Profile{profile}, Snapshot: []byte(oneRuntime), Dirs: []config.Dir{}})
	return in.Inspect(t.Context(), model.Request{Runtime: "agent", Dialect: dialect, Text: text})
}

func TestEachPossibleShellIsJudged(t *testing.T) {
	shells := []model.Shell{{Dialect: model.Bash}, {Dialect: model.PowerShell}}
	for _, c := range []struct {
		dialect           model.Dialect
		text              string
		effects, failures int
	}{
		{model.Bash, "Stop-Process -Id 4100", 1, 0},
		{model.Bash, "/bin/kill 4100", 1, 0},
		{model.Bash, "if ($true) { Stop-Process -Id 4100 }", 1, 0},
		{model.Bash, "for p in 4100; do kill $p; done", 1, 0},
		{model.Bash, "kill ((( 4100", 0, 1},
		{model.Bash, `python3 -c "os.kill((("`, 0, 1},
		{model.PowerShell, "for p in 4100; do kill $p; done", 0, 1}, // the request knows better
	} {
		f := inspectIn(t, shells, c.dialect, c.text)
		if len(f.Effects) != c.effects || len(f.Failures) != c.failures || len(f.Gaps) != c.failures {
			t.Errorf("%s: got %+v, %+v, %+v", c.text, f.Effects, f.Gaps, f.Failures)
		}
	}
}

func TestShellHasThePlannedArguments(t *testing.T) {
	for _, c := range []struct {
		argv []string
		want bool
	}{{nil, true}, {[]string{"bash", "-c", "hidden"}, false}} {
		f := inspectIn(t, []model.Shell{{Dialect: model.Bash, Argv: c.argv}}, model.Bash, "pkill -f server.js; npm start")
		if got := slices.ContainsFunc(f.Effects, func(e model.Effect) bool { return e.WorkFollows }); got != c.want {
			t.Errorf("with %q, ending its own shell is %v: %+v", c.argv, got, f.Failures)
		}
	}
}
