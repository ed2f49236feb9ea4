package secrets

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/text/termtext"
)

// CommandLine shows a process on one line of at most width characters, masked and safe for a terminal.
// When room is short, the program's directory goes first.
func (m *Masker) CommandLine(name string, argv []string, width int) string {
	if len(argv) == 0 {
		return termtext.Brief("["+name+"]", width)
	}
	argv = slices.Clone(argv[:min(len(argv), width)])
	for i, arg := range argv {
		argv[i] = termtext.Cut(arg, width+1024) // more than is shown, since half of a secret is not recognised
	}
	argv = m.Argv(argv)
	line := strings.Join(argv, " ")
	if program := argv[0]; len(line) > width && (!strings.Contains(program, " ") || strings.HasSuffix(program, ".exe")) {
		line = line[strings.LastIndexAny(program, `/\`)+1:]
	}
	return termtext.Brief(line, width)
}
