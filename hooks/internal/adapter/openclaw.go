package adapter

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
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
			{Words: "openclaw gateway", Hits: withOption("--force", takesOpenClawsPort)},
			{Words: "openclaw daemon install", Hits: withOption("--force", hitsOpenClawGateway)},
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
	return hasWord(process.Argv, openClawGateway, "gateway")
}

func hitsOpenClawGateway(command, process model.Invocation) bool {
	return isOpenClawGateway(process) && openClawState(command) == openClawState(process)
}

// takesOpenClawsPort knows that --force reinstalls the service, or else kills whatever listens on the port.
func takesOpenClawsPort(command, process model.Invocation) bool {
	port := optionValue(command.Argv, "--port")
	if port == "" || slices.Contains(command.Argv, "install") {
		return hitsOpenClawGateway(command, process)
	}
	return isOpenClawGateway(process) && port == process.Getenv("OPENCLAW_GATEWAY_PORT")
}

// openClawShells follows $SHELL. Bash and zsh first load a snapshot of the user's functions, and then eval the command.
func openClawShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe")
	}
	program := cmp.Or(call.Getenv("SHELL"), "sh")
	switch filepath.Base(program) {
	case "fish":
		program = "bash"
		fallthrough
	case "bash":
		return []model.Shell{{Dialect: model.Bash, Argv: []string{program, "--noprofile", "--norc", "-c", evalOf(call)}, Stays: true}}
	case "zsh":
		return []model.Shell{{Dialect: model.Zsh, Argv: []string{program, "-f", "-c", evalOf(call)}, Stays: true}}
	}
	return anyShell(call, program)
}

// readOpenClaw passes over a command that is sent elsewhere, and gives the others the variables that the call sets.
func readOpenClaw(used tool.Tool, call tool.Call, message payload.Value) ([]model.Request, error) {
	if used.Name == "process" {
		return typedIntoJob(message.Get("typed").Text(), call, message), nil
	}
	if host := call.Args.Get("host").Text(); used.Kind == tool.Shell && (host == "node" || host == "sandbox") {
		return nil, nil
	}
	requests, err := used.Requests(call)
	if overrides := call.Args.Get("env"); used.Kind == tool.Shell && err == nil && overrides.IsObject() {
		requests[0].Env = environmentWith(overrides)
	}
	return requests, err
}

const openClawManifest = `{
  "id": "guardctl",
  "description": "` + manifestMark + `",
  "activation": { "onStartup": true, "onCapabilities": ["hook"] },
  "contracts": { "agentToolResultMiddleware": ["openclaw"] },
  "configSchema": { "type": "object", "additionalProperties": false }
}
`

func openClawConfig(m Machine) string {
	return cmp.Or(m.Getenv("OPENCLAW_CONFIG_PATH"), filepath.Join(openClawHome(m), "openclaw.json"))
}

// openClawEntries has no project scope, since one gateway serves every workspace.
func openClawEntries(m Machine, scope Scope) []Entry {
	if scope != User {
		return nil
	}
	dir := filepath.Join(openClawHome(m), "extensions", "guardctl")
	return []Entry{
		plugin(filepath.Join(dir, "index.js"), "openclaw", "openclaw.js"),
		manifest(filepath.Join(dir, "openclaw.plugin.json"), openClawManifest),
		openClawConsent(openClawConfig(m)),
	}
}

// openClawConsent leaves a file in JSON5 to OpenClaw's own command, which the check then names.
func openClawConsent(path string) Entry {
	// An empty list allows every plugin, so it is neither started nor emptied.
	allowed := func(config payload.Value) payload.Value { return lookup(config, "plugins", "allow") }
	allowsOnlyOthers := func(config payload.Value) bool {
		return len(slices.Collect(elements(allowed(config)))) > 0 && !hasText(allowed(config), "guardctl")
	}
	add := func(doc *settings.JSON) error {
		var err error
		if allowsOnlyOthers(doc.Data()) {
			err = doc.Put([]string{"plugins", "allow"}, "guardctl", isText("guardctl"))
		}
		return cmp.Or(err, doc.Set([]string{"plugins", "entries", "guardctl", "enabled"}, true))
	}
	remove := func(doc *settings.JSON) error {
		if string(allowed(doc.Data())) != `["guardctl"]` {
			doc.Remove([]string{"plugins", "allow", settings.Each}, isText("guardctl"))
		}
		doc.Remove([]string{"plugins", "entries", "guardctl"}, func(payload.Value) bool { return true })
		return nil
	}
	check := func(content []byte) ([]string, error) {
		config := settings.ReadJSON(content)
		enabled := lookup(config, "plugins", "entries", "guardctl", "enabled").IsTrue() && !allowsOnlyOthers(config)
		if config == nil {
			enabled, _ = regexp.Match(`guardctl['"]?\s*:\s*\{[^{}]*enabled['"]?\s*:\s*true`, content)
		}
		if !enabled {
			return nil, errors.New("it does not enable the plugin, as `openclaw plugins enable guardctl` does")
		}
		return nil, nil
	}
	return Entry{
		Path: path, Purpose: Consent, Check: check,
		Add:    func(content []byte, _ Setup) ([]byte, error) { return editIfJSON(content, add) },
		Remove: func(content []byte) ([]byte, error) { return editIfJSON(content, remove) },
	}
}

func openClawSwitches(m Machine) []Switch {
	config := openClawConfig(m)
	return []Switch{flag(config, "false", "plugins", "enabled"), blocklist(config, []string{"plugins", "deny"}, "guardctl")}
}
