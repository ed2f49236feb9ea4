package main

import (
	"encoding/json"
	"strings"

	"github.com/guardctl/guardctl/hooks"
)

// pluginManifests make a directory both Claude Code's plugin and a marketplace that offers it.
func (r *release) pluginManifests() ([]file, error) {
	authors := object{"name": "The guardctl authors"}
	plugin := jsonFile("plugin.json", object{
		"name": "guardctl", "version": r.version.semver, "description": summary, "author": authors, "license": "Apache-2.0",
	})
	marketplace := jsonFile("marketplace.json", object{
		"name": "guardctl", "description": summary, "owner": authors,
		"plugins": []object{{"name": "guardctl", "source": "./", "description": summary}},
	})
	return within("claude-plugin", plugin, marketplace), nil
}

// pluginHooks has the events and options of `install claude-code`. The program is always there, so each is a bare call.
func pluginHooks(t target) (file, error) {
	inline, err := hooks.Installer{Scope: hooks.User, Hook: "guardhook", Watch: true}.Inline("claude-code")
	if err != nil {
		return file{}, err
	}
	var settings struct {
		Hooks map[string][]map[string][]object
	}
	if err := json.Unmarshal(inline, &settings); err != nil {
		return file{}, err
	}
	for _, groups := range settings.Hooks {
		handler := groups[0]["hooks"][0]
		args := []string{"claude-code"}
		for _, option := range []string{"--start", "--notes", "--watch"} {
			if strings.Contains(handler["command"].(string), " "+option) {
				args = append(args, option)
			}
		}
		handler["command"] = `exec "${CLAUDE_PLUGIN_ROOT}/bin/guardhook" ` + strings.Join(args, " ")
		if t.system == "windows" { // where the shell may be bash or PowerShell; with "args" there is none
			handler["command"] = "${CLAUDE_PLUGIN_ROOT}/bin/guardhook.exe"
			handler["args"] = args
		}
	}
	return jsonFile("hooks.json", object{"hooks": settings.Hooks}), nil
}
