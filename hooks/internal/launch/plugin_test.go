//go:build unix

package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestPluginsPassOnNotesAndIgnoreFailures(t *testing.T) {
	const note = `echo '{"hookSpecificOutput":{"additionalContext":"a note"}}'`
	for _, p := range []struct{ runtime, source, file, interpreter, locate, driver string }{
		{"code-puppy", "register_callbacks.py", "plugin.py", "python3", "-cimport sys; print(sys.executable)", "note_code_puppy.py"},
		{"opencode", "opencode.js", "plugin.mjs", "node", "--eval=console.log(process.execPath)", "note_opencode.mjs"},
	} {
		t.Run(p.runtime, func(t *testing.T) {
			t.Parallel()
			interpreter, err := exec.Command(testenv.Need(t, p.interpreter), p.locate).Output()
			testenv.Must(t, err)
			for _, c := range []struct {
				answer, want string
				hasMoved     bool // and is found on PATH
			}{
				{note, "done a note", false},
				{note, "done a note", true},
				{"echo no >&2; exit 2", "done", false},
				{"echo '[not JSON'", "done", false},
				{"echo null", "done", false},
			} {
				dir := t.TempDir()
				front := Front{Program: filepath.Join(dir, "guardctl"), Watch: true}
				testenv.Must(t, os.WriteFile(front.Program, []byte("#!/bin/sh\n[ $1 = serve ] && exit 2\necho \"$*\" >>\"$0.calls\"\n"+c.answer), 0o755))
				if c.hasMoved {
					front.Program = "/no/such/guardhook"
				}
				plugin := filepath.Join(dir, p.file)
				testenv.Must(t, os.WriteFile(plugin, Plugin(p.source).Source(p.runtime, front, ""), 0o600))

				cmd := exec.Command(strings.TrimSpace(string(interpreter)), filepath.Join("testdata", p.driver), plugin)
				cmd.Env = []string{"PATH=" + dir, "PYTHONDONTWRITEBYTECODE=1"}
				out, err := cmd.CombinedOutput()
				if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != c.want {
					t.Errorf("%+v: the result is %q, %v", c, out, err)
				}
				calls, _ := os.ReadFile(filepath.Join(dir, "guardctl.calls"))
				if !strings.Contains(string(calls), "hook "+p.runtime+" --watch --start\n") {
					t.Errorf("%+v: the guard was called with:\n%s", c, calls)
				}
			}
		})
	}
}
