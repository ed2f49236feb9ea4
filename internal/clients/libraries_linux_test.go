package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// Each library has its tests in its own language.
func TestLibraries(t *testing.T) {
	for interpreter, args := range map[string][]string{
		"python3": {"-B", "-W", "error::ResourceWarning", "testdata/test_library.py"},
		"node":    {"testdata/library.test.mjs"},
	} {
		t.Run(interpreter, func(t *testing.T) {
			testenv.Need(t, "bash")
			cmd := exec.Command(testenv.Need(t, interpreter), args...)
			withGuardctl(t, func(string) {
				library, err := filepath.Abs("python")
				testenv.Must(t, err)
				cmd.Env = append(os.Environ(), "PYTHONPATH="+library)
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		})
	}
}
