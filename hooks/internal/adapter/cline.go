package adapter

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// Cline gets a plugin, because a denial from one of its hook scripts aborts the whole run.
var cline = Adapter{
	Profile: model.Profile{
		Name:        "cline",
		Programs:    []string{"cline", ".cline"},
		DaemonArg:   clineHubArg,
		HookTimeout: 2500 * time.Millisecond, // the plugin must answer within 3 seconds
		Shells:      bashOrPowerShell,
		StopCommands: []model.StopCommand{
			{Words: "cline hub stop", Hits: hitsClineHub},
			{Words: "cline hub upgrade", Hits: hitsClineHub},
			{Words: "cline doctor fix", Hits: hitsAnyClineHub},
		},

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-i --tui", Words: "--id ID FLAGS"},
				{When: "PROMPT"}, // --id always opens the terminal interface
				{Words: "--id ID FLAGS"},
			},
			Switches: "-p --plan -a --act -y --yolo --json -i --tui -z --zen -v --verbose --worktree",
			Drops:    "--id",
			Moves:    "--worktree",
		},
	},
	Title:  "Cline",
	Tested: []string{"3.0.76"},
	Tools: []tool.Tool{
		{Name: "run_commands", Kind: tool.Shell},
		{Name: "editor", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Sample:   `{"tool_name":"run_commands","tool_input":{"commands":[%[1]s]},"cwd":%[2]s}`,
	Read:     readCline,
	Home:     clineHome,
	Entries:  clineEntries,
	Switches: clineSwitches,
}

const clineHubArg = "--cline-hub-daemon"

func hitsAnyClineHub(_, process model.Invocation) bool {
	return slices.Contains(process.Argv, clineHubArg)
}

func hitsClineHub(command, process model.Invocation) bool {
	return hitsAnyClineHub(command, process) && clineData(machineOf(command)) == clineData(machineOf(process))
}

// readCline makes a request of each of the commands, since each gets a shell of its own.
// Cline also takes one command in place of the list, and the list in place of the arguments.
func readCline(used tool.Tool, call tool.Call, _ payload.Value) ([]model.Request, error) {
	if used.Kind != tool.Shell {
		return used.Requests(call)
	}
	commands := call.Args
	if listed := commands.Get("commands"); listed != nil {
		commands = listed.Unwrap()
	}
	var requests []model.Request
	for command := range commands.Items() {
		if len(requests) == maxClineCommands {
			return nil, errors.New("the call has too many commands; split it up")
		}
		call.Args = clineCommand(command)
		found, err := used.Requests(call)
		if err != nil {
			return nil, err
		}
		requests = append(requests, found...)
	}
	return requests, nil
}

const maxClineCommands = 256

// clineCommand writes one item as a shell tool's arguments. An item with "args" is a program, run without a shell.
func clineCommand(item payload.Value) payload.Value {
	if item.IsString() {
		return settings.Marshal(map[string]string{"command": item.Text()})
	}
	if item.Get("args") == nil {
		return item
	}
	argv := []string{item.Get("command").Text()}
	for arg := range item.Get("args").Items() {
		argv = append(argv, arg.Text())
	}
	return settings.Marshal(map[string][]string{"command": argv})
}

func clineHome(m Machine) string { return m.dir("CLINE_DIR", ".cline") }

func clineData(m Machine) string {
	return filepath.Clean(cmp.Or(m.Getenv("CLINE_DATA_DIR"), filepath.Join(clineHome(m), "data")))
}

func clineEntries(m Machine, scope Scope) []Entry {
	dir, ok := m.dirFor(scope, clineHome(m), ".cline")
	if !ok {
		return nil
	}
	return []Entry{plugin(filepath.Join(dir, "plugins", "guardctl.ts"), "cline", "cline.ts")}
}

func clineSwitches(m Machine) []Switch {
	file := cmp.Or(m.Getenv("CLINE_GLOBAL_SETTINGS_PATH"), filepath.Join(clineData(m), "settings", "global-settings.json"))
	return []Switch{blocklist(file, []string{"disabledPlugins"}, clineEntries(m, User)[0].Path, clineEntries(m, Project)[0].Path)}
}
