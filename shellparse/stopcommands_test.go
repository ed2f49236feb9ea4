package shellparse

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// In gatewayWorld the gateway with PID 100 has started the agent with PID 300. The gateway with PID 200 is a stranger.
const gatewayWorld = `{"version": 1, "os": "linux", "host": 100, "env": {"PATH": "/no/such/bin", "GATE_HOME": "/a"}, "processes": [
	{"pid": 1, "ppid": 0, "name": "init", "argv": ["/sbin/init"], "user": "root", "started": "2026-12-01T09:00:00Z"},
	{"pid": 100, "ppid": 1, "name": "python", "argv": ["python", "-m", "gate_cli", "daemon", "run"], "user": "dev",
		"started": "2026-12-01T09:01:00Z", "env": {"GATE_HOME": "/a"}},
	{"pid": 200, "ppid": 1, "name": "gate", "argv": ["gate", "daemon", "run"], "user": "dev",
		"started": "2026-12-01T09:01:00Z", "env": {"GATE_HOME": "/b"}},
	{"pid": 300, "ppid": 100, "name": "other", "argv": ["other"], "user": "dev", "started": "2026-12-01T09:02:00Z"},
	{"pid": 400, "ppid": 1, "name": "other", "argv": ["other"], "user": "dev", "started": "2026-12-01T09:02:00Z"}
]}`

func TestARuntimesOwnStopCommands(t *testing.T) {
	sameHome := func(command, process model.Invocation) bool {
		return command.Getenv("GATE_HOME") == process.Getenv("GATE_HOME")
	}
	profile := model.Profile{
		Name:         "gate",
		Programs:     []string{"gate", "gate_cli", "/gate/cli.mjs"},
		StopCommands: []model.StopCommand{{Words: "gate daemon stop", Hits: sameHome}, {Words: "gate wipe"}},
	}
	for _, row := range []struct {
		runtime int
		command string
		hit     []int
	}{
		{100, "gate daemon stop", []int{100}},
		{100, "gate wipe", []int{100}},
		{100, "/opt/bin/gate --level 3 daemon --now stop", []int{100}},
		{100, "gate.cmd daemon stop", []int{100}},
		{100, "npx -y gate@latest daemon stop", []int{100}},
		{100, "uvx --from gate-agent gate daemon stop", []int{100}},
		{100, "python3 -u -m gate_cli daemon stop", []int{100}},
		{100, "node /lib/gate/cli.mjs daemon stop", []int{100}},
		{100, `python3 -c 'import os; os.system("gate daemon stop")'`, []int{100}},
		{100, "GATE_HOME=/b gate daemon stop", nil},
		{100, "gate daemon status", nil},
		{100, "gate daemon stop -h", nil},
		{100, "gate --level=3 ask daemon stop", nil},
		{100, "echo gate daemon stop", nil},
		{300, "gate daemon stop", []int{100}},
		{400, "gate daemon stop", nil},
		{400, "gate wipe", nil},
	} {
		table, err := topology.Load(strings.NewReader(gatewayWorld), topology.Options{RuntimePID: row.runtime, Profiles: []model.Profile{profile}})
		if err != nil {
			t.Fatal(err)
		}
		var hit []int
		for _, effect := range Analyze(t.Context(), model.Request{Text: row.command}, Options{Processes: table}).Effects {
			for _, target := range effect.Targets {
				hit = append(hit, target.PID)
			}
		}
		if !slices.Equal(hit, row.hit) {
			t.Errorf("%s under PID %d hits %v, not %v", row.command, row.runtime, hit, row.hit)
		}
	}
}
