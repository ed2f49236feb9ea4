package shellparse

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

func TestSyntaxAgreesWithBash(t *testing.T) { compareWithBash(t, "testdata/syntax.txt", true) }

func TestSyntaxKnownToDiffer(t *testing.T) { compareWithBash(t, "testdata/syntax-differs.txt", false) }

// compareWithBash reads each line of a file as a script, with \n for its line ends.
func compareWithBash(t *testing.T, file string, agrees bool) {
	bash := testenv.Need(t, "bash")
	scripts, err := os.ReadFile(file)
	testenv.Must(t, err)
	dir := t.TempDir()
	for line := range strings.Lines(string(scripts)) {
		script := strings.ReplaceAll(line, `\n`, "\n")
		complaint, err := exec.Command(bash, "-O", "extglob", "-n", "-c", script).CombinedOutput()
		// An error inside [[ ]] leaves the status at zero.
		accepted := err == nil && (len(complaint) == 0 || strings.Contains(string(complaint), "warning:"))
		if parsed := !analyzeIn(t, dir, script).failed(model.FailSyntax); (parsed == accepted) != agrees {
			t.Errorf("%q: parsed is %t, and bash says %t", line, parsed, accepted)
		}
	}
}

func TestKillAfterManyRepairs(t *testing.T) {
	dir := t.TempDir()
	script := strings.Repeat("echo ${{ matrix.os }}\n", 200) + "kill 100\n"
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "ci.sh"), []byte(script), 0o600))
	if !analyzeIn(t, dir, "bash ci.sh").threatens() {
		t.Error("the kill was lost")
	}
}

func TestCRAfterKeywordIsSyntaxError(t *testing.T) {
	dir := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "stop.sh"), []byte("if true; then\r\n  kill 100;\r\nfi\r\n"), 0o600))
	if analyzeIn(t, dir, "bash stop.sh").threatens() {
		t.Error("bash runs none of this script")
	}
}
