//go:build unix

package decisionlog

import (
	"io/fs"
	"os"
)

// keepPrivate takes back access that others were given. Some file systems have no modes, so it may fail.
func keepPrivate(f *os.File, info fs.FileInfo) {
	if info.Mode().Perm()&0o077 != 0 {
		_ = f.Chmod(0o600)
	}
}
