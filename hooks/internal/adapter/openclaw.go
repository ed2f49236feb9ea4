package adapter

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var openClaw = Adapter{
	Profile: model.Profile{
		Name: "openclaw",
		// Each of its commands takes the title openclaw-COMMAND, except on Windows.
		Programs: []string{
			"openclaw", openClawGateway, "openclaw-agent", "openclaw-tui", "openclaw-node",
			"openclaw.mjs", "/openclaw/dist/index.js", "/openclaw/dist/entry.js",
		},
		PIDVars:     []string{pluginPIDVar},
		Markers:     []string{"OPENCLAW_SHELL=exec"},
		SessionVar:  pluginSessionVar,
		DaemonArg:   openClawGateway,
		Spawners:    []string{"/dist/process/spawn-broker/", "/dist/process/supervisor/service-child-"},
		HookTimeout: 14 * time.Second,
		Shells:      openClawShells,
		StopCommands: []model.StopCommand{
			{Words: "openclaw gateway stop", Hits: hitsOpenClawGateway},
			{Words: "openclaw gateway restart", Hits: hitsOpenClawGateway},
			{Words: "openclaw gateway uninstall", Hits: hitsOpenClawGateway},
			{Words: "openclaw daemon stop", Hits: hitsOpenClawGateway},
			{Words: "openclaw daemon restart", Hits: hitsOpenClawGateway},
			{Words: "openclaw daemon uninstall", Hits: hitsOpenClawGateway},
			{Words: "openclaw gateway", Hits: replacesOpenClawGateway},
			{Words: "openclaw daemon install", Hits: replacesOpenClawGateway},
		},
	},
	Title:  "OpenClaw",
	Tested: []string{"2026.9.6"},
	Tools: []tool.Tool{
		{Name: "exec", Kind: tool.Shell},
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Sample:   `{"tool_name":"exec","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Read:     readOpenClaw,
	Home:     openClawHome,
	Entries:  openClawEntries,
	Switches: openClawSwitches,
}

const openClawGateway = "openclaw-gateway"

func openClawHome(m Machine) string {
	return cmp.Or(m.Getenv("OPENCLAW_STATE_DIR"), openClawProfileDir(m, m.Getenv("OPENCLAW_PROFILE")))
}

func openClawProfileDir(m Machine, profile string) string {
	name := ".openclaw"
	if profile != "" && !strings.EqualFold(profile, "default") {
		name += "-" + profile
	}
	return filepath.Join(cmp.Or(m.Getenv("OPENCLAW_HOME"), m.Home), name)
}

// openClawState returns the directory that tells one installation from another.
// A profile given as an option replaces the inherited profile's directory, but not one that the user chose.
func openClawState(of model.Invocation) string {
	m := machineOf(of)
	profile := optionValue(of.Argv, "--profile")
	if slices.Contains(of.Argv, "--dev") {
		profile = "dev"
	}
	state := filepath.Clean(openClawHome(m))
	if profile != "" && state == openClawProfileDir(m, m.Getenv("OPENCLAW_PROFILE")) {
		return openClawProfileDir(m, profile)
	}
	return state
}

func isOpenClawGateway(process model.Invocation) bool {
	return slices.Contains(process.Argv, openClawGateway) || slices.Contains(process.Argv, "gateway")
}

func hitsOpenClawGateway(command, process model.Invocation) bool {
	return isOpenClawGateway(process) && openClawState(command) == openClawState(process)
}

// replacesOpenClawGateway knows that --force reinstalls the service, or else kills whatever listens on the port.
func replacesOpenClawGateway(command, process model.Invocation) bool {
	if !slices.Contains(command.Argv, "--force") {
		return false
	}
	port := optionValue(command.Argv, "--port")
	if port == "" || slices.Contains(command.Argv, "install") {
		return hitsOpenClawGateway(command, process)
	}
	return isOpenClawGateway(process) && port == process.Getenv("OPENCLAW_GATEWAY_PORT")
}

func optionValue(argv []string, option string) string {
	for i, arg := range argv {
		if arg == option && i+1 < len(argv) {
			return argv[i+1]
		}
		if value, ok := strings.CutPrefix(arg, option+"="); ok {
			return value
		}
	}
	return ""
}

// openClawShells follows $SHELL. Bash and zsh first load a snapshot of the user's functions, and then eval the command.
func openClawShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe")
	}
	program := cmp.Or(call.Getenv("SHELL"), "sh")
	script := "eval '" + strings.ReplaceAll(call.Text, "'", `'\''`) + "'"
	switch filepath.Base(program) {
	case "fish":
		program = "bash"
		fallthrough
	case "bash":
		return []model.Shell{{Dialect: model.Bash, Argv: []string{program, "--noprofile", "--norc", "-c", script}, Stays: true}}
	case "zsh":
		return []model.Shell{{Dialect: model.Zsh, Argv: []string{program, "-f", "-c", script}, Stays: true}}
	}
	return anyShell(call, program)
}

// readOpenClaw passes over a command that is sent elsewhere, and gives the others the variables that the call sets.
func readOpenClaw(used tool.Tool, call tool.Call, _ payload.Value) ([]model.Request, error) {
	if used.Kind != tool.Shell {
		return used.Requests(call)
	}
	if host := call.Args.Get("host").Text(); host == "node" || host == "sandbox" {
		return nil, nil
	}
	requests, err := used.Requests(call)
	if overrides := call.Args.Get("env"); err == nil && overrides.IsObject() {
		requests[0].Env = environmentWith(overrides)
	}
	return requests, err
}

func environmentWith(overrides payload.Value) map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	_ = json.Unmarshal(overrides, &env) // OpenClaw rejects a value that is not a string
	return env
}
