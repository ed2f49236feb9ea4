package guard

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestRetries(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/retries.txtar")
	testenv.Must(t, err)
	project := map[string]string{}
	for _, file := range archive.Files {
		project["project/"+file.Name] = string(file.Data)
	}
	for _, file := range archive.Files {
		snapshot, dialect, isTable := strings.Cut(file.Name, " ")
		if !isTable {
			continue
		}
		f := newFixture(t, snapshot, project)
		for row := range strings.SplitSeq(string(file.Data), "\n") {
			if row == "" || row[0] == '#' {
				continue
			}
			command, want, _ := strings.Cut(strings.ReplaceAll(row, `\n`, "\n"), " => ")
			d := f.Check(t.Context(), Request{Text: command, Dialect: Dialect(dialect), Dir: f.path("project"), OwnGroup: true})
			if !d.Denied() || d.Retry != want || len(d.Warnings) > 0 {
				t.Errorf("%s: %s %v\n got %s\nwant %s", command, d.Verdict, d.Warnings, d.Retry, want)
			}
			if !strings.Contains(d.Reason, want) || strings.Contains(d.Reason, "41943") {
				t.Errorf("%s: the reason is\n%s", command, d.Reason)
			}
		}
	}
}

func TestReasonsSayWhoseEachProcessIs(t *testing.T) {
	f := newFixture(t, "desk", nil)
	for command, wanted := range map[string][]string{
		"pkill -f 'node vite'":       {"to a process of another agent", "700  node vite  started by another agent", "220  node vite  started by this agent"},
		"fuser -k 5174/tcp":          {"Port 5174 belongs to process 700 (started by another agent)", "only if the user asked"},
		"lsof -ti:5173 | xargs kill": {"to a process that is only a client of the port", "800  firefox  the user's"},
		"pkill 'nginx|python3'":      {"to a process of the user's outside this project", "Run instead: kill 400\n"},
		"pkill -f old-api; make":     {"600  node old-api.js  left over from an ended session in this project", "610  node old-api.js  left over from an ended session outside"},

		"kill $(pgrep -f 'server.js|api.py' | head -1)": {"yours to stop, by PID:\n  300", "\n  400"},
	} {
		reason := f.check(command).Reason
		for _, want := range wanted {
			if !strings.Contains(reason, want) || strings.Contains(reason, "may be gone") {
				t.Errorf("%s: want %q in\n%s", command, want, reason)
			}
		}
	}
}

func TestARetryThatCannotBeQuotedIsGivenAsChanges(t *testing.T) {
	f := newFixture(t, "desk", nil)
	for _, rest := range []string{"API_TOKEN=hunter2hunter2 npm start", "echo " + strings.Repeat("x", 1000), "echo '\x1b[2J'"} {
		d := f.check("pkill claude; pkill -f api.py; " + rest)
		if d.Retry != "true; kill 400; "+rest || !strings.Contains(d.Reason, "`kill 400` in place of `pkill -f api.py`") {
			t.Errorf("got the retry %q, and\n%s", d.Retry, d.Reason)
		}
	}
	if log, err := os.ReadFile(f.path("state/log.jsonl")); err != nil || strings.Contains(string(log), "hunter2") {
		t.Errorf("%v: %s", err, log)
	}
}

func TestARuntimeThatIsItsOwnShellIsGivenTheKillProgram(t *testing.T) {
	d := newFixture(t, "desk", nil).Check(t.Context(), Request{Text: "pkill -f api.py; make", ShellPID: 100})
	if d.Retry != "env kill 400; make" || d.Suggestion != "env kill 400" {
		t.Errorf("got %q and %q", d.Retry, d.Suggestion)
	}
}
