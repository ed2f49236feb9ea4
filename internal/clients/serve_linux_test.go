package clients

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

// binVar hands the built program to the tests' runs inside namespaces.
const binVar = "GUARDCTL_TEST_CLIENTS_BIN"

var buildOnce sync.Once

func TestMain(m *testing.M) {
	if os.Getenv(binVar) == "" {
		bin, _ := os.MkdirTemp("", "guardctl-clients")
		defer os.RemoveAll(bin)
		os.Setenv(binVar, bin)
	}
	m.Run()
}

// withGuardctl runs a test in namespaces of its own, with a scratch home and guardctl on PATH.
func withGuardctl(t *testing.T, test func(home string)) {
	bin := os.Getenv(binVar)
	if os.Getpid() != 1 {
		buildOnce.Do(func() { testenv.Build(t, bin, "cmd/guardctl") })
		t.Parallel()
	}
	if !testenv.InNamespaces(t) {
		return
	}
	home := t.TempDir()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, home)
	}
	test(home)
}

type server struct {
	t   *testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func startServer(t *testing.T) server {
	cmd := exec.CommandContext(t.Context(), "guardctl", "serve")
	in, err := cmd.StdinPipe()
	testenv.Must(t, err)
	out, err := cmd.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, cmd.Start())
	return server{t, cmd, in, bufio.NewReader(out)}
}

func (s server) next() model.Decision {
	s.t.Helper()
	line, err := s.out.ReadString('\n')
	testenv.Must(s.t, err)
	testenv.Must(s.t, fits(s.t, "decision", line))
	var decision model.Decision
	testenv.Must(s.t, json.Unmarshal([]byte(line), &decision))
	return decision
}

func (s server) ask(request model.Request) model.Decision {
	s.t.Helper()
	testenv.Must(s.t, json.NewEncoder(s.in).Encode(request))
	return s.next()
}

func TestBadLineCostsNoOther(t *testing.T) {
	withGuardctl(t, func(home string) {
		rows := []struct{ line, refusal string }{
			{`{"text":"ls"}`, ""},
			{"\ufeff" + `{"text":"ls","future":1}` + "\r", ""},
			{`{"kind":"signal","pid":99999}`, ""},
			{`{"text":"kill $PPID"}`, "the agent runtime"},
			{``, "is empty"},
			{`ls`, "not a JSON object"},
			{`[{"text":"ls"}]`, "not a JSON object"},
			{`{"text":"ls"`, "not JSON"},
			{`{"text":"ls"} {"text":"kill $PPID"}`, "not JSON"},
			{`{"text":"` + "\xff" + `"}`, "not UTF-8"},
			{`{"text":"` + strings.Repeat("x", model.MaxPayloadBytes) + `"}`, "16 MiB"},
			{`{"text":` + strings.Repeat("[", 100_000) + `}`, "not JSON"},
			{`{}`, `has no "text"`},
			{`{"text":7}`, `"text" cannot be a JSON number`},
			{`{"text":"ls","caller":7}`, `"caller" cannot be a JSON number`},
			{`{"text":"ls","version":2}`, "version 2"},
			{`{"text":"ls","dialect":"fish"}`, "not a shell dialect"},
			{`{"text":"ls","kind":"signal"}`, `has no "pid"`},
		}
		s := startServer(t)
		go func() {
			for i, row := range rows {
				fmt.Fprintf(s.in, "%s\n{\"text\":\"echo %d\"}\n", row.line, i)
			}
			fmt.Fprint(s.in, `{"text":"no newline"}`)
			s.in.Close()
		}()
		for i, row := range rows {
			d := s.next()
			if d.Denied() != (row.refusal != "") || !strings.Contains(d.Reason, row.refusal) {
				t.Errorf("%.60q: got %s %.300q, want %q", row.line, d.Verdict, d.Reason, row.refusal)
			}
			if json.Valid([]byte(row.line)) && len(row.line) < 100 && !strings.Contains(row.line, "\xff") {
				if err := fits(t, "request", row.line); (err == nil) != (len(d.Failures) == 0) {
					t.Errorf("%s: the schema says %v, and the guard %v", row.line, err, d.Failures)
				}
			}
			if after := s.next(); after.Denied() || after.Request.Text != fmt.Sprint("echo ", i) {
				t.Errorf("after %.60q: got %+v", row.line, after)
			}
		}
		if last := s.next(); last.Denied() {
			t.Errorf("the last line: %+v", last)
		}
		testenv.Must(t, s.cmd.Wait())
		checkLog(t, home)
	})
}

func checkLog(t *testing.T, home string) {
	for line := range strings.Lines(read(t, filepath.Join(home, "guardctl/log.jsonl"))) {
		if err := fits(t, "log", line); err != nil {
			t.Errorf("%v in %.300s", err, line)
		}
	}
}

func TestServerFollowsSettings(t *testing.T) {
	withGuardctl(t, func(home string) {
		task := exec.CommandContext(t.Context(), "sleep", "600")
		testenv.Must(t, task.Start())
		kill := model.Request{Text: fmt.Sprint("kill ", task.Process.Pid)}
		s := startServer(t)
		testenv.Must(t, os.MkdirAll(home+"/guardctl/policy", 0o700))
		for file, content := range map[string]string{
			"config.toml":   "[[protect]]\nname = 'sleep'\n",
			"policy/a.rego": "package a\ndeny contains \"no\" if input.effects[_].action == \"signal\"\n",
		} {
			path := filepath.Join(home, "guardctl", file)
			before := s.ask(kill)
			testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
			after := s.ask(kill)
			testenv.Must(t, os.Remove(path))
			if before.Denied() || !after.Denied() || len(after.Failures) > 0 {
				t.Errorf("%s: %q became %q", file, before.Reason, after.Reason)
			}
		}
	})
}

func TestServerEndsWithItsParent(t *testing.T) {
	withGuardctl(t, func(string) {
		input, held, err := os.Pipe()
		testenv.Must(t, err)
		defer held.Close()
		parent := exec.Command("sh", "-c", `exec 3<&0; guardctl serve <&3 & sleep 1`)
		parent.Stdin = input
		parent.WaitDelay = time.Minute
		_, err = parent.Output() // which waits until the server has closed its output too
		testenv.Must(t, err)
	})
}

func TestSameVerdictsAsTheHook(t *testing.T) {
	testenv.Slow(t)
	withGuardctl(t, func(home string) {
		const every = 7
		task := exec.CommandContext(t.Context(), "sleep", "600")
		testenv.Must(t, task.Start())
		tables, _ := filepath.Glob("../../testdata/cases/*.cases")
		placeholder := regexp.MustCompile(`@[a-z]+@`)
		var requests []model.Request
		for _, table := range tables {
			cases, err := casetest.Load(table)
			testenv.Must(t, err)
			for i := 0; i < len(cases); i += every {
				command := strings.ReplaceAll(cases[i].Command, "@host@", "1")
				command = placeholder.ReplaceAllString(command, strconv.Itoa(task.Process.Pid))
				requests = append(requests, model.Request{Text: command, Dir: home, Dialect: model.Dialect(cases[i].Shell)})
			}
		}
		s := startServer(t)
		denied := 0
		for _, request := range requests {
			// The hooks' own PIDs differ, so keep them out of the ranges that cases name.
			_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte("32100"), 0)
			served := outcomeOf(s.ask(request))
			if hooked := outcomeOf(askHook(t, request)); !reflect.DeepEqual(served, hooked) {
				t.Errorf("%q: serve says %q, and the hook %q", request.Text, served, hooked)
			}
			denied += min(len(served), 1)
		}
		if denied < 50 || len(requests)-denied < 50 {
			t.Errorf("%d of %d were denied; want many of each verdict", denied, len(requests))
		}
		checkLog(t, home)
	})
}

func askHook(t *testing.T, request model.Request) model.Decision {
	payload, err := json.Marshal(request)
	testenv.Must(t, err)
	hook := exec.Command("guardctl", "hook", "generic")
	hook.Stdin = strings.NewReader(string(payload))
	decision := model.Decision{Verdict: model.Allow}
	if out, err := hook.Output(); err != nil {
		testenv.Must(t, json.Unmarshal(out, &decision))
	}
	return decision
}

// outcomeOf is a denial's retry and rules.
func outcomeOf(d model.Decision) []string {
	if !d.Denied() {
		return nil
	}
	outcome := []string{d.Retry}
	for _, denial := range d.Denials {
		outcome = append(outcome, denial.Rule)
	}
	return outcome
}
