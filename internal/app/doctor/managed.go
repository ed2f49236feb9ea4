package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ManagedFix is what to do about an error from [CheckManaged].
const ManagedFix = "put guardctl and guardhook where only an administrator can write, and install from there"

// maxLinks ends a loop of symlinks.
const maxLinks = 40

// CheckManaged returns how someone other than an administrator can replace the program that a managed hook calls.
func CheckManaged(program string) error {
	if !filepath.IsAbs(program) {
		return fmt.Errorf("the managed hook looks for %s on PATH, where a user can replace it", program)
	}
	if _, err := filepath.EvalSymlinks(program); err != nil {
		return fmt.Errorf("the managed hook cannot reach %s, so it looks on PATH, where a user can replace it", program)
	}
	for _, program := range withHandOver(program) {
		if weakness := firstWeakness(program, weaknessOf); weakness != "" {
			return fmt.Errorf("a user can replace %s, which the managed hook calls: %s", program, weakness)
		}
	}
	return nil
}

// withHandOver adds to a guardhook the guardctl beside it.
func withHandOver(program string) []string {
	file, _ := filepath.EvalSymlinks(program)
	if extension, ok := strings.CutPrefix(filepath.Base(file), "guardhook"); ok {
		return []string{program, filepath.Join(filepath.Dir(file), "guardctl"+extension)}
	}
	return []string{program}
}

// firstWeakness follows a path as the system does, and looks at every directory, symlink and file on the way.
func firstWeakness(path string, weaknessOf func(string, fs.FileInfo) string) string {
	at, rest := splitRoot(path)
	for links := 0; links < maxLinks; {
		info, err := os.Lstat(at)
		if err != nil {
			return ""
		}
		if weakness := weaknessOf(at, info); weakness != "" {
			return at + " " + weakness
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			links++
			at, rest = followLink(at, rest)
			continue
		}
		if rest == "" {
			return ""
		}
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		at = filepath.Join(at, name)
	}
	return ""
}

// followLink returns where to go on from, and the path that is then left.
func followLink(link, rest string) (at, left string) {
	target, _ := os.Readlink(link)
	if rest != "" {
		target += "/" + rest
	}
	if filepath.IsAbs(target) {
		return splitRoot(target)
	}
	return filepath.Dir(link), filepath.ToSlash(target)
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}
