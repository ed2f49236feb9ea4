package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

func requestsOf(a *Adapter, name, args string) ([]model.Request, error) {
	used, _ := a.Tool(name)
	return a.Requests(used, tool.Call{Name: name, Args: payload.Value(args)}, nil)
}

func TestEveryFormOfClinesCommands(t *testing.T) {
	for args, want := range map[string][]string{
		`{"commands":["cd a","kill 1"]}`: {"cd a", "kill 1"},
		`{"commands":"kill 1"}`:          {"kill 1"},
		`{"commands":"[\"kill 1\"]"}`:    {"kill 1"},
		`{"commands":["ls",{"command":"pkill","args":["-f","a b"]},{"command":"kill 1"}]}`: {"ls", "pkill -f 'a b'", "kill 1"},
		`{"command":"kill","args":["1"]}`:                                                  {"kill 1"},
		`{"cmd":"kill 1"}`:                                                                 {"kill 1"},
		`["ls","kill 1"]`:                                                                  {"ls", "kill 1"},
		`"kill 1"`:                                                                         {"kill 1"},
		`{"commands":[7]}`:                                                                 nil,
		`{"commands":[` + strings.Repeat(`"ls",`, maxClineCommands) + `"kill 1"]}`: nil,
	} {
		requests, err := requestsOf(&cline, "run_commands", args)
		var got []string
		for _, request := range requests {
			got = append(got, request.Text)
		}
		if !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%.80s: got %q, %v", args, got, err)
		}
	}
}

func TestOpenClawsHostAndVariables(t *testing.T) {
	for host, want := range map[string]int{"node": 0, "sandbox": 0, "gateway": 1, "auto": 1} {
		if requests, _ := requestsOf(&openClaw, "exec", `{"command":"pkill node","host":"`+host+`"}`); len(requests) != want {
			t.Errorf("%s: %d requests", host, len(requests))
		}
	}
	requests, _ := requestsOf(&openClaw, "exec", `{"command":"kill $P","env":{"P":"7"}}`)
	if env := requests[0].Env; env["P"] != "7" || len(env) < 2 {
		t.Errorf("the command gets %v", env)
	}
}

func TestOpenClawsSettings(t *testing.T) {
	const entry = `"entries":{"guardctl":{"enabled":true}}`
	for _, c := range []struct {
		before, after string
		works         bool
	}{
		{`{"plugins":{"allow":["a"]}}`, `{"plugins":{"allow":["a","guardctl"],` + entry + `}}`, true},
		{`{"plugins":{"allow":[]}}`, `{"plugins":{"allow":[],` + entry + `}}`, true},
		{`{agents:{}}`, `{agents:{}}`, false},
		{`{plugins:{entries:{guardctl:{enabled:true}}}}`, `{plugins:{entries:{guardctl:{enabled:true}}}}`, true},
	} {
		consent := openClawConsent("openclaw.json")
		after, err := consent.Add([]byte(c.before), Setup{})
		if got := strings.Join(strings.Fields(string(after)), ""); err != nil || got != c.after {
			t.Errorf("%s became %s, %v", c.before, after, err)
		}
		if _, err := consent.Check(after); (err == nil) != c.works {
			t.Errorf("%s: %v", after, err)
		}
		if restored, _ := consent.Remove(after); string(restored) != c.before {
			t.Errorf("%s came back as %s", c.before, restored)
		}
	}
}

func TestEntriesThatUnloadOpenCodesPlugin(t *testing.T) {
	for content, want := range map[string]bool{
		`{"plugins":["-*"]}`:                 true,
		`{"plugin":["a","-guardctl.*"]}`:     true,
		`{"plugins":["-guardctl.0123abcd"]}`: true,
		`{"plugins":["-*","guardctl.*"]}`:    false,
		`{"plugins":["-other"]}`:             false,
	} {
		if unloadsPlugin([]byte(content)) != want {
			t.Errorf("%s: want %v", content, want)
		}
	}
}

func TestShellsOfThePluginRuntimes(t *testing.T) {
	for _, c := range []struct{ runtime, system, env, setting, want string }{
		{"opencode", "linux", "SHELL=BIN/zsh", "", "zsh"},
		{"opencode", "linux", "SHELL=/usr/bin/fish", "", "bash"},
		{"opencode", "linux", "SHELL=BIN/zsh", `{"shell":"/bin/sh"}`, "sh"},
		{"opencode", "darwin", "", "", "zsh"},
		{"opencode", "windows", "", "", "powershell"},
		{"opencode", "windows", `SHELL=C:\Git\bin\bash.exe`, "", "bash"},
		{"kilo", "linux", "SHELL=BIN/bash", `{"shell":"zsh"}`, "zsh"},
		{"cline", "darwin", "SHELL=BIN/zsh", "", "bash"},
		{"cline", "windows", "", "", "powershell"},
		{"openclaw", "darwin", "SHELL=BIN/zsh", "", "zsh"},
		{"openclaw", "linux", "SHELL=/usr/bin/fish", "", "bash"},
		{"openclaw", "linux", "", "", "sh"},
		{"openclaw", "windows", "SHELL=BIN/bash", "", "powershell"},
	} {
		call := shellCall(t, c.system, c.env, "ls")
		call.OS = c.system
		if err := os.WriteFile(filepath.Join(call.Dir, c.runtime+".json"), []byte(c.setting), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := dialects(Find(c.runtime).Shells(call)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOpenCodesFirewallNotice(t *testing.T) {
	state := t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	t.Setenv("PATH", "")
	expect := func(line string, want bool) {
		t.Helper()
		if got := openCode.FirewallNotice(strings.Fields(line)); (got != "") != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
	expect("opencode", false)
	expect("npx @opencode/cli@latest", true)
	testenv.Must(t, os.Mkdir(filepath.Join(state, "opencode"), 0o700))
	testenv.Must(t, os.WriteFile(filepath.Join(state, "opencode", "service.json"), nil, 0o600))
	expect("opencode run go", true)
	expect("opencode --standalone", false)
	expect("claude", false)
}
