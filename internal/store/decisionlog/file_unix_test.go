//go:build unix

package decisionlog

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestOnlyTheOwnerCanRead(t *testing.T) {
	l := Log{filepath.Join(t.TempDir(), "state")}
	testenv.Must(t, l.Append(event("a")))
	testenv.Must(t, os.Chmod(generation(l.Dir, 0), 0o644))
	testenv.Must(t, l.Append(event("b")))
	for _, path := range []string{l.Dir, generation(l.Dir, 0)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestAPipeOrLinkInPlaceOfTheLogIsRefused(t *testing.T) {
	victim := filepath.Join(t.TempDir(), "victim")
	testenv.Must(t, os.WriteFile(victim, nil, 0o600))
	pipe, link := Log{t.TempDir()}, Log{t.TempDir()}
	testenv.Must(t, syscall.Mkfifo(generation(pipe.Dir, 0), 0o600))
	testenv.Must(t, os.Symlink(victim, generation(link.Dir, 0)))
	for _, l := range []Log{pipe, link} {
		if err := l.Append(event("a")); err == nil {
			t.Errorf("wrote to %s", l.Dir)
		}
	}
}
