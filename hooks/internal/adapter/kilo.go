package adapter

import (
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var kilo = Adapter{
	Profile: model.Profile{
		Name:        "kilo",
		Programs:    []string{"kilo", ".kilo", "kilocode"},
		PIDVars:     []string{"KILO_PID"},
		SessionVar:  pluginSessionVar,
		DaemonArg:   "serve",
		HookTimeout: installedTimeout,
		Shells:      kiloLayout.shells,
		StopCommands: []model.StopCommand{
			{Words: "kilo daemon stop", Hits: hitsKiloDaemon},
			{Words: "kilo daemon restart", Hits: hitsKiloDaemon},
			{Words: "kilo console stop", Hits: hitsKiloDaemon},
		},

		Resume: openCodeResume,
	},
	Title:  "Kilo",
	Tested: []string{"7.7.7"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "background_process", Kind: tool.Monitor},
		{Name: "task", Kind: tool.Inert}, // its "command" is a label
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Sample:  `{"tool_name":"bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:    kiloLayout.home,
	Entries: kiloLayout.entries,
	Shell:   kiloLayout.routedShell,
}

const kiloLayout openCodeFork = "kilo"

// hitsKiloDaemon spares the servers that an editor or the user started.
func hitsKiloDaemon(command, process model.Invocation) bool {
	isDaemon := slices.Contains(process.Argv, "serve") && process.Getenv("KILOCODE_FEATURE") == "daemon"
	return isDaemon && stateHome(command) == stateHome(process)
}
