package launch

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/clients"
)

//go:embed plugins/*.py plugins/*.js plugins/*.ts
var sources embed.FS

// A Plugin names a source file under plugins/, for a runtime that loads code instead of running a command.
type Plugin string

// PluginSettings are what installation writes into a plugin.
type PluginSettings struct {
	Argv      []string `json:"argv"`
	KillWords string   `json:"killWords"`
	Missing   string   `json:"missing"`
	Shell     string   `json:"shell"`

	// Server is the guardctl that is kept running. Argv answers when that cannot. Earlier releases wrote none.
	Server string `json:"server"`

	// ID tells this copy from any other, when it announces that it has loaded. Earlier releases wrote none.
	ID string `json:"id"`

	// Runtime is for a source that several runtimes load.
	Runtime string `json:"runtime"`
}

const (
	settingsStart = "INSTALLED = "
	stampStart    = " Written by `guardctl install`; an edited copy counts as removed. Checksum "
)

// Source returns the plugin as one file. If shell is not empty, the plugin makes it the runtime's shell.
func (p Plugin) Source(runtime string, front Front, shell string) []byte {
	source := read(string(p))
	source = inline(source, `from "./ask.js"`, read("ask.js"))
	source = inline(source, `/node/server.js"`, clients.NodeServer)
	source = inline(source, "from ask import ", read("ask.py"))
	source = inline(source, "from guardctl._server import ", clients.PythonServer)
	_, placeholder, _ := strings.Cut(lineWith(source, settingsStart), settingsStart)
	placeholder = strings.TrimSuffix(placeholder, ";")
	values := PluginSettings{Argv: front.Argv(runtime), KillWords: front.alternatives(), Missing: missing, Shell: shell, Runtime: runtime}
	values.Server = front.guardctl()
	sum := sha256.Sum256(append(settings.Marshal(values), source...))
	values.ID = hex.EncodeToString(sum[:8])
	source = strings.Replace(source, settingsStart+placeholder, settingsStart+string(settings.Marshal(values)), 1)
	if strings.HasSuffix(string(p), ".py") {
		return stamp("#", source)
	}
	return stamp("//", source)
}

// inline puts a module in the place of the line that imports it, if there is one.
func inline(source, importPart, module string) string {
	importLine := lineWith(source, importPart)
	if importLine == "" {
		return source
	}
	before, after, _ := strings.Cut(source, importLine)
	var joined strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(module, "\r\n", "\n")) {
		isRepeated := strings.HasPrefix(line, "import ") && strings.Contains(before, line) // an error in JavaScript
		if !isRepeated {
			joined.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return before + joined.String() + after
}

// guardctl is the program, or else the guardctl beside it.
func (f Front) guardctl() string {
	if programName(f.Program) != "guardhook" {
		return f.Program
	}
	dir, name := filepath.Split(f.Program)
	return dir + "guardctl" + filepath.Ext(name)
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

// ReadPlugin returns an installed plugin's settings, or none if it has been edited.
func ReadPlugin(content []byte) (values PluginSettings) {
	source := strings.ReplaceAll(string(content), "\r\n", "\n")
	comment, _, _ := strings.Cut(source, " ")
	if _, body, _ := strings.Cut(source, "\n"); string(stamp(comment, body)) == source {
		_, text, _ := strings.Cut(body, settingsStart)
		_ = json.NewDecoder(strings.NewReader(text)).Decode(&values)
	}
	return values
}

func stamp(comment, body string) []byte {
	sum := sha256.Sum256([]byte(body))
	return fmt.Appendf(nil, "%s%s%x\n%s", comment, stampStart, sum[:8], body)
}

// IsPlugin reports whether guardctl wrote a file, whatever has become of it since.
func IsPlugin(content []byte) bool { return strings.Contains(string(content), stampStart) }
