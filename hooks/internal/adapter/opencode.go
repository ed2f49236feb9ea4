package adapter

import (
	"cmp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

// Both major versions have one command, one directory and one plugin.
var openCode = Adapter{
	Profile: model.Profile{
		Name:           "opencode",
		Programs:       []string{"opencode", ".opencode", "opencode2"},
		PIDVars:        []string{pluginPIDVar, "OPENCODE_PID"},
		SessionVar:     pluginSessionVar,
		DaemonArg:      openCodeServiceArg,
		FirewallNotice: openCodeFirewallNotice,
		HookTimeout:    installedTimeout,
		Shells:         openCodeLayout.shells,
		StopCommands: []model.StopCommand{
			{Words: "opencode service stop", Hits: hitsOpenCodeService},
			{Words: "opencode service restart", Hits: hitsOpenCodeService},
			{Words: "opencode service set", Hits: reconfiguresOpenCodeService},
			{Words: "opencode service unset", Hits: reconfiguresOpenCodeService},
		},

		Resume: openCodeResume,
	},
	Title:  "OpenCode",
	Tested: []string{"1.19.5", "2.2.5"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell},
		{Name: "shell", Kind: tool.Shell},
		{Name: "execute", Kind: tool.Inert}, // its code can only call tools, and each call comes here
		{Name: "task", Kind: tool.Inert},    // its "command" is a label
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "multiedit", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
		{Name: "patch", Kind: tool.Patch},
	},
	Sample:   `{"tool_name":"bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:     openCodeLayout.home,
	Entries:  openCodeLayout.entries,
	Switches: openCodeSwitches,
	Shell:    openCodeLayout.routedShell,
}

var openCodeResume = model.Resume{
	Forms: []model.ResumeForm{
		{When: "run", Words: "FLAGS --session ID PROMPT", Headless: true},
		{Words: "ARGS --session ID --prompt=PROMPT"},
	},
	Switches: "-c --continue --fork --cloud-fork --auto --print-logs --pure --thinking --share --standalone --mdns --mini " +
		"--no-replay -i --interactive",
	Lists: "-f --file",
	Drops: "-s --session -c --continue --fork --cloud-fork --prompt --command -f --file",
}

const openCodeServiceArg = "--service"

func hitsOpenCodeService(command, process model.Invocation) bool {
	return slices.Contains(process.Argv, openCodeServiceArg) && stateHome(command) == stateHome(process)
}

// reconfiguresOpenCodeService knows that every change of a setting stops the service, except one that enables it.
func reconfiguresOpenCodeService(command, process model.Invocation) bool {
	enables := slices.Contains(command.Argv, "disabled") && !slices.Contains(command.Argv, "true")
	return !enables && hitsOpenCodeService(command, process)
}

// openCodeFirewallNotice tells OpenCode 2 by its package, or by the service that it has left running.
func openCodeFirewallNotice(argv []string) string {
	if len(argv) == 0 || slices.Contains(argv, "--standalone") {
		return ""
	}
	program, _ := exec.LookPath(argv[0])
	program, _ = filepath.EvalSymlinks(program)
	_, err := os.Stat(filepath.Join(stateHome(model.Invocation{Getenv: os.Getenv}), "opencode", "service.json"))
	fromPackage := strings.Contains(program+" "+strings.Join(argv[:min(3, len(argv))], " "), "@opencode/cli")
	if fromPackage || err == nil && strings.HasPrefix(filepath.Base(argv[0]), "opencode") {
		return "OpenCode 2 runs commands in a shared service, which may be outside the firewall or outlive it; give it --standalone"
	}
	return ""
}

// openCodeSwitches finds the entry by which OpenCode 2 unloads a plugin, at once and in every scope.
func openCodeSwitches(m Machine) []Switch {
	var switches []Switch
	for _, file := range openCodeLayout.settingsFiles(m) {
		switches = append(switches, Switch{Path: file, Name: `"-*" or "-guardctl.*"`, StopsManaged: true, IsOn: unloadsPlugin})
	}
	return switches
}

func unloadsPlugin(content []byte) bool {
	unloaded := false
	for _, key := range []string{"plugin", "plugins"} {
		for item := range elements(settings.ReadJSON(content).Get(key)) {
			name, removed := strings.CutPrefix(item.Text(), "-")
			if name == "*" || strings.HasPrefix(name, "guardctl.") {
				unloaded = removed
			}
		}
	}
	return unloaded
}

// An openCodeFork is the name under which OpenCode, or a product made from it, keeps its files.
type openCodeFork string

const openCodeLayout openCodeFork = "opencode"

func (f openCodeFork) home(m Machine) string {
	return filepath.Join(m.dir("XDG_CONFIG_HOME", ".config"), string(f))
}

func (f openCodeFork) dir(m Machine, scope Scope) string {
	name := string(f)
	if dir, ok := m.dirFor(scope, f.home(m), "."+name); ok {
		return dir
	}
	return m.system(systemDirs{"/etc/" + name, applicationSupport + name, name})
}

func (f openCodeFork) pluginPath(m Machine, scope Scope) string {
	return filepath.Join(f.dir(m, scope), "plugins", "guardctl.js")
}

// settingsFiles lists the files in the order in which they override each other.
func (f openCodeFork) settingsFiles(m Machine) []string {
	var files []string
	for _, dir := range []string{f.home(m), m.Project, f.dir(m, Project), f.dir(m, Managed)} {
		file := filepath.Join(dir, string(f)+".json")
		files = append(files, file, file+"c")
	}
	return files
}

func (f openCodeFork) entries(m Machine, scope Scope) []Entry {
	path := f.pluginPath(m, scope)
	entries := []Entry{plugin(path, string(f), "opencode.js"), standIn(f.dir(m, scope))}
	if scope != Managed {
		return entries
	}
	// Only OpenCode 2 searches the managed directory for plugins.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return append(entries, listing(filepath.Join(f.dir(m, scope), string(f)+".json"), "plugin", address.String()))
}

func (f openCodeFork) routedShell(m Machine, tool string) (program, file string) {
	if tool != "bash" && tool != "shell" {
		return "", ""
	}
	read := func(content []byte) string { return launch.ReadPlugin(content).Shell }
	return agreedShell(read, f.pluginPath(m, User), f.pluginPath(m, Project), f.pluginPath(m, Managed))
}

// shells follows the plugin's stand-in, then the setting, then $SHELL. Neither fish nor nu is given commands.
func (f openCodeFork) shells(call model.ShellCall) []model.Shell {
	m := machineFor(call)
	standIn, _ := f.routedShell(m, call.Tool)
	program := cmp.Or(textSetting("shell", f.settingsFiles(m)...), call.Getenv("SHELL"))
	switch {
	case standIn != "":
	case shellDialect(program) != "":
		return anyShell(call, program)
	case call.OS == "windows":
		return anyShell(call, "powershell.exe")
	case call.OS == "darwin":
		return anyShell(call, "/bin/zsh")
	}
	return anyShell(call, "bash")
}
