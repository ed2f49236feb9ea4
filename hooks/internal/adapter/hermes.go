package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// Hermes gets a plugin. Its command hooks fail open, and are not told the terminal's directory or backend.
var hermes = Adapter{
	Profile: model.Profile{
		Name:        "hermes",
		Programs:    []string{"hermes", "hermes-agent", "hermes-acp", "hermes_cli.main", "/hermes_cli/main.py", "tui_gateway.entry"},
		PIDVars:     []string{pluginPIDVar},
		SessionVar:  "HERMES_SESSION_ID",
		ServerArg:   "gateway",
		HookTimeout: installedTimeout,
		Shells:      hermesShells,
		StopCommands: []model.StopCommand{
			{Words: "hermes gateway stop", Hits: hitsHermesGateway},
			{Words: "hermes gateway restart", Hits: hitsHermesGateway},
			{Words: "hermes gateway uninstall", Hits: hitsHermesGateway},
			{Words: "hermes gateway start", Hits: withOption("--all", hitsHermesGateway)},
			{Words: "hermes gateway run", Hits: withOption("--replace", hitsHermesGateway)},
			{Words: "hermes dashboard", Hits: withOption("--stop", hitsHermesDashboard)},
			{Words: "hermes serve", Hits: withOption("--stop", hitsHermesDashboard)},
		},

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "-q --query", Words: "ARGS --resume ID -q PROMPT", Headless: true},
				{When: "-z --oneshot", Words: "ARGS --resume ID -z PROMPT", Headless: true},
				{Words: "ARGS --resume ID"},
			},
			Switches: "-w --worktree",
			Drops:    "-r --resume -c --continue --image",
			Moves:    "-w --worktree",
		},
	},
	Title:  "Hermes Agent",
	Tested: []string{"0.19.0"},
	Tools: []tool.Tool{
		{Name: "terminal", Kind: tool.Shell},
		{Name: "write_file", Kind: tool.Edit},
		{Name: "patch", Kind: tool.Edit},
	},
	Sample:   `{"hook_event_name":"PreToolUse","tool_name":"terminal","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Read:     readHermes,
	Home:     hermesHome,
	Entries:  hermesEntries,
	Switches: hermesSwitches,

	ProjectStep: "Hermes loads a project's plugin only with HERMES_ENABLE_PROJECT_PLUGINS=1, and with guardctl under plugins.enabled in its config.yaml",
}

func readHermes(used tool.Tool, call tool.Call, message payload.Value) ([]model.Request, error) {
	switch {
	case used.Name == "patch" && call.Args.Get("mode").Text() == "patch":
		used.Kind = tool.Patch
	case used.Name == "process":
		return typedIntoJob(call.Args.Get("data").Text(), call, message), nil
	}
	requests, err := used.Requests(call)
	switch {
	case used.Kind != tool.Shell || err != nil:
	case !call.Args.Get("background").IsTrue():
		_ = json.Unmarshal(message.Get("env"), &requests[0].Env) // what earlier commands exported, if any ran
	case shellDialect(os.Getenv("SHELL")) == model.Zsh: // only a background command gets the user's shell
		requests[0].Dialect = model.Zsh
	}
	return requests, err
}

// hermesShells has a new bash save its variables and directory after the command. On Windows it is Git's.
func hermesShells(call model.ShellCall) []model.Shell {
	script := evalOf(call) + "\n__hermes_ec=$?\nexit $__hermes_ec"
	return []model.Shell{{Dialect: model.Bash, Argv: []string{"bash", "-c", script}, Stays: true}}
}

func hermesHome(m Machine) string {
	if m.isWindows() {
		return cmp.Or(m.Getenv("HERMES_HOME"), filepath.Join(m.dir("LOCALAPPDATA", "AppData", "Local"), "hermes"))
	}
	return m.dir("HERMES_HOME", ".hermes")
}

// hermesHomes lists the home and its profiles, each of which has plugins and settings of its own.
func hermesHomes(m Machine) []string {
	homes := []string{hermesHome(m)}
	profiles, _ := os.ReadDir(filepath.Join(homes[0], "profiles"))
	for _, profile := range profiles {
		if profile.IsDir() && !strings.HasPrefix(profile.Name(), ".") {
			homes = append(homes, filepath.Join(homes[0], "profiles", profile.Name()))
		}
	}
	return homes
}

func hermesEntries(m Machine, scope Scope) []Entry {
	switch scope {
	case Project:
		return hermesPlugin(m.inProject(".hermes"))
	case Managed:
		return nil
	}
	var entries []Entry
	for _, home := range hermesHomes(m) {
		entries = append(entries, hermesPlugin(home)...)
		entries = append(entries, hermesConsent(home))
	}
	for i := 1; i < len(entries); i++ {
		entries[i].Purpose = Consent // so that a profile made since the installation is reported
	}
	return entries
}

func hermesPlugin(home string) []Entry {
	dir := filepath.Join(home, "plugins", "guardctl")
	return []Entry{
		plugin(filepath.Join(dir, "__init__.py"), "hermes", "hermes.py"),
		manifest(filepath.Join(dir, "plugin.yaml"), "name: guardctl\nkind: standalone\ndescription: "+manifestMark+"\n"),
	}
}

func hermesConsent(home string) Entry {
	enabled := settings.YAMLList{Section: "plugins", Key: "enabled"}
	return Entry{
		Path: filepath.Join(home, "config.yaml"), Purpose: Consent,
		Add:    func(content []byte, _ Setup) ([]byte, error) { return enabled.Add(content, "guardctl") },
		Remove: func(content []byte) ([]byte, error) { return enabled.Remove(content, "guardctl") },
		Check: func(content []byte) ([]string, error) {
			has, err := enabled.Has(content, "guardctl")
			if err == nil && !has {
				err = errors.New("guardctl is not in plugins.enabled")
			}
			return nil, err
		},
	}
}

func hermesSwitches(m Machine) []Switch {
	disables := func(content []byte) bool {
		has, _ := settings.YAMLList{Section: "plugins", Key: "disabled"}.Has(content, "guardctl")
		return has
	}
	var switches []Switch
	for _, home := range hermesHomes(m) {
		switches = append(switches, Switch{Path: filepath.Join(home, "config.yaml"), Name: `"guardctl" in plugins.disabled`, IsOn: disables})
	}
	return switches
}

func hitsHermesDashboard(_, process model.Invocation) bool {
	return hasWord(process.Argv, "dashboard", "serve")
}

// hitsHermesGateway knows that each profile has a gateway of its own.
func hitsHermesGateway(command, process model.Invocation) bool {
	retitled := strings.TrimSpace(strings.Join(process.Argv, "")) == "hermes" // by setproctitle, if that is installed
	isGateway := slices.Contains(process.Argv, "gateway") || retitled && process.Getenv("_HERMES_GATEWAY") == "1"
	if !isGateway || slices.Contains(command.Argv, "--all") {
		return isGateway
	}
	root, profile := hermesProfile(command)
	ownRoot, ownProfile := hermesProfile(process)
	if profile == "" && process.Getenv("HERMES_HOME") == "" { // Hermes exports its --profile after it has started
		profile = ownProfile
	}
	if profile == "" {
		active, _ := settings.Load(filepath.Join(root, "active_profile"))
		profile = strings.TrimSpace(string(active.Content))
	}
	return root == ownRoot && cmp.Or(profile, "default") == cmp.Or(ownProfile, "default")
}

// hermesProfile returns the home that holds the profiles, and the profile that an option or HERMES_HOME names.
func hermesProfile(started model.Invocation) (root, profile string) {
	user := cmp.Or(started.Getenv("HOME"), started.Getenv("USERPROFILE"))
	root = filepath.Clean(hermesHome(Machine{OS: runtime.GOOS, Home: user, Getenv: started.Getenv}))
	if filepath.Base(filepath.Dir(root)) == "profiles" {
		profile = filepath.Base(root)
		root = filepath.Dir(filepath.Dir(root))
	}
	return root, cmp.Or(optionValue(started.Argv, "-p", "--profile"), profile)
}
