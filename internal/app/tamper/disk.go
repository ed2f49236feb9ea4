package tamper

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// A relation is how a changed path stands to a guarded one.
type relation int

const (
	unrelated relation = iota
	same               // it is the file, or the link by which the file is known
	above              // it is a directory or link on the way there
)

// disk compares paths by the files that they lead to, so that no link or other spelling hides one.
type disk struct {
	seen map[string]fs.FileInfo
}

// lstat returns nil if nothing is there.
func (d *disk) lstat(path string) fs.FileInfo {
	info, ok := d.seen[path]
	if !ok {
		if d.seen == nil {
			d.seen = map[string]fs.FileInfo{}
		}
		info, _ = os.Lstat(path)
		d.seen[path] = info
	}
	return info
}

func (d *disk) relate(changed, guarded string) relation {
	info := d.lstat(changed)
	if info == nil {
		if sameName(changed, guarded) && d.sameDir(filepath.Dir(changed), filepath.Dir(guarded)) {
			return same
		}
		return unrelated
	}
	target := d.lstat(guarded)
	if target == nil {
		return unrelated
	}
	ways := []string{guarded}
	if target.Mode()&fs.ModeSymlink != 0 || !info.Mode().IsRegular() {
		if real, err := filepath.EvalSymlinks(guarded); err == nil {
			ways = append(ways, real)
		}
	}
	for _, path := range ways {
		if d.is(info, path) {
			return same
		}
		for dir := filepath.Dir(path); !info.Mode().IsRegular() && dir != path; path, dir = dir, filepath.Dir(dir) {
			if d.is(info, dir) {
				return above
			}
		}
	}
	return unrelated
}

func (d *disk) is(info fs.FileInfo, path string) bool {
	other := d.lstat(path)
	return other != nil && os.SameFile(info, other)
}

// sameDir also works for directories that are yet to be made.
func (d *disk) sameDir(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	return sameName(a, b) && a != filepath.Dir(a) && d.sameDir(filepath.Dir(a), filepath.Dir(b))
}

func sameName(a, b string) bool {
	a, b = filepath.Base(a), filepath.Base(b)
	return a == b || runtime.GOOS != "linux" && strings.EqualFold(a, b)
}
