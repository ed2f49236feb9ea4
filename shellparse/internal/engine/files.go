package engine

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/topology"
)

// maxPathBytes is the longest path that Linux takes, which is more than other systems do.
const maxPathBytes = 4096

// files is the file system as the command will find it: the disk, read lazily, under what the command wrote.
// Paths are absolute, with forward slashes.
type files struct {
	written Store[string, *entry]
	names   map[string]bool // the base names of all that was written

	disk      map[string]*entry
	texts     map[string]string // the trimmed content of each file read from disk, to its path
	bytesRead int
	searches  int // of PATH
}

// An entry is a file's state. Once in written, it changes only by being read.
type entry struct {
	Info
	content  Value
	loaded   bool
	tooLarge bool
	diskPath string // where the content, or a directory's entries, can be read
	listed   []string
	source   string // what a link points to, or what this is a copy of
	fresh    bool   // a directory with nothing from the disk in it
	read     bool   // the command has looked at the content
	typed    bool   // the request supplied the content

	change *Context // where it was last changed
	words  string
}

// Info describes a file.
type Info struct {
	Exists     Status
	Dir, Link  bool
	Executable bool
	Special    bool  // a device, FIFO or socket
	Size       int64 // -1 if unknown
}

// A KernelFile is a path under /proc or /sys.
type KernelFile struct {
	Exists  Status
	Text    string   // a file's content, or a link's target
	Entries []string // non-nil for a directory
	Link    bool
}

// Abs returns a path made absolute against Dir.
func (c Context) Abs(name string) string {
	if c.OS() == topology.Windows {
		name = strings.ReplaceAll(name, `\`, "/")
		if runtime.GOOS == topology.Windows && len(name) >= 3 && name[0] == '/' && name[2] == '/' { // Git Bash's /c/Users
			name = strings.ToUpper(name[1:2]) + ":" + name[2:]
		}
	}
	if path.IsAbs(name) || c.OS() == topology.Windows && len(name) >= 3 && name[1:3] == ":/" || strings.HasPrefix(name, unknownPrefix) {
		return path.Clean(name)
	}
	return path.Join(c.Dir, name)
}

func (c Context) isKernelPath(file string) bool {
	return c.OS() == topology.Linux && (within(file, "/proc") || within(file, "/sys"))
}

func within(file, directory string) bool {
	rest, ok := strings.CutPrefix(file, directory)
	return ok && (rest == "" || rest[0] == '/')
}

func (c Context) written(file string) *entry {
	e, _ := c.m.files.written.Get(file)
	return e
}

// lookup returns the entry at a path, without following a link at its end.
func (c Context) lookup(file string) *entry {
	if e := c.written(file); e != nil {
		return e
	}
	if len(c.m.files.written.All()) > 0 && len(file) <= maxPathBytes {
		c.Spend(strings.Count(file, "/") * len(file) / (8 * bytesPerStep))
		for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
			switch e := c.written(dir); {
			case e == nil:
			case e.Exists == Failure || e.fresh:
				return &entry{Info: Info{Exists: Failure}, loaded: true}
			case e.Link:
				return c.m.files.onDisk(e.source + file[len(dir):])
			case e.diskPath != "":
				return c.m.files.onDisk(e.diskPath + file[len(dir):])
			}
		}
	}
	return c.m.files.onDisk(file)
}

// resolve follows links at the end of a path.
func (c Context) resolve(file string) string {
	for range maxLinks {
		if !Known(file) || c.isKernelPath(file) || within(file, "/dev") {
			break
		}
		e := c.lookup(file)
		if !e.Link {
			break
		}
		file = e.source
	}
	return file
}

// RealPath returns a path with links followed, as far as that can be told.
func (c Context) RealPath(name string) string {
	file := c.resolve(c.Abs(name))
	if real, err := filepath.EvalSymlinks(path.Dir(file)); err == nil && !c.isKernelPath(file) {
		return path.Join(filepath.ToSlash(real), path.Base(file))
	}
	return file
}

// ReadLink returns the absolute path that a link points to.
func (c Context) ReadLink(name string) (string, Status) {
	file := c.Abs(name)
	switch {
	case c.isKernelPath(file):
		if kernel := c.m.Library.ReadKernelFile(c, file); kernel.Link || kernel.Exists == Failure {
			return kernel.Text, kernel.Exists
		}
	case Known(file) && c.lookup(file).Link:
		return c.lookup(file).source, Success
	case Known(file):
		return "", Failure
	}
	return UnknownFrom(file), Undecided
}

// Stat describes what a path leads to.
func (c Context) Stat(name string) Info {
	named := c.Abs(name)
	file := c.resolve(named)
	switch {
	case name == "":
		return Info{Exists: Failure}
	case c.isKernelPath(file):
		kernel := c.m.Library.ReadKernelFile(c, file)
		return Info{Exists: kernel.Exists, Dir: kernel.Entries != nil, Link: kernel.Link, Size: -1}
	case !Known(file):
		return Info{Exists: Undecided, Size: -1}
	}
	info := c.lookup(file).Info
	info.Link = file != named
	return info
}

// Presence says whether a path exists, for a status that decides what runs next. An opaque
// program is taken to change nothing, but `make && cd build && ...` must not end at the cd,
// so after one a path that is missing from the project may be there.
func (c Context) Presence(name string) Status {
	exists := c.Stat(name).Exists
	if file := c.Abs(name); exists == Failure && name != "" && c.m.opaqueRan && c.written(file) == nil && (within(file, c.m.Dir) || within(file, c.Dir) || within(file, "/tmp")) {
		return Undecided
	}
	return exists
}

// ReadFile returns a file's content, and its Presence. What cannot be read is Unknown, and a missing file empty.
func (c Context) ReadFile(name string) (Value, Status) {
	file := c.resolve(c.Abs(name))
	switch {
	case name == "":
		return Value{}, Failure
	case file == "/dev/null":
		return Value{}, Success
	case file == "/dev/stdin" || file == "/dev/fd/0" || file == "/proc/self/fd/0":
		return Text(c.Stdin.ReadAll()), Success
	case file == "/etc/hostname" && c.m.Processes.Recorded() && c.m.Processes.Hostname() != "":
		return Text(c.m.Processes.Hostname() + "\n"), Success
	case c.isKernelPath(file):
		kernel := c.m.Library.ReadKernelFile(c, file)
		return Text(kernel.Text), kernel.Exists
	case !Known(file):
		return Text(UnknownFrom(file)), Undecided
	}
	e := c.lookup(file)
	c.m.files.load(e)
	if e.Dir {
		return Value{}, Failure
	}
	c.SpendOn(e.content.first)
	e.read = true
	if e.Exists == Failure {
		return e.content, c.Presence(name)
	}
	return e.content, e.Exists
}

// ReadDir lists the names in a directory, in order, and says whether it exists.
// The list is complete only if the status is not Undecided.
func (c Context) ReadDir(name string) ([]string, Status) {
	dir := c.resolve(c.Abs(name))
	switch {
	case c.isKernelPath(dir):
		kernel := c.m.Library.ReadKernelFile(c, dir)
		return kernel.Entries, kernel.Exists
	case !Known(dir):
		return nil, Undecided
	}
	e := c.lookup(dir)
	if !e.Dir {
		return nil, Failure
	}
	listed, status := c.m.files.list(e)
	c.Spend(1 + (len(listed)+len(c.m.files.written.All()))/8)
	if len(c.m.files.written.All()) == 0 {
		return listed, status
	}
	names := slices.DeleteFunc(slices.Clone(listed), func(name string) bool { return c.written(path.Join(dir, name)) != nil })
	for file, e := range c.m.files.written.All() {
		if path.Dir(file) == dir && e.Exists != Failure {
			names = append(names, path.Base(file))
		}
	}
	slices.Sort(names)
	return names, status
}

// isScript reports whether a file is text that may be run.
func (c Context) isScript(name string) bool {
	file := c.resolve(name)
	if !Known(file) || c.isKernelPath(file) {
		return false
	}
	e := c.lookup(file)
	if e.Dir || e.Special || e.Exists == Failure {
		return false
	}
	if e.loaded && !e.tooLarge {
		return !e.content.Equal(Text(Unknown))
	}
	start, ok := readStart(e.diskPath, textSniffedBytes)
	return ok && !isBinary(start)
}

func (f *files) join(a, b *entry) *entry {
	f.load(a)
	f.load(b)
	if a.Exists == Failure || b.Exists != Failure && b.change != nil { // a side that was changed says what kind of file it is
		a, b = b, a
	}
	joined := *a
	if joined.change == nil {
		joined.change, joined.words = b.change, b.words
	}
	joined.Exists, joined.typed = a.Exists.Or(b.Exists), a.typed || b.typed
	if b.Exists != Failure {
		joined.content, joined.Size = a.content.Or(b.content), -1
	}
	return &joined
}
