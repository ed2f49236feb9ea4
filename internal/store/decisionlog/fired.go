package decisionlog

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// MarkFired notes that a runtime's hook has just run, as the time of an empty file.
// It usually costs one system call, and a failure is not worth a warning on every command.
func (l Log) MarkFired(runtime string) {
	path, ok := l.firedPath(runtime)
	if !ok {
		return
	}
	now := time.Now()
	if !regularfile.Missing(os.Chtimes(path, now, now)) || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	if f, _, err := regularfile.Open(path, os.O_WRONLY|os.O_CREATE|regularfile.NoFollow); err == nil {
		f.Close()
	}
}

// LastFired returns when a runtime's hook last ran, or the zero time.
func (l Log) LastFired(runtime string) time.Time {
	if path, ok := l.firedPath(runtime); ok {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

func (l Log) firedPath(runtime string) (string, bool) {
	dir, err := l.dir()
	plainName := runtime != "" && strings.Trim(runtime, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	return filepath.Join(dir, "fired", runtime), err == nil && plainName
}
