package watcher

import (
	"os"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func isContained(t *testing.T) bool {
	if os.Getenv("GUARDCTL_TEST_PROGRAMS") == "" {
		testenv.Unavailable(t, "it ends processes, so it runs only under .ci/wine.sh")
	}
	return true
}

func ownSession() *syscall.SysProcAttr { return nil }
func playPart(string, int)             {}
