package adapter

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// The agent lives in VS Code's extension host. The profile names no program,
// since the user's own work runs below the editor too.
var vsCode = Adapter{
	Profile: model.Profile{
		Name:        "vscode",
		Markers:     []string{vsCodeMark + "=1"},
		Borrows:     []string{"claude-code", "copilot"},
		HookTimeout: installedTimeout, // also its default
		Shells:      terminalShells,
	},
	Title: "VS Code",
	Tools: []tool.Tool{
		{Name: vsCodeTerminal, Kind: tool.Shell},
		{Name: "send_to_terminal", Kind: tool.Input},
		{Name: "create_file", Kind: tool.Edit},
		{Name: "replace_string_in_file", Kind: tool.Edit},
		{Name: "multi_replace_string_in_file", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Events: []Event{sessionStart, postToolUse},
	Claims: vsCodeClaims,
	Read:   vsCodeRead,
}

const (
	vsCodeTerminal = "run_in_terminal"
	vsCodeMark     = "COPILOT_AGENT" // set in the agent's terminals
)

// Of those who run these hook files, Copilot CLI sends no id, and the others send a mode or no time.
func vsCodeClaims(message payload.Value) bool {
	isItsStart := message.Get("hook_event_name").Text() == sessionStart.Name && hasAny(message, "transcript_path")
	hasItsFields := hasAny(message, "timestamp") && (hasAny(message, "tool_use_id") || isItsStart) && !hasAny(message, "permission_mode", "hookEventName")
	return hasItsFields || message.Get("tool_name").Text() == vsCodeTerminal
}

func vsCodeRead(used tool.Tool, call tool.Call, _ payload.Value) ([]model.Request, error) {
	if call.Name == "create_and_run_task" {
		call.Args = call.Args.Get("task")
	}
	requests, err := used.Requests(call)
	getsNewTerminal := call.Args.Get("isBackground").IsTrue() || call.Args.Get("mode").Text() == "async"
	if err == nil && call.Name == vsCodeTerminal && !getsNewTerminal {
		requests[0].ShellPID = vsCodeShell(callers(), call.Dir)
	}
	return requests, err
}

// vsCodeShell returns the PID of the terminal that the agent keeps for a workspace, or zero if there is none yet.
// Of several it takes the newest idle one: a busy one was opened for a server, and an older one for another chat.
func vsCodeShell(table *topology.Table, workspace string) int {
	editor := table.Runtime().Parent()
	if editor == nil {
		return 0
	}
	var shells []*topology.Process
	jobs := map[*topology.Process]int{}
	for _, p := range table.Below(editor) {
		parent := p.Parent()
		jobs[parent]++
		isTerminal := p.ShellDialect() != "" && p.Env()[vsCodeMark] == "1" && parent.Env()[vsCodeMark] == ""
		if isTerminal && isWithin(workspace, p.Cwd()) {
			shells = append(shells, p)
		}
	}
	if len(shells) == 0 {
		return 0
	}
	return slices.MinFunc(shells, func(a, b *topology.Process) int {
		return cmp.Or(min(jobs[a], 1)-min(jobs[b], 1), b.Started().Compare(a.Started()))
	}).PID()
}

func isWithin(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// terminalShells is for commands that are typed into the user's own shell, whose arguments never hold them.
func terminalShells(call model.ShellCall) []model.Shell {
	programs := []string{cmp.Or(call.Getenv("SHELL"), "bash")}
	if call.OS == "windows" {
		programs = []string{"powershell.exe", "bash.exe"}
	}
	shells := anyShell(call, programs...)
	for i := range shells {
		shells[i].Argv = shells[i].Argv[:1]
		shells[i].Stays = true
	}
	return shells
}
