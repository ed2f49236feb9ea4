package adapter

import (
	"path/filepath"
	"slices"
	"strings"
)

// daemonNotice says what becomes of a runtime's shared daemon under `guardctl run`.
const daemonNotice = "One that is already up is outside the firewall, and one that starts now keeps it, so that sudo fails in later sessions too"

// fromProgram returns a command line from where it names a program, by its path or as a package, or else nil.
func fromProgram(argv []string, names ...string) []string {
	for i, arg := range argv {
		name, _, _ := strings.Cut(filepath.Base(arg), "@")
		if slices.Contains(names, strings.TrimSuffix(name, ".js")) {
			return argv[i:]
		}
	}
	return nil
}

func hasWord(argv []string, words ...string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool { return slices.Contains(words, arg) })
}
