package adapter

import (
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var copilot = Adapter{
	Profile: model.Profile{
		Name:        "copilot",
		Programs:    []string{"copilot", "@github/copilot/"},
		Markers:     []string{"COPILOT_CLI=1"},
		SessionVar:  "COPILOT_AGENT_SESSION_ID",
		HookTimeout: installedTimeout,
		Shells:      copilotShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --prompt", Words: "--resume=ID --prompt=PROMPT ARGS", Headless: true},
				{Words: "--resume=ID --interactive=PROMPT ARGS"},
			},
			Drops: "-r --resume --continue --session-id --connect -n --name -i --interactive --attachment",
			Moves: "-w --worktree",
		},
	},
	Title:  "Copilot CLI",
	Tested: []string{"1.0.102"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "powershell", Kind: tool.Shell, Dialect: model.PowerShell},
		{Name: "Bash", Kind: tool.Shell, OnWindows: model.PowerShell}, // either, to a hook in Claude Code's format
		{Name: "create", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "str_replace_editor", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Events:    copilotEvents,
	NoteReply: `{"additionalContext":%s}`,
	Reply:     ExitZero,
	Sample:    `{"toolName":"bash","toolArgs":{"command":%[1]s},"cwd":%[2]s}`,
	Claims: func(message payload.Value) bool {
		return message.Get("toolArgs") != nil ||
			message.Get("timestamp") != nil && message.Get("transcript_path", "permission_mode", "hookEventName", "cursor_version") == nil &&
				slices.Contains([]string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit"}, message.Get("hook_event_name").Text())
	},
	Home:        copilotHome,
	Entries:     copilotEntries,
	Switches:    copilotSwitches,
	ProjectStep: "Copilot runs a project's hooks once you have trusted the folder",
}

// A notification tells of the end of a background command.
var copilotEvents = []Event{
	{Name: "sessionStart", Occasion: launch.Start},
	{Name: "postToolUse", Occasion: launch.Notes},
	{Name: "notification", Occasion: launch.Notes},
}

func copilotShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return nil
	}
	return []model.Shell{{Dialect: model.Bash, Argv: []string{"/bin/bash", "--norc", "--noprofile", "-c", call.Text}}}
}

func copilotHome(m Machine) string { return m.dir("COPILOT_HOME", ".copilot") }

type copilotHandler struct {
	Type       string `json:"type"`
	Bash       string `json:"bash"`
	PowerShell string `json:"powershell"`
	Timeout    int    `json:"timeoutSec"`
}

func newCopilotHandler(command launch.Command, front launch.Front) any {
	command.PowerShell = false
	bash := command.Line(front)
	command.PowerShell = true
	return copilotHandler{"command", bash, command.Line(front), timeoutSeconds}
}

func copilotEntries(m Machine, scope Scope) []Entry {
	command := launch.Command{
		Runtime: "copilot", PowerShell: m.isWindows(), FailsClosed: true,
		Denial: `{"permissionDecision":"deny","permissionDecisionReason":"%s"}`,
	}
	hook := lists{command: command, lineKey: "bash", events: []string{"preToolUse"}, handler: newCopilotHandler}
	if m.isWindows() {
		hook.lineKey = "powershell"
	}
	dir := filepath.Join(copilotHome(m), "hooks")
	switch scope {
	case Project:
		dir = m.inProject(".github", "hooks")
	case Managed:
		dir = m.system(systemDirs{"/etc/github-copilot", "/etc/github-copilot", `GitHub\Copilot`}, "policy.d")
	}
	return hook.inJSON(filepath.Join(dir, "guardctl.json"), copilotEvents)
}

func copilotSwitches(m Machine) []Switch {
	return []Switch{
		flag(m.inProject(".github", "copilot", "settings.json"), "true", "disableAllHooks"),
		flag(m.inProject(".github", "copilot", "settings.local.json"), "true", "disableAllHooks"),
		flag(filepath.Join(copilotHome(m), "hooks", "guardctl.json"), "true", "disableAllHooks"),
		flag(m.inProject(".github", "hooks", "guardctl.json"), "true", "disableAllHooks"),
	}
}
