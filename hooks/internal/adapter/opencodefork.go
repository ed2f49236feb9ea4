package adapter

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
)

// An openCodeFork is OpenCode, or a product that keeps its layout under another name.
type openCodeFork string

func (f openCodeFork) home(m Machine) string {
	return filepath.Join(m.dir("XDG_CONFIG_HOME", ".config"), string(f))
}

func (f openCodeFork) dir(m Machine, scope Scope) string {
	name := string(f)
	switch scope {
	case Project:
		return m.inProject("." + name)
	case Managed:
		return m.system(systemDirs{"/etc/" + name, applicationSupport + name, name})
	}
	return f.home(m)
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
	dir := f.dir(m, scope)
	path := f.pluginPath(m, scope)
	entries := []Entry{plugin(path, string(f), "opencode.js"), standIn(dir)}
	if scope == Managed {
		entries = append(entries, openCodeListing(filepath.Join(dir, string(f)+".json"), path))
	}
	return entries
}

// openCodeListing names the plugin in the managed settings, since only OpenCode 2 searches that directory for plugins.
func openCodeListing(file, plugin string) Entry {
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(plugin), "/")}).String()
	ours := func(v payload.Value) bool { return v.Text() == address }
	return Entry{
		Path: file, Purpose: Consent,
		Add: func(content []byte, _ Setup) ([]byte, error) {
			return editJSON(content, func(doc *settings.JSON) error { return doc.Put([]string{"plugin"}, address, ours) })
		},
		Remove: removeJSON([]string{"plugin", settings.Each}, ours),
		Check: func(content []byte) ([]string, error) {
			if !hasText(settings.ReadJSON(content).Get("plugin"), address) {
				return nil, errors.New("it does not list the plugin")
			}
			return nil, nil
		},
	}
}

func (f openCodeFork) routedShell(m Machine, tool string) (program, file string) {
	if tool != "bash" && tool != "shell" {
		return "", ""
	}
	var plugins []string
	for _, scope := range Scopes {
		plugins = append(plugins, f.pluginPath(m, scope))
	}
	return agreedShell(func(content []byte) string { return launch.ReadPlugin(content).Shell }, plugins...)
}

// shells follows the plugin's stand-in, then the setting, then $SHELL. Neither fish nor nu is given commands.
func (f openCodeFork) shells(call model.ShellCall) []model.Shell {
	m := Here(call.Dir)
	m.Getenv = call.Getenv
	if standIn, _ := f.routedShell(m, call.Tool); standIn != "" {
		return anyShell(call, "bash")
	}
	program := call.Getenv("SHELL")
	for _, path := range f.settingsFiles(m) {
		file, _ := settings.Load(path)
		if chosen := settings.ReadJSON(file.Content).Get("shell").Text(); chosen != "" {
			program = chosen
		}
	}
	switch {
	case shellDialect(program) != "":
		return anyShell(call, program)
	case call.OS == "windows":
		return anyShell(call, "powershell.exe")
	case call.OS == "darwin":
		return anyShell(call, "/bin/zsh")
	}
	return anyShell(call, "bash")
}
