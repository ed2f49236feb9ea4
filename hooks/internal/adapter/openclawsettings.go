package adapter

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"regexp"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
)

const openClawManifest = `{
  "id": "guardctl",
  "description": "Written by guardctl install. Keeps commands from ending OpenClaw.",
  "activation": { "onStartup": true, "onCapabilities": ["hook"] },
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
		openClawManifestIn(dir),
		{Path: openClawConfig(m), Purpose: Consent, Add: enableInOpenClaw, Remove: forgetInOpenClaw, Check: checkOpenClawConfig},
	}
}

func openClawManifestIn(dir string) Entry {
	ours := func(content []byte) bool { return bytes.Contains(content, []byte("Written by guardctl install")) }
	entry := ownFile(filepath.Join(dir, "openclaw.plugin.json"), Consent, ours, func(Setup) []byte { return []byte(openClawManifest) })
	entry.Check = func(content []byte) ([]string, error) {
		if !bytes.Equal(settings.ReadJSON(content), settings.ReadJSON([]byte(openClawManifest))) {
			return nil, errors.New("the plugin's manifest is missing or has been edited")
		}
		return nil, nil
	}
	return entry
}

func isOpenClawID(v payload.Value) bool { return v.Text() == "guardctl" }

// allowsOnlyOthers reports whether the settings have a list of allowed plugins that lacks this one. An empty list allows all.
func allowsOnlyOthers(config payload.Value) bool {
	allowed := lookup(config, "plugins", "allow")
	for range elements(allowed) {
		return !hasText(allowed, "guardctl")
	}
	return false
}

// enableInOpenClaw leaves a file in JSON5 to OpenClaw's own command, which the check then names.
func enableInOpenClaw(content []byte, _ Setup) ([]byte, error) {
	if settings.ReadJSON(content) == nil {
		return content, nil
	}
	return editJSON(content, func(doc *settings.JSON) error {
		if allowsOnlyOthers(doc.Data()) {
			if err := doc.Put([]string{"plugins", "allow"}, "guardctl", isOpenClawID); err != nil {
				return err
			}
		}
		return doc.Set([]string{"plugins", "entries", "guardctl", "enabled"}, true)
	})
}

func forgetInOpenClaw(content []byte) ([]byte, error) {
	if settings.ReadJSON(content) == nil {
		return content, nil
	}
	return editJSON(content, func(doc *settings.JSON) error {
		// Emptying the list would allow every plugin.
		if string(lookup(doc.Data(), "plugins", "allow")) != `["guardctl"]` {
			doc.Remove([]string{"plugins", "allow", settings.Each}, isOpenClawID)
		}
		doc.Remove([]string{"plugins", "entries", "guardctl"}, func(payload.Value) bool { return true })
		return nil
	})
}

func checkOpenClawConfig(content []byte) ([]string, error) {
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

func openClawSwitches(m Machine) []Switch {
	isDenied := func(content []byte) bool {
		return hasText(lookup(settings.ReadJSON(content), "plugins", "deny"), "guardctl")
	}
	return []Switch{
		flag(openClawConfig(m), "false", "plugins", "enabled"),
		{Path: openClawConfig(m), Name: `"guardctl" in "deny"`, IsOn: isDenied},
	}
}
