package adapter

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var openCode = Adapter{
	Profile: model.Profile{
		Name:        "opencode",
		Programs:    []string{"opencode", ".opencode"},
		PIDVars:     []string{"OPENCODE_PID"},
		HookTimeout: installedTimeout,
	},
	Title:  "OpenCode",
	Tested: []string{"1.19.5"},
	Tools: []tool.Tool{
		{Name: "bash", Kind: tool.Shell, OnWindows: model.PowerShell},
		{Name: "task", Kind: tool.Inert}, // its "command" is a label
		{Name: "write", Kind: tool.Edit},
		{Name: "edit", Kind: tool.Edit},
		{Name: "multiedit", Kind: tool.Edit},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Sample:  `{"input":{"tool":"bash"},"output":{"args":{"command":%[1]s}},"cwd":%[2]s}`,
	Home:    openCodeHome,
	Entries: openCodeEntries,
	Shell:   openCodeShell,
}

func openCodeHome(m Machine) string {
	return filepath.Join(m.dir("XDG_CONFIG_HOME", ".config"), "opencode")
}

func openCodeEntries(m Machine, scope Scope) []Entry {
	dir := openCodeHome(m)
	switch scope {
	case Project:
		dir = m.inProject(".opencode")
	case Managed:
		dir = m.system(systemDirs{"/etc/opencode", applicationSupport + "opencode", "opencode"})
	}
	path := filepath.Join(dir, "plugins", "guardctl.js")
	entries := []Entry{plugin(path, "opencode", "opencode.js"), standIn(dir)}
	if scope == Managed {
		entries = append(entries, openCodeListing(filepath.Join(dir, "opencode.json"), path))
	}
	return entries
}

// openCodeListing names the plugin in the managed settings, whose directory is not searched for plugins.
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

func openCodeShell(m Machine, tool string) (program, file string) {
	if tool != "bash" {
		return "", ""
	}
	var plugins []string
	for _, scope := range Scopes {
		plugins = append(plugins, openCodeEntries(m, scope)[0].Path)
	}
	return agreedShell(func(content []byte) string { return launch.ReadPlugin(content).Shell }, plugins...)
}
