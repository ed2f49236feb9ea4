package adapter

import (
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var cursor = Adapter{
	Profile: model.Profile{
		Name:        "cursor",
		Programs:    []string{"cursor-agent", "/cursor-agent/versions/"},
		Markers:     []string{"CURSOR_AGENT=1"},
		HookTimeout: installedTimeout,
		Shells:      cursorShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --print", Words: "--resume ID -p PROMPT FLAGS", Headless: true},
				{Words: "--resume ID PROMPT FLAGS"},
			},
			Switches: "-p --print --continue -f --force --yolo --trust --approve-mcps --plan --stream-partial-output",
			Drops:    "--resume --continue",
			Moves:    "-w --worktree",
		},
	},
	Title: "Cursor",
	Tools: []tool.Tool{
		{Name: CursorShell, Kind: tool.Shell, SharesGroup: true},
	},
	Events:    cursorEvents,
	NoteReply: `{"additional_context":%s}`,
	Reply:     Permission,
	Sample:    `{"hook_event_name":"beforeShellExecution","cursor_version":"1","command":%[1]s,"cwd":%[2]s}`,
	Claims: func(message payload.Value) bool {
		return message.Get("cursor_version") != nil || message.Get("hook_event_name").Text() == CursorShellEvent
	},
	Home:        cursorHome,
	Entries:     cursorEntries,
	ProjectStep: "Cursor runs a project's hooks once you have trusted the workspace",
}

var cursorEvents = []Event{
	{Name: "sessionStart", Occasion: launch.Start},
	{Name: "postToolUse", Occasion: launch.Notes},
	{Name: "postToolUseFailure", Occasion: launch.Notes},
}

// Cursor's event for commands names no tool, and has the command at the top level.
const (
	CursorShellEvent = "beforeShellExecution"
	CursorShell      = "Shell"
)

// CursorNoObjection stands for silence, which a fail-closed hook may not keep. It does not skip approval.
const CursorNoObjection = `{"permission":"allow"}`

// cursorShells names every likely shell, since the terminal profile by which the editor chooses is not known here.
func cursorShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe", call.Getenv("SHELL"))
	}
	return anyShell(call, call.Getenv("SHELL"), "bash")
}

func cursorHome(m Machine) string { return filepath.Join(m.Home, ".cursor") }

type cursorHandler struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	FailClosed bool   `json:"failClosed"`
}

func cursorEntries(m Machine, scope Scope) []Entry {
	command := launch.Command{
		Runtime: "cursor", PowerShell: m.isWindows(), AnyShell: m.isWindows() || scope == Project, Piped: true, FailsClosed: true,
		Denial: `{"permission":"deny","user_message":"%s"}`, NoObjection: CursorNoObjection,
	}
	hook := lists{
		command: command, lineKey: "command", events: []string{CursorShellEvent, "beforeMCPExecution"},
		handler: func(command launch.Command, front launch.Front) any {
			return cursorHandler{command.Line(front), timeoutSeconds, command.Occasion == launch.ToolCall}
		},
	}
	dir := cursorHome(m)
	switch scope {
	case Project:
		dir = m.inProject(".cursor")
	case Managed:
		dir = m.system(systemDirs{"/etc/cursor", applicationSupport + "Cursor", "Cursor"})
	}
	return hook.inJSON(filepath.Join(dir, "hooks.json"), cursorEvents)
}
