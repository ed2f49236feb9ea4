package adapter

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

func TestDaemonsUnderTheFirewall(t *testing.T) {
	for _, c := range []struct {
		line, option string
		warns        bool
	}{
		{"/usr/bin/codex resume --last", "--no-daemon", true},
		{"npx @openai/codex@latest", "", true},
		{"codex agents", "", true},
		{"codex --no-daemon", "", false},
		{"codex exec go", "", false},
		{"claude --bg go", "", true},
		{"npx @anthropic-ai/claude-code attach 1f", "", true},
		{"claude -p go", "", false},
		{"other --bg", "", false},
	} {
		argv := strings.Fields(c.line)
		option, notice := codexFirewallOption(argv), codexFirewallNotice(argv)+claudeFirewallNotice(argv)
		if option != c.option || (notice != "") != c.warns {
			t.Errorf("%s: got %q and %q", c.line, option, notice)
		}
	}
}

func TestClaudeCodeBackgroundSessionsArePeers(t *testing.T) {
	const snapshot = `{"version":1,"os":"linux","host":10,"processes":[
		{"pid":10,"ppid":1,"name":"claude","argv":["claude"]},
		{"pid":20,"ppid":1,"name":"claude","argv":["/usr/bin/claude","daemon","run","--origin","transient"]},
		{"pid":21,"ppid":1,"name":"claude","argv":["claude bg-pty-host","--bg-pty-host","/tmp/a.pty.sock"]},
		{"pid":22,"ppid":21,"name":"claude","argv":["claude bg-spare","--bg-spare","/tmp/a.claim.sock"]}]}`
	table, err := topology.Load(strings.NewReader(snapshot), topology.Options{Profiles: []model.Profile{claudeCode.Profile}})
	if err != nil {
		t.Fatal(err)
	}
	for _, pid := range []int{20, 21, 22} {
		p := table.Get(pid)
		if table.Role(p) != model.RolePeer || table.IsSharedDaemon(p) != (pid == 20) {
			t.Errorf("%q has the role %s, and is the daemon: %v", p.Argv(), table.Role(p), table.IsSharedDaemon(p))
		}
	}
}
