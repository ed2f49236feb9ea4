//go:build unix

package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// LeaveBorrowedHome gives root its own environment, where sudo has kept a user's.
// Root would otherwise write its log in that user's home, and take their hooks for its own.
func LeaveBorrowedHome() {
	if os.Geteuid() != 0 {
		return
	}
	for _, name := range []string{"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"} {
		if ownerOf(os.Getenv(name)) != 0 {
			os.Unsetenv(name)
		}
	}
	if ownerOf(os.Getenv("HOME")) == 0 {
		return
	}
	root := account{name: "root", home: "/"}
	known := accounts()
	if at := slices.IndexFunc(known, func(a account) bool { return a.uid == 0 }); at >= 0 {
		root = known[at]
	}
	env := root.environment()
	os.Clearenv()
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		os.Setenv(name, value)
	}
}

// ownerOf returns who owns a path, or else the nearest directory above it that is there.
func ownerOf(path string) int {
	for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil {
			return int(info.Sys().(*syscall.Stat_t).Uid)
		}
	}
	return 0
}

// unsafeForRoot says why root must not run what these files hold, if this is root.
// What lies beside the guardctl that root has chosen to run is as trusted as that.
func unsafeForRoot(paths ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	self, _ := os.Executable()
	for _, path := range paths {
		if !filepath.IsAbs(path) { // root's own PATH finds it
			continue
		}
		for _, file := range withHandOver(path) {
			if weakness := firstWeakness(file, othersControl); weakness != "" && !isBeside(file, self) {
				return errors.New(weakness)
			}
		}
	}
	return nil
}

func isBeside(file, self string) bool {
	return filepath.Dir(file) == filepath.Dir(self) && ownerOf(file) == ownerOf(self)
}

// othersControl is narrower than weaknessOf: what a user has put in an open directory belongs to that user.
// In a user namespace the machine's own directories belong to nobody, so the owner of the root counts as root.
func othersControl(_ string, info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	top, err := os.Stat("/")
	switch mode := info.Mode(); {
	case stat.Uid != 0 && (err != nil || stat.Uid != top.Sys().(*syscall.Stat_t).Uid):
		return fmt.Sprintf("belongs to user %d", stat.Uid)
	case mode.IsRegular() && (mode&0o002 != 0 || mode&0o020 != 0 && stat.Gid != 0):
		return "is writable by other users"
	}
	return ""
}
