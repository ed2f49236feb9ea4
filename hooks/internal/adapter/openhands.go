package adapter

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

var openHands = Adapter{
	Profile: model.Profile{
		Name:        "openhands",
		Programs:    []string{"openhands", "openhands-acp", "openhands_cli.entrypoint", "openhands.agent_server"},
		HookTimeout: installedTimeout,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "--headless", Words: "--headless --resume ID --task PROMPT FLAGS", Headless: true},
				{Words: "--resume ID --task=PROMPT FLAGS"},
			},
			Drops: "--resume --last -t --task -f --file",
		},
	},
	Title:  "OpenHands",
	Tested: []string{"1.16.0"},
	Tools: []tool.Tool{
		{Name: "terminal", Kind: tool.Shell, OnWindows: model.PowerShell},
		{Name: "file_editor", Kind: tool.Edit},
		{Name: "planning_file_editor", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
		{Name: "task_tracker", Kind: tool.Inert},
		{Name: "delegate", Kind: tool.Inert},
	},
	Events:      openHandsEvents,
	WindowsArgv: viaCmd,
	Sample:      `{"event_type":"PreToolUse","tool_name":"terminal","tool_input":{"command":%[1]s},"working_dir":%[2]s}`,
	Read:        readOpenHands,
	Home:        openHandsHome,
	Entries:     openHandsEntries,
	Switches:    openHandsSwitches,

	ProjectStep: "OpenHands reads a project's hooks instead of those in ~/.openhands/hooks.json; copy any that you need",
}

// It drops what a hook says before or after a tool. So a note comes when the model is about to stop, or with the next prompt.
var openHandsEvents = []Event{
	{Name: "SessionStart", Occasion: launch.Start, Mute: true},
	{Name: "UserPromptSubmit", Occasion: launch.Notes, Reply: `{"additionalContext":%s}`},
	{Name: "Stop", Occasion: launch.Notes, Reply: `{"decision":"deny","additionalContext":%s}`},
}

func readOpenHands(used tool.Tool, call tool.Call, _ payload.Value) ([]model.Request, error) {
	if call.Args.Get("kind").Text() == "MCPToolAction" {
		call.Args = call.Args.Get("data")
		used.Kind = tool.Other
	}
	if used.Kind == tool.Edit && call.Args.Get("command").Text() == "view" {
		return nil, nil
	}
	requests, err := used.Requests(call)
	if used.Kind != tool.Shell || err != nil {
		return requests, err
	}
	return inOpenHandsTerminal(requests[0], call), nil
}

// inOpenHandsTerminal gives a command to whatever will read it.
func inOpenHandsTerminal(request model.Request, call tool.Call) []model.Request {
	table := callers()
	shell := openHandsShell(table, call.Dir)
	resets := call.Args.Get("reset").IsTrue()
	if shell == nil || resets && shell.Parent() != table.Runtime() {
		// A new pane opens only after the hook has answered.
		shell = openHandsTmux(table)
	}
	if shell == nil {
		return []model.Request{request}
	}
	if slices.Contains([]string{"c-d", "ctrl-d", "ctrl+d"}, strings.ToLower(strings.TrimSpace(request.Text))) {
		request.Text = "exit" // as a shell reads the end of its input
	}
	request.ShellPID = shell.PID()
	if resets || isOpenHandsTmux(shell) {
		return []model.Request{request}
	}
	switch reader := readerIn(table, shell); {
	case reader == shell:
	case hasPrompt(reader) && strings.TrimSpace(request.Text) == "exit": // the way out of a nested shell
		return nil
	case hasPrompt(reader):
		request.ShellPID = reader.PID()
		request.Dialect = reader.ShellDialect()
	case call.Args.Get("is_input").IsTrue():
		return typedInto(reader, request.Text)
	}
	return []model.Request{request}
}

// openHandsShell finds the terminal's shell, which no payload names. It is the runtime's child, or else
// a pane of the tmux server that all of the user's sessions share. A subagent's shell is a later one.
func openHandsShell(table *topology.Table, dir string) *topology.Process {
	runtime := table.Runtime()
	var shell *topology.Process
	for _, p := range table.All() {
		if p.Started().Before(runtime.Started()) {
			continue
		}
		isOurs := p.Parent() == runtime || isOpenHandsPane(p) && startedFrom(p, runtime, dir)
		if isOurs && hasPrompt(p) && (shell == nil || p.Started().Before(shell.Started())) {
			shell = p
		}
	}
	return shell
}

// isOpenHandsPane passes over the login shell with which tmux starts each session, since no command runs there.
func isOpenHandsPane(p *topology.Process) bool {
	if !slices.Equal(p.Argv(), []string{"/bin/bash"}) {
		return false
	}
	parent := p.Parent()
	if parent != nil && strings.HasSuffix(parent.CommandLine(), " -c /bin/bash") { // fish does not replace itself
		parent = parent.Parent()
	}
	return parent != nil && isOpenHandsTmux(parent)
}

func isOpenHandsTmux(p *topology.Process) bool {
	line := p.CommandLine()
	return p.Program() == "tmux" && (strings.Contains(line, " -Lopenhands ") || strings.Contains(line, " -L openhands "))
}

// openHandsTmux returns the server in which the runtime has opened a session, or nil.
func openHandsTmux(table *topology.Table) *topology.Process {
	runtime := table.Runtime()
	for _, p := range table.All() {
		server := p.Parent()
		if server != nil && !p.Started().Before(runtime.Started()) && isOpenHandsTmux(server) && server.User() == runtime.User() {
			return server
		}
	}
	return nil
}

// startedFrom reports whether a pane has the runtime's environment and directory, as far as they can be read.
func startedFrom(pane, runtime *topology.Process, dir string) bool {
	env := pane.Env()
	if len(env) == 0 {
		return true
	}
	for name, value := range runtime.Env() {
		got, inherited := env[name]
		setByTmux := strings.HasPrefix(name, "TMUX") || strings.HasPrefix(name, "TERM") ||
			slices.Contains([]string{"PWD", "OLDPWD", "PATH", "SHELL", "SHLVL", "COLORTERM", "LD_LIBRARY_PATH", "_"}, name)
		if inherited && !setByTmux && got != value {
			return false
		}
	}
	return env["PWD"] == "" || sameDir(env["PWD"], dir)
}

func sameDir(a, b string) bool {
	a, _ = filepath.EvalSymlinks(a)
	b, _ = filepath.EvalSymlinks(b)
	return a == b
}

func openHandsHome(m Machine) string { return filepath.Join(m.Home, ".openhands") }

func openHandsEntries(m Machine, scope Scope) []Entry {
	dir, ok := m.dirFor(scope, openHandsHome(m), ".openhands")
	if !ok {
		return nil
	}
	hook := groups{
		command: launch.Command{Runtime: "openhands", AnyShell: scope == Project || m.isWindows()},
		event:   "PreToolUse", shellTool: "terminal", rejects: settings.AllQuirks,
		handler: handler{Timeout: timeoutSeconds},
	}
	return entriesFor(hook, openHandsEvents, inOpenHandsFile, filepath.Join(dir, "hooks.json"))
}

// inOpenHandsFile keeps to the layout that the file has. Of a mixture, OpenHands drops a part or rejects the whole.
func inOpenHandsFile(hook groups, path string) Entry {
	layout := func(content []byte) Entry {
		fitted := hook
		events := settings.ReadJSON(content).Get("hooks")
		if events == nil {
			events = settings.ReadJSON(content)
			fitted.topLevel = true
		}
		if name := snakeCase(hook.event); events.Get(name) != nil {
			fitted.event = name
		}
		return fitted.inJSON(path)
	}
	return Entry{
		Path: path, Purpose: purposeOf(hook.command),
		Add:    func(content []byte, setup Setup) ([]byte, error) { return layout(content).Add(content, setup) },
		Remove: func(content []byte) ([]byte, error) { return layout(content).Remove(content) },
		Check:  func(content []byte) ([]string, error) { return layout(content).Check(content) },
	}
}

func snakeCase(name string) string {
	var snake []rune
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(letter))
	}
	return string(snake)
}

// openHandsSwitches knows that a project's file, whatever is in it, replaces the user's.
func openHandsSwitches(m Machine) []Switch {
	project := openHandsEntries(m, Project)[0]
	lacksHook := func(content []byte) bool {
		_, err := project.Check(content)
		return len(content) > 0 && err != nil
	}
	return []Switch{{Path: project.Path, Fix: "run: guardctl install openhands --scope project", IsOn: lacksHook}}
}
