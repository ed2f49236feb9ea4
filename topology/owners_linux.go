package topology

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// exactStart counts back from now, where Started counts from a boot time that is cut to the second.
func (s *linuxSource) exactStart(p *Process) time.Time {
	age := procfs.Uptime() - time.Duration(p.Birth())*time.Millisecond
	return time.Now().Add(procfs.Tick - age)
}

// drawsWindows goes by the toolkits that a process has loaded.
func (s *linuxSource) drawsWindows(p *Process) bool {
	maps, _ := s.reader.Text(p.PID(), "maps")
	toolkits := []string{"/libgtk-", "/libQt5Widgets", "/libQt6Widgets", "/libQt6Quick", "/libwayland-client", "/libawt_xawt", "/libXaw", "/libtk"}
	return slices.ContainsFunc(toolkits, func(library string) bool { return strings.Contains(maps, library) })
}

// sharesPIDs reports whether p is in this process's PID namespace.
func (s *linuxSource) sharesPIDs(p *Process) bool {
	own, _ := os.Readlink(procfs.Self + "/ns/pid")
	theirs, _ := s.reader.Link(p.PID(), "ns/pid")
	return theirs == own
}

// BirthOf returns the Birth of the process with a PID, or zero. Every hook asks, so it makes no table.
func BirthOf(pid int) int64 {
	stat, exists := new(procfs.Reader).Stat(pid)
	if !exists {
		return 0
	}
	return sinceBoot(stat).Milliseconds()
}

// sinceBoot is never zero.
func sinceBoot(stat procfs.Stat) time.Duration { return stat.SinceBoot + time.Millisecond }
