package decisionlog

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestFullAndReadOnlyDisk(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	l := Log{t.TempDir()}
	testenv.Must(t, syscall.Mount("tmpfs", l.Dir, "tmpfs", 0, "size=64k"))
	t.Cleanup(func() { testenv.Must(t, syscall.Unmount(l.Dir, 0)) })
	testenv.Must(t, l.Append(event("before")))

	ballast := filepath.Join(l.Dir, "ballast")
	_ = os.WriteFile(ballast, make([]byte, 64<<10), 0o600)
	if err := l.Append(event(filler)); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("on a full disk: %v", err)
	}
	testenv.Must(t, os.Remove(ballast))
	testenv.Must(t, l.Append(event("after")))

	testenv.Must(t, syscall.Mount("", l.Dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	if err := l.Append(event("refused")); !errors.Is(err, syscall.EROFS) {
		t.Errorf("on a read-only disk: %v", err)
	}
	if got, _ := messages(t, l, Query{}); !slices.Equal(got, []string{"before", "after"}) {
		t.Errorf("got %.20q", got)
	}
}
