package adapter

import (
	"cmp"
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var pi = Adapter{
	Profile: model.Profile{
		Name:        "pi",
		Programs:    []string{"pi", "/pi-coding-agent/dist/"},
		Whole:       model.ScriptProgram,
		PIDVars:     []string{pluginPIDVar},
		Markers:     []string{"PI_CODING_AGENT=true"},
		SessionVar:  "PI_SESSION_ID",
		HookTimeout: installedTimeout,
		Shells:      piShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --print", Words: "--session ID -p PROMPT FLAGS", Headless: true},
				{Words: "--session ID PROMPT FLAGS"},
			},
			Switches: "-p --print -c --continue -r --resume -a --approve -na --no-approve -nt --no-tools -nbt --no-builtin-tools -ne " +
				"--no-extensions -ns --no-skills -np --no-prompt-templates -nc --no-context-files --no-mcp --no-themes --verbose " +
				"--offline",
			Drops:   "-c --continue -r --resume --session --session-id --fork",
			Unsaved: "--no-session",
		},
	},
	Title:  "Pi",
	Tested: []string{"1.10.0"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "powershell", Kind: tool.Shell, Dialect: model.PowerShell},
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
	},
	Sample:      `{"toolName":"bash","input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        piHome,
	Entries:     piEntries,
	Shell:       piShell,
	ProjectStep: "Pi skips a project's extensions, without a word, until you have trusted the project",
}

// piShells adds the project's shellPath to the user's, since it counts only once the project is trusted.
func piShells(call model.ShellCall) []model.Shell {
	m := machineFor(call)
	user := textSetting("shellPath", filepath.Join(piHome(m), "settings.json"))
	return anyShell(call, cmp.Or(user, "/bin/bash"), textSetting("shellPath", m.inProject(".pi", "settings.json")))
}

func piHome(m Machine) string { return m.dir("PI_CODING_AGENT_DIR", ".pi", "agent") }

func piEntries(m Machine, scope Scope) []Entry {
	dir, ok := m.dirFor(scope, piHome(m), ".pi")
	if !ok {
		return nil
	}
	return []Entry{
		plugin(filepath.Join(dir, "extensions", "guardctl.ts"), "pi", "pi.ts"),
		standIn(dir),
		shellSetting(filepath.Join(dir, "settings.json"), "shellPath"),
	}
}

// piShell wants the user's own setting, since a project's counts only once the project is trusted.
func piShell(m Machine, tool string) (program, file string) {
	read := func(content []byte) string { return settings.ReadJSON(content).Get("shellPath").Text() }
	user := filepath.Join(piHome(m), "settings.json")
	if program, file = agreedShell(read, user, m.inProject(".pi", "settings.json")); tool != "bash" || file != user {
		return "", ""
	}
	return program, file
}
