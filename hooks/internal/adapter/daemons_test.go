package adapter

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// invocation reads a command line that may start with variables.
func invocation(line string) model.Invocation {
	vars := map[string]string{"HOME": "/home/u"}
	argv := strings.Fields(line)
	for strings.Contains(argv[0], "=") {
		name, value, _ := strings.Cut(argv[0], "=")
		vars[name] = value
		argv = argv[1:]
	}
	return model.Invocation{Argv: argv, Getenv: func(name string) string { return vars[name] }}
}

func TestStopCommandsHitOnlyTheirOwnDaemon(t *testing.T) {
	const (
		service = "opencode serve --service"
		daemon  = "KILOCODE_FEATURE=daemon kilo serve --hostname 127.0.0.1 --port 4097"
		hub     = "cline --cline-hub-daemon --cwd /p"
		gateway = "OPENCLAW_GATEWAY_PORT=18789 openclaw-gateway"
		work    = "OPENCLAW_PROFILE=work OPENCLAW_STATE_DIR=/home/u/.openclaw-work "
	)
	for _, c := range []struct {
		command, process string
		hits             bool
	}{
		{"opencode service stop", service, true},
		{"opencode service restart", service, true},
		{"opencode service set port 5000", service, true},
		{"opencode service unset env A", service, true},
		{"opencode service set disabled true", service, true},
		{"opencode service set disabled false", service, false},
		{"opencode service status", service, false},
		{"XDG_STATE_HOME=/home/u/.local/state/ opencode service stop", service, true},
		{"XDG_STATE_HOME=/tmp/test opencode service stop", service, false},
		{"opencode service stop", "opencode run go", false},
		{"kilo daemon stop", daemon, true},
		{"kilo daemon restart", daemon, true},
		{"kilo console stop", daemon, true},
		{"kilo daemon status", daemon, false},
		{"HOME=/tmp/test kilo daemon stop", daemon, false},
		{"kilo daemon stop", "kilo serve --port 0", false},
		{"cline hub stop", hub, true},
		{"cline hub upgrade", hub, true},
		{"CLINE_DATA_DIR=/tmp/test cline hub stop", hub, false},
		{"CLINE_DATA_DIR=/tmp/test cline doctor fix", hub, true},
		{"cline doctor", hub, false},
		{"cline hub stop", "cline --yolo go", false},
		{"openclaw gateway stop --force", gateway, true},
		{"openclaw gateway restart", gateway, true},
		{"openclaw daemon uninstall", gateway, true},
		{"openclaw gateway restart", "node openclaw/dist/index.js gateway --port 18789", true},
		{"openclaw gateway --force", gateway, true},
		{"openclaw --dev gateway run --force --port=18789", gateway, true},
		{"openclaw gateway install --force --port 1", gateway, true},
		{"openclaw gateway run --force --port 19001", gateway, false},
		{"openclaw gateway status", gateway, false},
		{"openclaw --profile test gateway stop", gateway, false},
		{"openclaw --dev gateway restart", gateway, false},
		{"OPENCLAW_STATE_DIR=/tmp/test openclaw gateway stop", gateway, false},
		{work + "openclaw gateway stop", work + gateway, true},
		{work + "openclaw --profile=work gateway stop", work + gateway, true},
		{work + "openclaw --profile default gateway stop", work + gateway, false},
		{"OPENCLAW_STATE_DIR=/s openclaw --profile test gateway stop", "OPENCLAW_STATE_DIR=/s " + gateway, true},
		{"openclaw gateway restart", "openclaw-agent", false},
	} {
		command := invocation(c.command)
		hits := slices.ContainsFunc(Find(command.Argv[0]).StopCommands, func(stop model.StopCommand) bool {
			return topology.HasSubcommands(command.Argv, strings.Fields(stop.Words)) && stop.Hits(command, invocation(c.process))
		})
		if hits != c.hits {
			t.Errorf("%q hits %q: %v", c.command, c.process, hits)
		}
	}
}
