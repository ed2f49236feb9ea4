package windows

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

// The rows are model-labelled from the programs' help. Each reads the same input.
func TestOutput(t *testing.T) {
	const input = "b+\r\nCb\r\na.b\r\n"
	programs := map[string]engine.Program{"findstr": findstr, "find": find, "sort": sortLines, "more": more, "wmic": wmic, "ps": msysPS}
	for command, want := range map[string]string{
		`findstr /e b`:            `0 "Cb\na.b\n"`,
		`findstr /i /n c`:         `0 "2:Cb\n"`,
		`findstr /v /c:.`:         `0 "b+\nCb\n"`,
		`findstr \<b+`:            `0 "b+\n"`,
		`findstr x`:               `1 ""`,
		`find /i c`:               `0 "Cb\n"`,
		`find /v /c `:             `0 "3\n"`,
		`sort /r`:                 `0 "Cb\nb+\na.b\n"`,
		`more +2`:                 `0 "a.b\n"`,
		`find /n a`:               `? "…"`,
		`wmic process list brief`: `? "…"`,
		`ps -s`:                   `? "…"`,
	} {
		argv := strings.Split(command, " ")
		result, _ := toolcheck.Evaluate(t, toolcheck.Recorded(t, topology.Windows), t.TempDir(), func(c engine.Context) engine.Result {
			return c.WithStdin(input).Builtin(programs[argv[0]], argv)
		})
		if got := toolcheck.Describe(result); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
