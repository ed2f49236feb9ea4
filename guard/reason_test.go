package guard

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
)

func TestReasonsGiveAWayForward(t *testing.T) {
	f := newFixture(t, "linux", map[string]string{"project/stop.sh": "#!/bin/sh\npkill node\n"})
	for command, wanted := range map[string][]string{
		"pkill node":                               {"4120  node /opt/agent/cli.js  the agent runtime", "Run instead: kill 4377\n", "5000  node blog.js --token ***  the user's, outside this project; listening on 5173"},
		"./stop.sh":                                {"stop.sh, line 2)", "Run instead: kill 4377\n"},
		"kill 4000":                                {"a process that this agent runs inside", "ask the user"},
		"fuser -k 4096/tcp":                        {"Port 4096 belongs to process 4120", "Use another port."},
		"lsof -ti:8080 | xargs kill -9":            {"a client of port 8080", "Run instead: kill -9 4400\n"},
		"pkill mcp":                                {"a helper that this agent depends on", "give its PID"},
		"kill $(./find-pid)":                       {"cannot be known", "Look the process up"},
		"pkill -f api.py; python3 api.py &":        {"silently never run", "Run instead: kill 4400; python3 api.py &\n"},
		`kill 4377; echo "unterminated`:            {"does not parse", "Fix the syntax"},
		"reboot":                                   {"shut down the machine", "ask the user"},
		":(){ :|:& };:":                            {"without limit"},
		strings.Repeat("eval ", 40) + "true":       {"past the limits", "Split it"},
		"TOKEN=abcdef123; pkill -f \"$TOKEN|cli\"": {"'***|cli'"},
	} {
		reason := f.check(command).Reason
		for _, want := range append(wanted, "Blocked: ", "\nNo part of the command ran.", "Approval and YOLO mode do not lift this.") {
			if !strings.Contains(reason, want) {
				t.Errorf("%s: the reason lacks %q:\n%s", command, want, reason)
			}
		}
	}
}

func TestSuggestionsHoldOnlyTasksAndPassTheGuard(t *testing.T) {
	for _, c := range []struct {
		os      string
		request Request
		want    string
	}{
		{"linux", Request{Text: "pkill node"}, "kill 4377"},
		{"linux", Request{Text: "killall -HUP node", Dialect: Zsh}, "kill -HUP 4377"},
		{"linux", Request{Text: "kill -9 -1"}, "kill -9 4377 4400"},
		{"linux", Request{Text: "for p in $(pgrep node); do kill $p; done"}, "kill 4377"},
		{"linux", Request{Text: "node new.js & pkill node"}, "kill 4377"},
		{"linux", Request{Text: "kill -0 4400; kill 4120 5000"}, ""},
		{"linux", Request{Kind: KindCode, Dialect: Python, Text: "import os; os.system('pkill node')"}, "kill 4377"},
		{"linux", Request{Text: "Stop-Process -Name node", Dialect: PowerShell}, "Stop-Process -Id 4377"},
		{"windows", Request{Text: "Stop-Process -Name node", Dialect: PowerShell}, "Stop-Process -Id 8200,8300"},
		{"windows", Request{Text: "taskkill /F /IM node.exe", Dialect: Cmd}, "taskkill /F /PID 8200 /PID 8300"},
		{"windows", Request{Text: "taskkill //F //IM node.exe"}, "taskkill //F //PID 8200 //PID 8300"},
	} {
		f := newFixture(t, c.os, nil)
		d := f.Check(t.Context(), c.request)
		if !d.Denied() || d.Suggestion != c.want {
			t.Errorf("%s: %s, suggesting %q, want %q", c.request.Text, d.Verdict, d.Suggestion, c.want)
		}
		if c.request.Kind == KindCode {
			c.request = Request{}
		}
		c.request.Text = d.Suggestion
		if again := f.Check(t.Context(), c.request); again.Denied() || c.want != "" && len(again.Effects) == 0 {
			t.Errorf("%s: got %+v", d.Suggestion, again)
		}
	}
}

func TestNothingIsSuggestedThatAddedPolicyWouldRefuse(t *testing.T) {
	f := newFixture(t, "linux", map[string]string{"user/policy/a.rego": `package a
deny contains "no kills by PID" if input.effects[_].selector.kind == "pid"`})
	if d := f.check("pkill node"); d.Suggestion != "" || d.Retry != "" || strings.Contains(d.Reason, "kill 4377") || !strings.Contains(d.Reason, "4377") {
		t.Errorf("got %s", d.Reason)
	}
	if d := f.check("kill 4377"); !strings.Contains(d.Reason, "policy user/a refuses this: no kills by PID.") {
		t.Errorf("got %s", d.Reason)
	}
}

func TestAReasonIsShortAndCannotDriveATerminal(t *testing.T) {
	var processes []string
	for pid := 100; pid < 2100; pid++ {
		processes = append(processes, fmt.Sprintf(`{"pid": %d, "ppid": %d, "name": "node", "argv": ["node", "\u001b[2J\n\u009b%s"]}`, pid, 100*(pid%2), strings.Repeat("x", 500)))
	}
	snapshot := `{"version": 1, "os": "linux", "host": 100, "processes": [` + strings.Join(processes, ",") + `]}`
	reason := New(Options{Snapshot: []byte(snapshot), NoLog: true}).Check(t.Context(), Request{Text: "pkill 'node|\x1b'"}).Reason
	control := func(r rune) bool { return r != '\n' && unicode.IsControl(r) }
	if len(reason) > 2000 || !strings.Contains(reason, "and 994 more") || strings.ContainsFunc(reason, control) {
		t.Errorf("%d bytes: %q", len(reason), reason)
	}
}
