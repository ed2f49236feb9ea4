package launch

import (
	"strings"

	"github.com/guardctl/guardctl/internal/text/shellword"
)

// ProgramIn returns the program that a working line calls first.
func ProgramIn(line string) string {
	if rest, ok := strings.CutPrefix(line, powerShellStart); ok {
		program, _ := shellword.CutPowerShell(rest)
		return program
	}
	rest := strings.TrimPrefix(strings.TrimSpace(posixPart(line)), posixStart)
	program, _ := shellword.Cut(strings.TrimPrefix(rest, "exec "))
	return program
}
