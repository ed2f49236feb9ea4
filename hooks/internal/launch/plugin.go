package launch

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/shellword"
)

//go:embed plugins/*.py plugins/ask.js plugins/opencode.js plugins/pi.ts
var sources embed.FS

// A Plugin names a source file under plugins/, for a runtime that loads code instead of running a command.
type Plugin string

// pluginSettings is what installation writes into a plugin.
type pluginSettings struct {
	Argv      []string `json:"argv"`
	KillWords string   `json:"killWords"`
	Missing   string   `json:"missing"`
	Shell     string   `json:"shell"`
}

const (
	settingsStart = "INSTALLED = "
	stampStart    = " Written by `guardctl install`; an edited copy counts as removed. Checksum "
)

// Source returns the plugin as one file. If shell is not empty, the plugin makes it the runtime's shell.
func (p Plugin) Source(runtime string, front Front, shell string) []byte {
	source := read(string(p))
	if line := lineWith(source, `from "./ask.js"`); line != "" {
		source = strings.Replace(source, line, strings.ReplaceAll(read("ask.js"), "\nexport ", "\n"), 1)
	}
	_, placeholder, _ := strings.Cut(lineWith(source, settingsStart), settingsStart)
	placeholder = strings.TrimSuffix(placeholder, ";")
	values := pluginSettings{front.Argv(runtime), front.alternatives(), missing, shell}
	source = strings.Replace(source, settingsStart+placeholder, settingsStart+string(settings.Marshal(values)), 1)
	if strings.HasSuffix(string(p), ".py") {
		return stamp("#", source)
	}
	return stamp("//", source)
}

func read(name string) string {
	source, _ := sources.ReadFile("plugins/" + name)
	return strings.ReplaceAll(string(source), "\r\n", "\n")
}

func lineWith(text, part string) string {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Contains(line, part) {
			return line
		}
	}
	return ""
}

// PluginArgv returns the arguments that an installed plugin runs, or nil if it has been edited.
func PluginArgv(content []byte) []string {
	_, body, _ := strings.Cut(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	comment, _, _ := strings.Cut(string(content), " ")
	if string(stamp(comment, body)) != strings.ReplaceAll(string(content), "\r\n", "\n") {
		return nil
	}
	_, text, _ := strings.Cut(body, settingsStart)
	var values pluginSettings
	_ = json.NewDecoder(strings.NewReader(text)).Decode(&values)
	return values.Argv
}

func stamp(comment, body string) []byte {
	sum := sha256.Sum256([]byte(body))
	return fmt.Appendf(nil, "%s%s%x\n%s", comment, stampStart, sum[:8], body)
}

// IsStamped reports whether guardctl wrote a file, whatever has become of it since.
func IsStamped(content []byte) bool { return strings.Contains(string(content), stampStart) }

// Shell returns a stand-in for bash that runs each command inside the runtime's isolation boundary.
func Shell(guardctl, bash string) []byte {
	guardctl, bash = shellword.Quote(guardctl), shellword.Quote(bash)
	script := fmt.Sprintf("[ -x %s ] && exec %[1]s exec -- %s \"$@\"\nexec %[2]s \"$@\"\n", guardctl, bash)
	return append([]byte("#!/bin/sh\n"), stamp("#", script)...)
}
