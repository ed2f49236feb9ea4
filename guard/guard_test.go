package guard

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

const ordinaryCommand = "git status && go test ./... | tail"

// TestMain keeps the examples away from the real home. The go tool, which one test runs, still needs it.
func TestMain(m *testing.M) {
	goEnvironment = os.Environ()
	home, err := os.MkdirTemp("", "guard")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		os.Setenv(name, home)
	}
	m.Run()
}

var goEnvironment []string

// A fixture is a guard on a recorded table, with directories of its own.
type fixture struct {
	*Guard
	t    *testing.T
	root string
}

// newFixture takes files by their paths under "machine", "user" and "project".
func newFixture(t *testing.T, snapshot string, files map[string]string) fixture {
	f := fixture{t: t, root: t.TempDir()}
	f.write("project/README", "")
	for name, text := range files {
		f.write(name, text)
	}
	data, err := os.ReadFile(filepath.Join("testdata", snapshot+".json"))
	if err != nil {
		t.Fatal(err)
	}
	dirs := []config.Dir{{Scope: config.Machine, Path: f.path("machine")}, {Scope: config.User, Path: f.path("user")}}
	f.Guard = newGuard(Options{Snapshot: data, LogDir: f.path("state")}, dirs)
	return f
}

func (f fixture) path(name string) string { return filepath.Join(f.root, name) }

func (f fixture) write(name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(f.path(name)), 0o700), os.WriteFile(f.path(name), []byte(text), 0o700)); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) check(command string) Decision {
	return f.Check(f.t.Context(), Request{Text: command, Dir: f.path("project"), OwnGroup: true})
}

// expect checks each command against the rule that should deny it first, or "" for none.
func (f fixture) expect(rules map[string]string) {
	f.t.Helper()
	for command, want := range rules {
		if d := f.check(command); firstRule(d) != want {
			f.t.Errorf("%s: denied by %q, want %q\n%s", command, firstRule(d), want, d.Reason)
		}
	}
}

func (f fixture) records() []decisionlog.Record {
	records, _, err := f.log.Read(decisionlog.Query{})
	if err != nil {
		f.t.Fatal(err)
	}
	return records
}

func firstRule(d Decision) string {
	if !d.Denied() {
		return ""
	}
	return d.Denials[0].Rule
}

func TestAnOrdinaryCommandReadsNoProcessCompilesNothingAndIsNotLogged(t *testing.T) {
	state := filepath.Join(t.TempDir(), "state")
	g := New(Options{LogDir: state})
	request := Request{Text: ordinaryCommand, Env: map[string]string{"TOKEN": "secret"}}
	d := g.Check(t.Context(), request)
	if _, err := os.Stat(filepath.Join(state, "log.jsonl")); d.Denied() || d.ID != "" || d.Request.Env != nil || g.policy != nil || err == nil {
		t.Errorf("got %+v, policy %v, log %v", d, g.policy, err)
	}
	if g.inspector.Inspect(t.Context(), request).Processes.Seen() > 0 {
		t.Error("the process table was read")
	}
}

func TestEffectsAndFailuresAreLogged(t *testing.T) {
	f := newFixture(t, "linux", nil)
	var ids []string
	for _, command := range []string{"kill 4120", "kill 4377", "kill -0 4120", `echo "unterminated`} {
		ids = append(ids, f.check(command).ID)
	}
	records := f.records()
	if !slices.EqualFunc(records, ids, func(r decisionlog.Record, id string) bool { return r.ID == id }) {
		t.Fatalf("logged %+v, want %v", records, ids)
	}
	if !strings.HasSuffix(records[0].Reason, "Details: guardctl explain --id "+ids[0]) {
		t.Errorf("reason: %s", records[0].Reason)
	}
}

func TestALogThatCannotBeWrittenChangesNoVerdict(t *testing.T) {
	f := newFixture(t, "linux", map[string]string{"state": "a file is in the way"})
	for command, denied := range map[string]bool{"kill 4120": true, "kill 4377": false} {
		d := f.check(command)
		if d.Denied() != denied || d.ID != "" || strings.Contains(d.Reason, "--id") || len(d.Warnings) != 1 {
			t.Errorf("%s: got %+v", command, d)
		}
	}
}

func TestBadRequestsAreRefusedWithTheCause(t *testing.T) {
	f := newFixture(t, "linux", nil)
	for want, request := range map[string]Request{
		"version 2 is not supported": {Version: 2},
		`"spell" is not a kind`:      {Kind: "spell"},
		`"fish" is not a shell`:      {Dialect: "fish"},
		`"" is not a dialect`:        {Kind: KindCode},
		"needs a path":               {Kind: KindFileEdit},
		"-1 is not a PID":            {RuntimePID: -1},
		"the limit is":               {Text: strings.Repeat("a", model.MaxTextBytes+1)},
	} {
		if d := f.Check(t.Context(), request); !d.Denied() || !strings.Contains(d.Reason, want) || d.ID == "" {
			t.Errorf("want %q, got %q", want, d.Reason)
		}
	}
	for cause, want := range map[error]string{errors.New("not JSON"): model.RuleUnreadableRequest, ErrTooLarge: model.RuleOverLimit} {
		if d := f.Unreadable(t.Context(), Request{Text: `{"env": {"A": "b"`}, cause); firstRule(d) != want || d.ID == "" || d.Request.Text != "{" {
			t.Errorf("%v: got %+v", cause, d)
		}
	}
	if d := New(Options{Snapshot: []byte("{"), NoLog: true}).Check(t.Context(), Request{}); firstRule(d) != model.RuleUnreadableRequest {
		t.Errorf("a broken snapshot: got %+v", d)
	}
}

func TestConfigurationAddsProtectionAndLiftsNone(t *testing.T) {
	newFixture(t, "linux", map[string]string{
		"machine/config.toml": "[[protect]]\nname = 'postgres'",
		"user/config.toml":    "wrappers = ['quietly', 'pkill', 'kill', 'sh']\nstop_commands = ['myagent gateway restart']\n[[protect]]\nport = 5173",
	}).expect(map[string]string{
		"kill 5100":               model.RuleProtectedProcess,
		"kill 5000":               model.RuleProtectedProcess,
		"quietly -q kill 4120":    model.RuleProtectedProcess,
		"myagent gateway restart": model.RuleProtectedProcess,
		"pkill -f cli.js":         model.RuleProtectedProcess,
		"myagent gateway status":  "",
		"quietly kill 4377":       "",
	})
}

func TestBrokenSetupDeniesOnlyHarmAndNamesTheLine(t *testing.T) {
	for name, text := range map[string]string{"user/config.toml": "\nenabled = false", "machine/policy/a.rego": "package a\ndeny contains x"} {
		f := newFixture(t, "linux", map[string]string{name: text})
		f.expect(map[string]string{ordinaryCommand: "", "kill -0 4120": "", "kill 4377": model.RuleBrokenGuard, "kill 4120": model.RuleProtectedProcess})
		if d := f.check("pkill node"); !strings.Contains(d.Reason, filepath.Base(name)+":2: ") || d.Suggestion != "" {
			t.Errorf("%s: %s", name, d.Reason)
		}
	}
}

func TestAGuardFollowsChangesToPolicy(t *testing.T) {
	f := newFixture(t, "linux", nil)
	f.expect(map[string]string{"kill 4377": ""})
	f.write("user/policy/a.rego", "package a\ndeny := true")
	f.expect(map[string]string{"kill 4377": "user/a", ordinaryCommand: ""})
	f.write("user/policy/a.rego", "package a\ndeny := false")
	f.expect(map[string]string{"kill 4377": ""})
}

func TestKillZeroReachesAnEmbedderThatSharesItsGroup(t *testing.T) {
	f := newFixture(t, "linux", nil)
	for _, ownGroup := range []bool{false, true} {
		if d := f.Check(t.Context(), Request{Text: "kill 0", OwnGroup: ownGroup}); d.Denied() == ownGroup {
			t.Errorf("own group %v: %s", ownGroup, d.Verdict)
		}
	}
}

func TestConcurrentChecks(t *testing.T) {
	const checkers = 16
	f := newFixture(t, "linux", map[string]string{"user/policy/a.rego": "package a\ndeny if input.effects[_].signal == \"HUP\""})
	live := New(Options{NoLog: true})
	var wg sync.WaitGroup
	for range checkers {
		wg.Go(func() {
			f.expect(map[string]string{ordinaryCommand: "", "pkill node": model.RuleProtectedProcess, "kill -HUP 4377": "user/a", "kill 4377": ""})
			if d := live.Check(t.Context(), Request{Kind: KindSignal, PID: os.Getpid()}); firstRule(d) != model.RuleProtectedProcess {
				t.Errorf("on the live table: %+v", d)
			}
		})
	}
	wg.Wait()
	if got := len(f.records()); got != 3*checkers {
		t.Errorf("%d records, want %d", got, 3*checkers)
	}
}

func TestOnlyRegoLinksOPA(t *testing.T) {
	const module, opa = "github.com/guardctl/guardctl/", "github.com/open-policy-agent/"
	list := func(args ...string) []string {
		cmd := exec.Command(testenv.Need(t, "go"), append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Env = "..", goEnvironment
		out, err := cmd.Output()
		if err != nil || len(out) == 0 {
			t.Fatalf("go list %v: %v", args, err)
		}
		return strings.Split(string(out), "\n")
	}
	for _, dependency := range list("-deps", "./shellparse/...", "./topology/...", "./hooks", "./internal/app/inspect", "./internal/store/decisionlog") {
		if strings.HasPrefix(dependency, opa) {
			t.Fatalf("%s is linked", dependency)
		}
	}
	for _, line := range list("-f", "{{.ImportPath}} {{.Imports}}", "./...") {
		if strings.Contains(line, opa) && !strings.HasPrefix(line, module+"rego ") {
			t.Errorf("%s imports OPA", strings.Fields(line)[0])
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for name, command := range map[string]string{
		"ordinary": ordinaryCommand,
		"redirect": "go test ./... > test.log 2>&1",
		"denied":   fmt.Sprint("kill ", os.Getpid()),
	} {
		g := New(Options{LogDir: b.TempDir()})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				g.Check(b.Context(), Request{Text: command, Dir: "/"})
			}
		})
	}
}
