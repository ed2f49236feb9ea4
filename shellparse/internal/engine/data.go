package engine

import (
	"path"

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
			return Text(Unknown), e.Exists
		}
	}
	content, exists := c.ReadFile(name)
	if exists == Failure && !c.Stat(name).Dir {
		exists = c.Presence(name)
	}
	return content, exists
}

// Glance is Processes for a caller that looks at a single process, and so is not charged for the table's size.
func (c Context) Glance() topology.View {
	c.Spend(1 + len(c.m.background)/8)
	return c.m.Processes.View(c.Self, c.m.background)
}

// Mentions reports whether a number, such as a port, stands in the request.
func (c Context) Mentions(number int) bool { return c.spelledOut(number) }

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
