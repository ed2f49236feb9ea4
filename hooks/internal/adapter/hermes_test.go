package adapter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

func TestHermesStopCommands(t *testing.T) {
	home := t.TempDir()
	switched := filepath.Join(home, "switched")
	if err := os.MkdirAll(switched, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(switched, "active_profile"), []byte("work\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	invocation := func(line string) model.Invocation {
		env := map[string]string{"HOME": home, "LOCALAPPDATA": home}
		argv := strings.Fields(strings.ReplaceAll(line, "~", home))
		for strings.Contains(argv[0], "=") {
			name, value, _ := strings.Cut(argv[0], "=")
			env[name] = value
			argv = argv[1:]
		}
		return model.Invocation{Argv: argv, Getenv: func(name string) string { return env[name] }}
	}
	const gateway = "python -m hermes_cli.main gateway run"
	for _, c := range []struct {
		command, process string
		want             bool
	}{
		{"hermes gateway restart", gateway, true},
		{"hermes gateway uninstall", "hermes gateway", true},
		{"hermes gateway stop", "_HERMES_GATEWAY=1 hermes", true},
		{"hermes gateway stop", "hermes", false},
		{"hermes gateway stop --all", "hermes chat", false},
		{"hermes gateway status", gateway, false},
		{"hermes gateway start", gateway, false},
		{"hermes gateway start --all", gateway, true},
		{"hermes gateway run", gateway, false},
		{"hermes gateway run --replace", gateway, true},
		{"hermes -p work gateway stop", gateway, false},
		{"hermes -p work gateway stop --all", gateway, true},
		{"hermes -p default gateway stop", gateway, true},
		{"hermes gateway stop", "hermes --profile work gateway run", true},
		{"hermes -p default gateway stop", "hermes --profile work gateway run", false},
		{"hermes --profile=work gateway stop", "hermes -p work gateway run", true},
		{"HERMES_HOME=~/h/profiles/work hermes gateway stop", "HERMES_HOME=~/h hermes -p work gateway run", true},
		{"HERMES_HOME=~/scratch hermes gateway stop", gateway, false},
		{"HERMES_HOME=~/switched hermes gateway stop", "HERMES_HOME=~/switched/profiles/work " + gateway, true},
		{"hermes dashboard --stop", "hermes serve", true},
		{"hermes dashboard --stop", gateway, false},
		{"hermes dashboard", "hermes dashboard", false},
	} {
		command := invocation(c.command)
		got := slices.ContainsFunc(hermes.StopCommands, func(stop model.StopCommand) bool {
			return topology.HasSubcommands(command.Argv[1:], strings.Fields(stop.Words)[1:]) && stop.Hits(command, invocation(c.process))
		})
		if got != c.want {
			t.Errorf("%q stops %q: %v", c.command, c.process, got)
		}
	}
}

func TestHermesProfilesEachGetThePlugin(t *testing.T) {
	machine := Machine{OS: "linux", Home: t.TempDir(), Getenv: func(string) string { return "" }}
	profile := filepath.Join(machine.Home, ".hermes", "profiles", "work")
	if err := os.MkdirAll(profile, 0o700); err != nil {
		t.Fatal(err)
	}
	entries := hermes.Entries(machine, User)
	for _, file := range []string{"plugins/guardctl/__init__.py", "plugins/guardctl/plugin.yaml", "config.yaml"} {
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Path == filepath.Join(profile, file) && e.Purpose == Consent }) {
			t.Errorf("nothing checks the profile's %s", file)
		}
	}
	if off := hermes.Switches(machine)[1]; !off.IsOn([]byte("plugins:\n  disabled: [guardctl]\n")) || off.IsOn([]byte("plugins:\n  disabled: [other]\n")) {
		t.Errorf("%s is misread", off.Path)
	}
}
