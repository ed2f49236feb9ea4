package installer

import (
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
)

// ClaudePlugin is the scope of the hook in guardctl's plugin for Claude Code, which Claude Code installs and removes.
const ClaudePlugin adapter.Scope = "plugin"

const (
	marketplaceName = "guardctl"
	claudePluginID  = "guardctl@" + marketplaceName
)

// A claudePlugin reads Claude Code's records of the plugin.
type claudePlugin struct {
	adapter *adapter.Adapter
	machine adapter.Machine
}

func claudePluginOf(a *adapter.Adapter, m adapter.Machine) (claudePlugin, bool) {
	return claudePlugin{a, m}, a.Name == "claude-code" && filepath.IsAbs(a.Home(m))
}

func (p claudePlugin) record(name string) string {
	return filepath.Join(p.adapter.Home(p.machine), "plugins", name)
}

func readJSON(path string) payload.Value {
	file, _ := settings.Load(path)
	return settings.ReadJSON(file.Content)
}

const (
	installedRecord    = "installed_plugins.json"
	marketplacesRecord = "known_marketplaces.json"
)

func installPath(installed payload.Value) string {
	for installation := range installed.Get("plugins").Get(claudePluginID).Items() {
		return installation.Get("installPath").Text()
	}
	return ""
}

// root is where the plugin is loaded from, if it is installed. A marketplace that is a directory is read in place.
func (p claudePlugin) root() string {
	cached := installPath(readJSON(p.record(installedRecord)))
	source := readJSON(p.record(marketplacesRecord)).Get(marketplaceName).Get("source")
	if cached != "" && source.Get("source").Text() == "directory" {
		return source.Get("path").Text()
	}
	return cached
}

// settingsFiles may enable the plugin or disable it. The later overrides the earlier.
func (p claudePlugin) settingsFiles() []string {
	path := func(scope adapter.Scope) string { return p.adapter.Entries(p.machine, scope)[0].Path }
	project := path(adapter.Project)
	return []string{path(adapter.User), project, filepath.Join(filepath.Dir(project), "settings.local.json")}
}

func enabling(document payload.Value) payload.Value {
	return document.Get("enabledPlugins").Get(claudePluginID)
}

func (p claudePlugin) isEnabled() bool {
	for _, path := range slices.Backward(p.settingsFiles()) {
		if setting := enabling(readJSON(path)); setting != nil {
			return setting.IsTrue()
		}
	}
	return false
}

// entries are the hooks of the plugin in root, whose file is laid out as the settings are.
func (p claudePlugin) entries(root string) []adapter.Entry {
	var entries []adapter.Entry
	for _, entry := range p.adapter.Entries(p.machine, adapter.User) {
		if entry.Purpose == adapter.Hook || entry.Purpose == adapter.EventHook {
			entry.Path = filepath.Join(root, "hooks", "hooks.json")
			entries = append(entries, entry)
		}
	}
	return entries
}

// inspectClaudePlugin passes over a plugin that is not enabled here, as it would over settings without the hook.
func inspectClaudePlugin(a *adapter.Adapter, m adapter.Machine) (Hook, bool) {
	plugin, ok := claudePluginOf(a, m)
	if !ok || !plugin.isEnabled() {
		return Hook{}, false
	}
	root := plugin.root()
	if root == "" {
		return Hook{}, false
	}
	entry := plugin.entries(root)[0]
	hook := Hook{Scope: ClaudePlugin, Path: entry.Path, Enabled: true, Trusted: true}
	argv, err := check(entry)
	if err != nil {
		hook.Problems = []Problem{{err.Error(), "unpack the plugin in " + root + " again"}}
		return hook, true
	}
	hook.Installed = true
	hook.Watches = launch.Watches(argv)
	hook.Program = filepath.Join(root, "bin", "guardhook")
	if m.OS == "windows" {
		hook.Program += ".exe"
	}
	hook.Argv = launch.Front{Program: hook.Program}.Argv(a.Name)
	hook.noteSwitches(switches(a, m))
	return hook, true
}

// claudePluginFiles is GuardFiles for the plugin. Its programs are covered as any that a hook runs.
func claudePluginFiles(a *adapter.Adapter, m adapter.Machine) []model.GuardFile {
	plugin, ok := claudePluginOf(a, m)
	if !ok {
		return nil
	}
	roots := []string{m.Getenv("CLAUDE_PLUGIN_ROOT")} // the only trace of --plugin-dir
	var files []model.GuardFile
	if plugin.isEnabled() {
		roots = append(roots, plugin.root())
		files = plugin.records()
	}
	for _, root := range slices.Compact(roots) {
		for _, entry := range plugin.entries(root) {
			files = append(files, guardFilesOf(entry)...)
		}
	}
	return files
}

// records are Claude Code's own files that keep the plugin loaded.
func (p claudePlugin) records() []model.GuardFile {
	isInstalled := func(content []byte) bool { return installPath(settings.ReadJSON(content)) != "" }
	isKnown := func(content []byte) bool { return settings.ReadJSON(content).Get(marketplaceName) != nil }
	enables := func(content []byte) bool { return enabling(settings.ReadJSON(content)).IsTrue() }
	disables := func(content []byte) bool { return string(enabling(settings.ReadJSON(content))) == "false" }
	files := []model.GuardFile{{Path: p.record(installedRecord), Holds: isInstalled}, {Path: p.record(marketplacesRecord), Holds: isKnown}}
	for _, path := range p.settingsFiles() {
		files = append(files, model.GuardFile{Path: path, Holds: enables, SwitchesOff: disables})
	}
	return files
}
