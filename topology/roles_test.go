package topology

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

func TestRolesFromProfiles(t *testing.T) {
	profiles := []model.Profile{
		{Name: "by-pid", Programs: []string{"by-pid"}, PIDVars: []string{"AGENT_PID"}, Markers: []string{"AGENT=1"}},
		{Name: "by-session", Programs: []string{"by-session"}, SessionMarker: "SESSION=mine", DaemonArg: "--daemon"},
		{Name: "by-marker", Programs: []string{"@maker/by-marker/"}, Markers: []string{"AGENT=1"}},
	}
	type env = map[string]string
	byMarker := []string{"node", "--flag", "/lib/@maker/by-marker/cli.js"}
	orphan := func(e env) record { return record{PPID: 1, SID: 99, Argv: []string{"server"}, Env: e} }
	for name, c := range map[string]struct {
		os      string
		runtime []string
		subject record
		want    model.Role
	}{
		"the runtime's PID":        {Linux, []string{"by-pid"}, orphan(env{"AGENT_PID": "20"}), model.RoleTask},
		"another agent's PID":      {Linux, []string{"by-pid"}, orphan(env{"AGENT_PID": "21", "AGENT": "1", "PANE": "1"}), model.RoleOther},
		"this session":             {Linux, []string{"by-session"}, orphan(env{"SESSION": "mine"}), model.RoleTask},
		"another session":          {Linux, []string{"by-session"}, orphan(env{"SESSION": "theirs", "PANE": "1", "API_KEY": "k"}), model.RoleOther},
		"a scrubbed environment":   {Linux, byMarker, orphan(env{"AGENT": "1", "PANE": "1", "PAGER": "cat", "DISPLAY": ""}), model.RoleTask},
		"another terminal's agent": {Linux, byMarker, orphan(env{"AGENT": "1", "PANE": "2"}), model.RoleOther},
		"the user's own nohup":     {Linux, byMarker, orphan(env{"PANE": "1", "API_KEY": "k"}), model.RoleOther},

		"another agent":         {Linux, []string{"by-pid"}, record{PPID: 1, Argv: byMarker}, model.RolePeer},
		"its twin":              {Linux, []string{"by-session"}, record{PPID: 10, Argv: []string{"by-session"}, Env: env{"PANE": "1", "API_KEY": "k"}}, model.RolePeer},
		"an agent it started":   {Linux, []string{"by-pid"}, record{PPID: 1, Argv: []string{"by-pid"}, Env: env{"AGENT_PID": "20"}}, model.RoleTask},
		"an editor on its file": {Linux, []string{"by-pid"}, record{PPID: 1, Argv: []string{"vi", byMarker[2]}}, model.RoleOther},
		"a daemon's front end":  {Linux, []string{"by-session", "--daemon"}, record{PPID: 1, Argv: []string{"/bin/by-session"}}, model.RoleCompanion},

		"an MCP server on macOS": {Darwin, []string{"by-pid"}, record{PPID: 20, PGID: 20, Argv: []string{"node", "mcp.js"}}, model.RoleHelper},
		"one in its own group":   {Darwin, []string{"by-pid"}, record{PPID: 20, PGID: 30, SID: 20, Argv: []string{"node", "mcp.js"}}, model.RoleHelper},
		"a command on macOS":     {Darwin, []string{"by-pid"}, record{PPID: 20, PGID: 30, Argv: []string{"node", "server.js"}}, model.RoleTask},
		"an embedder's child":    {Darwin, []string{"unknown"}, record{PPID: 20, PGID: 20, Argv: []string{"node", "server.js"}}, model.RoleTask},
	} {
		began := time.Unix(1e9, 0)
		c.subject.PID, c.subject.Started = 30, began.Add(time.Minute)
		snapshot, _ := json.Marshal(Snapshot{Version: model.Version, OS: c.os, Host: 20, Processes: []record{
			{PID: 1, Argv: []string{"init"}, Started: began},
			{PID: 10, PPID: 1, Argv: []string{"-bash"}, Started: began},
			{PID: 20, PPID: 10, Argv: c.runtime, Started: began, Env: env{"PANE": "1", "API_KEY": "k", "PAGER": "less", "DISPLAY": ":0"}},
			c.subject,
		}})
		table, err := Load(bytes.NewReader(snapshot), Options{Profiles: profiles})
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Role(table.Get(30)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
