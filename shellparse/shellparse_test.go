package shellparse

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

func TestOrdinaryCommandsReadNoProcess(t *testing.T) {
	for _, command := range []string{
		"git status && go test ./... | tail", "echo $$ > /tmp/x.$$", "sleep 1 & wait $!", `git commit -m "never pkill node"`,
		"for f in *.go; do gofmt -l $f; done", "bash -c 'ls | xargs wc -l'", "nohup ./server > log 2>&1 &",
	} {
		table := topology.Live(topology.Options{})
		report := Analyze(t.Context(), model.Request{Text: command, Dir: t.TempDir()}, Options{Processes: table})
		if table.Seen() > 0 || len(report.Effects)+len(report.Failures) > 0 {
			t.Errorf("%s: read %d processes, found %+v", command, table.Seen(), report)
		}
	}
}

func TestEffectSaysWhereItCameFrom(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "stop.sh"), []byte("stop() {\n  pgrep -o $1 | xargs kill -9\n}\nstop node\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	report := analyzeIn(t, dir, "nice bash stop.sh")
	if len(report.Effects) != 1 {
		t.Fatalf("found %+v", report)
	}
	effect, file := report.Effects[0], filepath.ToSlash(filepath.Join(dir, "stop.sh"))
	route := []model.Step{{Via: "nice"}, {Via: "bash", File: file, Line: 4}, {Via: "function stop", Line: 2}, {Via: "xargs"}}
	if !reflect.DeepEqual(effect.Route, route) || effect.Words != "kill -9 100" || effect.Signal != "KILL" || effect.Origin != model.OnDisk {
		t.Errorf("got %+v", effect)
	}
	if target := effect.Targets[0]; target.Role != model.RoleRuntime || !target.Swept || target.Why != `its name matches "node"` {
		t.Errorf("got %+v", target)
	}
}

func TestALiteralPIDIsNoSweep(t *testing.T) {
	for command, swept := range map[string]bool{
		"kill 300": false, "pgrep -l mcp; kill 300": false, "kill $((299+1))": false,
		"kill $(pgrep mcp)": true, "pkill mcp": true, "sleep 3000; kill $(pidof mcp)": true,
	} {
		if got := analyzeIn(t, t.TempDir(), command).Effects[0].Targets[0]; got.PID != 300 || got.Swept != swept {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestASweepSparesWhatTheUserMayNotSignal(t *testing.T) {
	for command, hits := range map[string]int{"pkill init": 0, "sudo pkill init": 1, "kill 1": 1} {
		if got := analyzeIn(t, t.TempDir(), command).Effects[0].Targets; len(got) != hits {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestRequestKinds(t *testing.T) {
	for _, c := range []struct {
		request   model.Request
		threatens bool
	}{
		{model.Request{Text: "kill 0"}, true},
		{model.Request{Text: "kill 0", OwnGroup: true}, false},
		{model.Request{Kind: model.KindSignal, PID: 100}, true},
		{model.Request{Kind: model.KindSignal, PID: -100, Signal: "sigkill"}, true},
		{model.Request{Kind: model.KindSignal, PID: 100, Signal: "0"}, false},
		{model.Request{Kind: model.KindSignal, PID: 200}, false},
		{model.Request{Kind: model.KindFileEdit, Path: "notes.md", Text: "kill 100"}, false},
	} {
		if got := Analyze(t.Context(), c.request, Options{Processes: smallTable(t)}); got.threatens() != c.threatens {
			t.Errorf("%+v: got %+v", c.request, got)
		}
	}
}

func TestConfiguredCommands(t *testing.T) {
	for command, threatens := range map[string]bool{
		"mywrap --level 3 kill 100": true, "mywrap -- sh -c 'kill 100'": true, "mywrap 'kill -9 100'": true, "pkill node": true,
		"mywrap kill 200": false, "otherwrap kill 100": false,
		"myagent gateway restart": true, "sudo /opt/myagent --profile a gateway restart now": true,
		"myagent gateway status": false, "myagent help gateway restart": false, "myagent gateway restart --help": false,
	} {
		options := Options{Processes: smallTable(t), Wrappers: []string{"mywrap", "pkill"}, StopCommands: []string{"myagent gateway restart"}}
		if got := Analyze(t.Context(), model.Request{Text: command}, options); got.threatens() != threatens {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestTheDeadlineIsAFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	report := Analyze(ctx, model.Request{Text: "for i in {1..999}; do :; done; kill 200"}, Options{Processes: smallTable(t)})
	if !report.failed(model.FailDeadline) || !report.Failures[0].NamesKill {
		t.Errorf("got %+v", report)
	}
}

func TestNamesKill(t *testing.T) {
	for text, want := range map[string]bool{
		"kill": true, "os.kill(1)": true, "/bin/pkill": true, "TASKKILL.EXE": true, "x;Stop-Process": true,
		"skills": false, "SKILL.md": false, "killer": false, "overkill": false, "kill_switch": false, "": false,
	} {
		if NamesKill(text) != want {
			t.Errorf("NamesKill(%q) is not %t", text, want)
		}
	}
}
