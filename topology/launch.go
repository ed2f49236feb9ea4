package topology

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// IsWholeRuntime reports whether the process that starts a program file with argv will be a known runtime itself,
// and no launcher of one. In doubt it is false.
func IsWholeRuntime(file string, argv []string, profiles []model.Profile) bool {
	// A version manager's shim has the runtime's name, and is a link to the manager.
	file, err := filepath.EvalSymlinks(file)
	if err != nil {
		return false
	}
	form := formOf(file)
	future := &Process{record: record{Argv: []string{file}, Name: filepath.Base(file)}, loaded: allParts}
	for _, profile := range profiles {
		if runs(future, profile) {
			usesDaemon := profile.FirewallNotice != nil && profile.FirewallNotice(argv) != ""
			return form != "" && form == profile.Whole && !usesDaemon
		}
	}
	return false
}

// formOf is empty for a shell script, which may do anything first.
func formOf(path string) model.ProgramForm {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	const longestFirstLine = 256
	head, _ := io.ReadAll(io.LimitReader(file, longestFirstLine))
	line, _, _ := strings.Cut(string(head), "\n")
	if strings.HasPrefix(line, "\x7fELF") {
		return model.NativeProgram
	}
	interpreter, isScript := strings.CutPrefix(line, "#!")
	for word := range strings.FieldsSeq(interpreter) {
		name := filepath.Base(word)
		if isScript && (name == "node" || name == "bun" || strings.HasPrefix(name, "python")) {
			return model.ScriptProgram
		}
	}
	return ""
}
