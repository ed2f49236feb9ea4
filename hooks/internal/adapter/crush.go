package adapter

import (
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// Crush runs commands and hooks in a POSIX interpreter of its own, on Windows too.
var crush = Adapter{
	Profile: model.Profile{
		Name:        "crush",
		Programs:    []string{"crush", "@charmland/crush/"},
		Markers:     []string{"CRUSH=1"},
		DaemonArg:   "server",
		Whole:       model.NativeProgram,
		HookTimeout: installedTimeout,
	},
	Title:  "Crush",
	Tested: []string{"0.90.0"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "multiedit", Kind: tool.Edit},
	},
	Events:    crushEvents,
	NoteReply: `{"context":%s}`,
	Sample:    `{"event":"PreToolUse","tool_name":"bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Read:      crushRead,
	Home:      crushHome,
	Entries:   crushEntries,

	// Its interpreter cannot be called from outside.
	WindowsArgv: func(line string) []string { return launch.Front{Program: launch.ProgramIn(line)}.Argv("crush") },
}

// Crush has no other event, so a note comes with the result of the next call.
var crushEvents = []Event{{Name: "PreToolUse", Occasion: launch.Notes}}

// crushRead names the runtime as the shell: there $$ is Crush itself.
func crushRead(used tool.Tool, call tool.Call, _ payload.Value) ([]model.Request, error) {
	requests, err := used.Requests(call)
	if err == nil && used.Kind == tool.Shell {
		requests[0].ShellPID = callers().Runtime().PID()
	}
	return requests, err
}

// callers is the process table as the hook sees it.
func callers() *topology.Table { return topology.Live(topology.Options{CalledByRuntime: true}) }

func crushHome(m Machine) string {
	if dir := m.Getenv("CRUSH_GLOBAL_CONFIG"); dir != "" {
		return dir
	}
	return filepath.Join(m.dir("XDG_CONFIG_HOME", ".config"), "crush")
}

type crushHandler struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// Crush copies the call's arguments into these variables. With a long command in one,
// no program can start, and Crush would run the command unjudged. Its `unset` leaves them in the environment.
const crushPreamble = "export CRUSH_TOOL_INPUT_COMMAND= CRUSH_TOOL_INPUT_FILE_PATH=; "

func crushEntries(m Machine, scope Scope) []Entry {
	hook := lists{
		command: launch.Command{Runtime: "crush"}, lineKey: "command", events: []string{"PreToolUse"}, preamble: crushPreamble, unversioned: true,
		handler: func(command launch.Command, front launch.Front) any {
			return crushHandler{"guardctl", crushPreamble + command.Line(front), timeoutSeconds}
		},
	}
	dir := crushHome(m)
	switch {
	case scope == Project:
		dir = m.Project
	case scope == Managed && m.isWindows():
		return nil
	case scope == Managed:
		dir = m.system(systemDirs{linux: "/etc/crush", darwin: "/etc/crush"})
	}
	return hook.inJSON(filepath.Join(dir, "crush.json"), crushEvents)
}
