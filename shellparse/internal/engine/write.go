package engine

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/core"
)

// put records a change to a path. Nothing reaches the disk.
func (c Context) put(file string, e entry, words string) {
	if !Known(file) {
		return
	}
	c.Spend(1)
	e.change, e.words = &c, words
	c.m.files.names[path.Base(file)] = true
	c.m.files.written.Set(file, &e)
}

// WriteFile notes that a file gets new content.
func (c Context) WriteFile(name string, content Value) {
	file := c.resolve(c.Abs(name))
	switch {
	case c.isKernelPath(file):
		for _, text := range content.Alternatives() {
			c.m.Library.WriteKernelFile(c, file, text)
		}
	case !within(file, "/dev") || strings.HasPrefix(file, "/dev/shm/"):
		c.putText(file, content)
	}
}

func (c Context) putText(file string, content Value) {
	e := entry{Info: Info{Executable: true, Size: -1}, content: c.OwnValue(content), loaded: true, typed: !c.onDisk}
	if text, ok := content.Exact(); ok {
		_, copied := c.m.files.texts[strings.TrimSpace(text)]
		e.Size, e.typed = int64(len(text)), e.typed && !copied
	}
	c.SpendOn(content.first)
	c.put(file, e, "write to "+file)
}

// AppendFile notes that a file gets more content.
func (c Context) AppendFile(name string, content Value) {
	if file := c.resolve(c.Abs(name)); !c.isKernelPath(file) && !within(file, "/dev") {
		old, _ := c.ReadFile(file)
		content = old.Concat(content)
	}
	c.WriteFile(name, content)
}

// Pipe returns a made-up path from which content can be read, as for <(command).
func (c Context) Pipe(content Value) string {
	file := "/dev/fd/" + c.UniqueName()
	c.putText(file, content)
	return file
}

// UniqueName returns digits that no other call returns, for temporary files.
func (c Context) UniqueName() string {
	c.Spend(1)
	return strconv.Itoa(1_000_000 + c.m.steps)
}

// Remove notes that a file, or a directory with all in it, is gone.
func (c Context) Remove(name string) {
	file := c.Abs(name)
	gone := entry{Info: Info{Exists: Failure}, loaded: true}
	for _, each := range append(c.writtenInside(file), file) {
		c.put(each, gone, "removal of "+file)
	}
}

func (c Context) writtenInside(dir string) []string {
	if !Known(dir) || !c.lookup(dir).Dir {
		return nil
	}
	c.Spend(len(c.m.files.written.All()) / 8)
	var inside []string
	for file := range c.m.files.written.All() {
		if file != dir && within(file, dir) {
			inside = append(inside, file)
		}
	}
	slices.Sort(inside)
	return inside
}

// MakeDir notes that a directory and its parents exist.
func (c Context) MakeDir(name string) {
	for dir := c.Abs(name); len(dir) <= maxPathBytes && dir != path.Dir(dir) && c.Stat(dir).Exists == Failure; dir = path.Dir(dir) {
		c.put(dir, entry{Info: Info{Dir: true, Executable: true}, fresh: true}, "creation of "+dir)
	}
}

// Symlink notes that name becomes a link to target.
func (c Context) Symlink(target, name string) {
	file := c.Abs(name)
	beside := c
	beside.Dir = path.Dir(file)
	c.put(file, entry{Info: Info{Link: true}, source: beside.Abs(target), content: Text(Unknown), loaded: true}, "link at "+file)
}

// Copy notes that to becomes a copy of the file or directory from, and says whether that exists.
func (c Context) Copy(from, to string) Status {
	source, file := c.resolve(c.Abs(from)), c.resolve(c.Abs(to))
	if !Known(source) || c.isKernelPath(source) || c.isKernelPath(file) || within(source, "/dev") {
		content, exists := c.ReadFile(source)
		c.WriteFile(file, content)
		return exists
	}
	e := *c.lookup(source)
	if e.Exists == Failure || file == source || within(file, "/dev") {
		return e.Exists
	}
	for _, inside := range c.writtenInside(source) {
		c.put(file+inside[len(source):], *c.written(inside), "copy to "+file)
	}
	if !e.Dir || c.lookup(file).Exists == Failure {
		if !e.Dir {
			e.source = c.Abs(from)
		}
		c.put(file, e, "copy to "+file)
	}
	return e.Exists
}

// SetExecutable notes a change of mode.
func (c Context) SetExecutable(name string, executable bool) {
	if file := c.resolve(c.Abs(name)); Known(file) && !c.isKernelPath(file) {
		if e := *c.lookup(file); e.Exists != Failure && e.Executable != executable {
			e.Executable = executable
			c.put(file, e, "change of mode of "+file)
		}
	}
}

// A FileChange is the state in which a command may leave a path.
type FileChange = core.FileChange

// ReviewChanges shows each file's final state to disables, and reports tampering where that gives a reason.
func (m *Machine) ReviewChanges(disables func(FileChange) (why string)) {
	written := m.files.written.All()
	for _, file := range slices.Sorted(maps.Keys(written)) {
		e := written[file]
		if e.change == nil || within(file, "/dev") {
			continue
		}
		c, why := *e.change, ""
		if e.Exists.MayFail() && m.files.onDisk(file).Exists != Failure {
			why = disables(FileChange{Path: file, Removed: true, Content: func() (string, bool) { return "", true }})
		}
		for i := 0; why == "" && e.Exists.MaySucceed() && i <= len(e.content.others); i++ {
			change := FileChange{Path: file, Dir: e.Dir, Executable: e.Executable, Source: e.source}
			if old := m.files.disk[file]; old != nil {
				change.WasRead = old.read && old.Exists == Success
			}
			change.Content = func() (string, bool) {
				content, _ := c.ReadFile(file)
				text := content.Alternatives()[min(i, len(content.others))]
				return Display(text), Known(text)
			}
			why = disables(change)
		}
		if why != "" {
			c.Report(Hit{Action: model.ActionTamper, Words: e.words, By: model.ByFile, Value: why})
		}
	}
}

// An Uninstall is a run of `guardctl uninstall` that would change files.
type Uninstall = core.Uninstall

// Uninstalls says why u would remove the running agent's guard, or returns "".
func (c Context) Uninstalls(u Uninstall) (why string) {
	if c.m.Uninstalls == nil {
		return ""
	}
	return c.m.Uninstalls(u)
}
