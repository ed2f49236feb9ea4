// Package lasting finds a path to guardctl that a hook can still call next month, and makes one where there is none.
package lasting

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// Path returns the best name for the program at self, and whether that will last.
// A link that outlives an upgrade, such as Homebrew's or pipx's, is better than the file behind it.
func Path(self string) (path string, lasts bool) {
	if resolved, err := filepath.EvalSymlinks(self); err == nil && isInCache(resolved) {
		return resolved, false
	}
	onPath, _ := exec.LookPath("guardctl")
	for _, name := range []string{onPath, homebrewLink(self), self} {
		if filepath.IsAbs(name) && regularfile.Same(name, self) && !isReplacedWhole(name) {
			return name, true
		}
	}
	return self, false
}

// isInCache knows the caches of npx, pnpm dlx, bunx, uvx, pipx run and go run, and any that is marked as one.
func isInCache(program string) bool {
	for dir := filepath.Dir(program); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		isMarked := has(dir, "CACHEDIR.TAG") && !has(dir, "pyvenv.cfg") // uv marks every environment
		if name == "node_modules" || isGoBuild(name) || isMarked {
			return true
		}
	}
	return false
}

// isGoBuild knows Go's temporary directory, and a program's place in the build cache, wherever that is.
func isGoBuild(name string) bool {
	const hashDigits = 64
	number, isNamed := strings.CutPrefix(name, "go-build")
	hash, isEntry := strings.CutSuffix(name, "-d")
	return isNamed && strings.Trim(number, "0123456789") == "" || isEntry && len(hash) == hashDigits
}

// isReplacedWhole knows the directories that people delete and make again, or that have a version in their name:
// a virtual environment, a plugin of Claude Code's, and Homebrew's keg.
func isReplacedWhole(program string) bool {
	prefix := filepath.Dir(filepath.Dir(program))
	return has(prefix, "pyvenv.cfg") || has(prefix, ".claude-plugin") || homebrewLink(program) != ""
}

// homebrewLink turns PREFIX/Cellar/FORMULA/VERSION/bin/guardctl into PREFIX/opt/FORMULA/bin/guardctl.
func homebrewLink(program string) string {
	parts := strings.Split(program, "/")
	at := len(parts) - 5
	if at < 0 || parts[at] != "Cellar" {
		return ""
	}
	return strings.Join(slices.Concat(parts[:at], []string{"opt", parts[at+1]}, parts[at+3:]), "/")
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
