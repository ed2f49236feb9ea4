package installer

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
)

// receipts record what cannot be told from the installed files: which files and
// directories were made, and how an emptied spot looked before.
type receipts struct {
	Version int                 `json:"version"`
	Files   map[string]*receipt `json:"files"`
	Dirs    []string            `json:"created_directories"`

	path     string
	loaded   []byte
	proposed map[string]*receipt // takes effect when the file is written; nil drops a receipt
}

type receipt struct {
	Created bool `json:"created"`
	Pinned  bool `json:"pinned,omitempty"`

	// Installed is when the hook in this file was last changed. The runtime may rewrite the file at any time.
	Installed time.Time `json:"installed,omitzero"`

	// A file that has this Sum once the entries are out was, before installation,
	// its first Head bytes, then Middle, then its last Tail bytes.
	Sum    string `json:"sha256,omitempty"`
	Head   int    `json:"head,omitempty"`
	Middle []byte `json:"middle,omitempty"`
	Tail   int    `json:"tail,omitempty"`
}

// openReceipts starts afresh if there are none that it can read.
func openReceipts(stateDir string) *receipts {
	book := &receipts{proposed: map[string]*receipt{}}
	if stateDir != "" {
		book.path = filepath.Join(stateDir, "installed.json")
		file, _ := settings.Load(book.path)
		_ = json.Unmarshal(file.Content, book)
	}
	if book.Version != model.Version || book.Files == nil {
		book.Version, book.Files, book.Dirs = model.Version, map[string]*receipt{}, nil
	}
	book.loaded = settings.Marshal(book)
	return book
}

// Receipted lists the files that installation has changed, and removal has not restored.
func Receipted(stateDir string) []string {
	return slices.Collect(maps.Keys(openReceipts(stateDir).Files))
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// propose prepares the receipt for an installation. strip takes the entries out of a file's content.
func (b *receipts) propose(change *Change, pinned bool, strip func(content []byte, pinned bool) []byte) {
	original, next := change.Before, &receipt{Created: change.Before == nil, Pinned: pinned || b.pinned(change.Path)}
	if bytes.Contains(original, []byte("guardctl")) {
		if stripped := strip(original, b.pinned(change.Path)); !bytes.Equal(stripped, original) {
			original = b.original(change, stripped) // this installation replaces an earlier one
			next.Created = original == nil
		} else if earlier := b.Files[change.Path]; earlier != nil {
			next.Created = earlier.Created // the file is shared with another scope's
		}
	}
	if stripped := strip(change.After, next.Pinned); original != nil && !bytes.Equal(stripped, original) {
		next.Sum = checksum(stripped)
		for next.Head < min(len(stripped), len(original)) && stripped[next.Head] == original[next.Head] {
			next.Head++
		}
		for next.Head+next.Tail < min(len(stripped), len(original)) && stripped[len(stripped)-1-next.Tail] == original[len(original)-1-next.Tail] {
			next.Tail++
		}
		next.Middle = original[next.Head : len(original)-next.Tail]
	} else if earlier := b.Files[change.Path]; earlier != nil && bytes.Contains(original, []byte("guardctl")) {
		next = earlier
	}
	b.proposed[change.Path] = next
}

// original returns what a file was before installation, given its content without the entries. Nil is no file.
func (b *receipts) original(change *Change, stripped []byte) []byte {
	r := b.Files[change.Path]
	switch {
	case r == nil && settings.IsBlank(stripped) && !change.file.Linked, r != nil && r.Created && settings.IsBlank(stripped):
		return nil
	case r != nil && r.Sum == checksum(stripped) && r.Head >= 0 && r.Tail >= 0 && r.Head <= len(stripped)-r.Tail:
		stripped = slices.Concat(stripped[:r.Head], r.Middle, stripped[len(stripped)-r.Tail:])
	}
	return append([]byte{}, stripped...)
}

// restore is original for a removal. The receipt stays while another scope has entries in the file.
func (b *receipts) restore(change *Change, stripped []byte) []byte {
	if !bytes.Contains(stripped, []byte("# guardctl")) {
		b.proposed[change.Path] = nil
	}
	return b.original(change, stripped)
}

func (b *receipts) pinned(path string) bool { return b.Files[path] != nil && b.Files[path].Pinned }

func (b *receipts) forget(path string) { delete(b.Files, path) }

func (b *receipts) commit(path string) {
	if r, ok := b.proposed[path]; r != nil {
		b.Files[path] = r
	} else if ok {
		b.forget(path)
	}
}

// noteTime records that the hook in a file has just been installed, if it is there.
func (b *receipts) noteTime(path string) {
	if r := b.Files[path]; r != nil {
		r.Installed = time.Now().UTC()
	}
}

// installedAt returns when the hook in a file was installed, or, with no record of that, the latest that it can have been.
func (b *receipts) installedAt(path string) time.Time {
	r := b.Files[path]
	if r != nil && !r.Installed.IsZero() {
		return r.Installed
	}
	written := modified(path)
	if receipted := modified(b.path); r != nil && receipted.Before(written) {
		return receipted
	}
	return written
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// makeDirs makes dir and its parents with mode, whatever the umask, and records those that are new.
func (b *receipts) makeDirs(dir string, mode fs.FileMode) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := b.makeDirs(filepath.Dir(dir), mode); err != nil {
		return err
	}
	if err := os.Mkdir(dir, mode); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	b.Dirs = append(b.Dirs, dir)
	return os.Chmod(dir, mode)
}

// close removes the made directories that are empty again, and saves the receipts or, with the last, removes their file.
func (b *receipts) close(dirMode fs.FileMode) error {
	if bytes.Equal(settings.Marshal(b), b.loaded) {
		return nil
	}
	if len(b.Files) == 0 && b.path != "" {
		_ = os.Remove(b.path)
	}
	for i, dir := range slices.Backward(slices.Clone(b.Dirs)) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) == nil {
			b.Dirs = slices.Delete(b.Dirs, i, i+1)
		}
	}
	switch {
	case len(b.Files) == 0:
		return nil
	case b.path == "":
		return errors.New("there is no state directory")
	}
	if err := b.makeDirs(filepath.Dir(b.path), dirMode); err != nil {
		return err
	}
	file, err := settings.Load(b.path)
	if err != nil {
		return err
	}
	return file.Save(append(settings.Marshal(b), '\n'), 0o600)
}
