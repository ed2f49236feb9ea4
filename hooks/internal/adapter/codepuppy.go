package adapter

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var codePuppy = Adapter{
	Profile: model.Profile{
		Name:       "code-puppy",
		Programs:   []string{"code-puppy", "pup", "code_puppy"},
		Whole:      model.ScriptProgram,
		PIDVars:    []string{pluginPIDVar},
		SessionVar: pluginSessionVar,

		// Its default, since it also runs the hook in a project's Claude Code settings, which has no timeout.
		HookTimeout: 5 * time.Second,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-p --prompt", Words: "--resume ID -p PROMPT FLAGS", Headless: true},
				{Words: "--resume ID FLAGS"},
			},
			Switches: "-i --interactive --disable-ask-user-question --no-tools --cwd",
			Drops:    "-r --resume -qr --quick-resume --cwd",
		},
	},
	Title:  "Code Puppy",
	Tested: []string{"0.0.946"},
	Tools: []tool.Tool{
		{Name: "shell", Kind: tool.Shell, Dialect: model.Sh, OnWindows: model.Cmd},
		{Name: puppyShell, Kind: tool.Shell, Dialect: model.Sh, OnWindows: model.Cmd},
		{Name: "universal_constructor", Kind: tool.Constructor},
		{Name: "create_file", Kind: tool.Edit},
		{Name: "replace_in_file", Kind: tool.Edit},
		{Name: "delete_snippet", Kind: tool.Edit},
		{Name: "edit_file", Kind: tool.Edit},
		{Name: "delete_file", Kind: tool.Delete},
	},
	Sample: `{"hook_event_name":"PreToolUse","tool_name":"agent_run_shell_command","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Claims: func(message payload.Value) bool {
		return message.Get("session_id").Text() == puppyHookSession || message.Get("tool_name").Text() == puppyShell
	},
	Read:        readPuppy,
	Home:        puppyHome,
	Entries:     puppyEntries,
	Switches:    puppySwitches,
	ProjectStep: "Code Puppy loads a project's plugin once you have approved it under /plugins",
}

const (
	puppyShell       = "agent_run_shell_command" // the plugin's name for every shell tool
	puppyHookSession = "codepuppy-session"       // in every payload for a command hook
)

// readPuppy leaves a call that came through Claude Code's hook file to the plugin, if that will see it next.
// A hook's refusal would tell the model to give up, where the plugin's lets it follow the advice.
func readPuppy(used tool.Tool, call tool.Call, message payload.Value) ([]model.Request, error) {
	if message.Get("session_id").Text() == puppyHookSession && puppyPluginIsOn() {
		return nil, nil
	}
	return used.Requests(call)
}

// puppyPluginIsOn reports whether the calling runtime has loaded the plugin, and not disabled it since.
func puppyPluginIsOn() bool {
	caller := callers().Runtime()
	if os.Getenv(pluginPIDVar) != strconv.Itoa(caller.PID()) {
		return false
	}
	off := puppySwitches(Here(""))[0]
	config, err := settings.Load(off.Path)
	return err == nil && !off.IsOn(config.Content)
}

// puppyHome holds the plugins, even where XDG_CONFIG_HOME has moved the settings.
func puppyHome(m Machine) string { return filepath.Join(m.Home, ".code_puppy") }

func puppyEntries(m Machine, scope Scope) []Entry {
	dir, ok := m.dirFor(scope, puppyHome(m), ".code_puppy")
	if !ok {
		return nil
	}
	const file = "register_callbacks.py"
	return []Entry{plugin(filepath.Join(dir, "plugins", "guardctl", file), "code-puppy", file)}
}

func puppySwitches(m Machine) []Switch {
	dir := puppyHome(m)
	if config := m.Getenv("XDG_CONFIG_HOME"); config != "" {
		dir = filepath.Join(config, "code_puppy")
	}
	return []Switch{{Path: filepath.Join(dir, "puppy.cfg"), Name: `"guardctl" in disabled_plugins`, IsOn: puppyDisables}}
}

// puppyDisables reads the list as Python's configparser does: a key in any case, "=" or ":", indented continuation lines.
func puppyDisables(content []byte) bool {
	var list strings.Builder
	inside := false
	for line := range strings.Lines(string(content)) {
		trimmed := strings.TrimSpace(line)
		if at := strings.IndexAny(trimmed, "=:"); at >= 0 && strings.EqualFold(strings.TrimSpace(trimmed[:at]), "disabled_plugins") {
			inside = true
			list.WriteString("," + trimmed[at+1:])
			continue
		}
		if trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';' {
			continue
		}
		if inside = inside && line[0] <= ' '; inside {
			list.WriteString(trimmed)
		}
	}
	for names := range settings.ReadJSON([]byte(`{"lists":[null` + list.String() + "]}")).Get("lists").Items() {
		if hasText(names, "guardctl") {
			return true
		}
	}
	return false
}
