//go:build !linux

package isolation_test

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

func TestRefusedWithoutLinux(t *testing.T) {
	guardctl := testenv.Build(t, t.TempDir(), "cmd/guardctl")
	cmd := isolation.Boundary{Guardctl: guardctl, Mechanism: isolation.Auto}.Command(t.Context(), guardctl, "--version")
	out, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != isolation.StatusCannotStart || !strings.Contains(string(out), "needs Linux") {
		t.Errorf("status %d, output %q; want a refusal", status, out)
	}
}
