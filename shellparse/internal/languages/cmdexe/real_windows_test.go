package cmdexe_test

import (
	"os/exec"
	"testing"
)

func TestExamplesInRealCmd(t *testing.T) {
	scripts, outputs := examples(t)
	for i, script := range scripts {
		cmd := exec.CommandContext(t.Context(), "cmd", "/c", "example.bat")
		cmd.Dir = writeBatch(t, script)
		if got, _ := cmd.Output(); trimLines(string(got)) != outputs[i] {
			t.Errorf("%s\ngot\n%s\nwant\n%s", script, got, outputs[i])
		}
	}
}
