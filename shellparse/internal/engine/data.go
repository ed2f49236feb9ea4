package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/topology"
)

const (
	// maxUnreadBytes is how much a filter reads when only its status matters.
	maxUnreadBytes = 64 << 10

	// maxDataBytesRead keeps half of the allowance for scripts, so that a search of logs cannot make those opaque.
	maxDataBytesRead = maxBytesRead / 2
)

// ReadData is ReadFile for a filter's operand: "-" is standard input, and a file that is not worth its cost is Unknown.
func (c Context) ReadData(name string) (Value, Status) {
	if name == "-" {
		return Text(c.Stdin.ReadAll()), Success
	}
	if file := c.resolve(c.Abs(name)); Known(file) && !c.isKernelPath(file) && !within(file, "/dev") {
		e := c.lookup(file)
		costly := c.Unread && e.Size > maxUnreadBytes || c.m.files.bytesRead+int(e.Size) > maxDataBytesRead
		if costly && !e.loaded && !e.Dir {
			return Text(Unknown), c.Readable(name)
		}
	}
	content, _ := c.ReadProduct(name)
	readable := c.Readable(name)
	if readable == Undecided && c.isKernelPath(c.Abs(name)) && c.Stat(name).Link {
		content = Text(Unknown) // ReadFile gave the link's own text
	}
	return content, readable
}

// ReadProduct is ReadFile for data that an opaque program may have made, such as a log.
func (c Context) ReadProduct(name string) (Value, Status) {
	content, exists := c.ReadFile(name)
	if exists == Undecided && c.IsProduct(name) {
		return Text(Unknown), exists
	}
	return content, exists
}

// IsProduct reports whether a path is missing, and may hold anything by now. One that is named for PIDs, ports or settings
// stays empty: what it would name was started by the command itself, and an unknown target would be denied.
func (c Context) IsProduct(name string) bool {
	namesTargets := func(word string) bool {
		return strings.Contains(word, "pid") || IsListed(word, "port,ports,lock,env,run,conf,config")
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return c.m.opaqueRan && !slices.ContainsFunc(words, namesTargets) && c.Stat(name).Exists == Failure && c.Presence(name) == Undecided
}

// Readable is the status of reading a file, for one that decides what runs next.
func (c Context) Readable(name string) Status {
	info := c.Stat(name)
	file := c.resolve(c.Abs(name))
	switch {
	case within(file, "/dev") && info.Exists != Failure, file == "/dev/null", file == "/dev/stdin", file == "/dev/fd/0", file == "/proc/self/fd/0":
		return Success
	case info.Dir:
		return Failure
	case info.Exists == Failure && !c.isKernelPath(file):
		return c.Presence(name)
	case c.isKernelPath(file) && info.Link: // it leads anywhere
		return Undecided
	case info.Exists == Success && !c.isKernelPath(file) && !info.Special && c.written(file) == nil && info.Size >= 0:
		if _, ok := readStart(file, 0); !ok {
			return Undecided // sudo may read it
		}
	}
	return info.Exists
}

// Glance is Processes for a caller that looks at a single process, and so is not charged for the table's size.
func (c Context) Glance() topology.View {
	c.Spend(1 + len(c.m.background)/8)
	return c.m.Processes.View(c.Self, c.m.background)
}

// IsBusybox reports whether the program is BusyBox's applet of that name, as on Alpine.
func (c Call) IsBusybox() bool {
	if c.route != nil && c.route.outer != nil && c.route.outer.Via == "busybox" {
		return true
	}
	if c.OS() != topology.Linux || c.m.Processes.Recorded() {
		return false
	}
	file := c.Self.Argv()[0]
	if !c.hasDirectory(file) {
		file = c.LookPath(file)
	}
	return file != "" && path.Base(c.resolve(c.Abs(file))) == "busybox"
}
