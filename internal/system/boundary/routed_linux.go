package boundary

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// Routed reports whether a runtime's next command is sure to run in a PID namespace of its own, given
// the shell that its settings name and the file that names it. If the namespace is there already,
// keeper is the PID of its first process.
//
// A runtime may go on using the shell that it started with. So the settings count only if they are
// older than the runtime, or it has since used a stand-in. That a boundary exists proves nothing.
func Routed(runtimePID int, shell, settingsFile string) (keeper int, routed bool) {
	runtime, ok := findProcess(runtimePID)
	if !ok || !isolates(shell) {
		return 0, false
	}
	keeper, used := findKeeper(runtime)
	return keeper, used || runtime.isNewerThan(shell) && runtime.isNewerThan(settingsFile)
}

// isolates reports whether a program is a stand-in that runs a command in a PID namespace or not at all.
func isolates(program string) bool {
	if !filepath.IsAbs(program) || unix.Access(program, unix.X_OK) != nil {
		return false
	}
	file, err := os.OpenFile(program, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	script, _ := io.ReadAll(io.LimitReader(file, 4*unix.PathMax))
	standIn, ok := ParseStandIn(script)
	return ok && standIn.Mechanism == PIDNS && strings.HasPrefix(filepath.Base(standIn.Guardctl), "guardctl") &&
		unix.Access(standIn.Guardctl, unix.X_OK) == nil
}

// findKeeper finds the runtime's pidns boundary, and prefers one that a stand-in has used.
func findKeeper(runtime process) (keeper int, used bool) {
	for _, dir := range socketDirs() {
		if checkPrivate(dir) != nil {
			continue
		}
		sockets, _ := filepath.Glob(fmt.Sprintf("%s/%s-*.%s.?", dir, runtime.identity(), PIDNS))
		for _, socket := range sockets {
			switch pid := listenerOf(socket); {
			case pid == 0:
			case unix.Access(shellMark(socket), unix.F_OK) == nil:
				return pid, true
			case keeper == 0:
				keeper = pid
			}
		}
	}
	return keeper, false
}

func listenerOf(socket string) int {
	c, err := dial(socket)
	if err != nil {
		return 0
	}
	defer c.Close()
	peer, err := c.peer()
	if err != nil {
		return 0
	}
	return int(peer.Pid)
}

// isNewerThan reports whether p started after a file last changed, to the clock tick.
func (p process) isNewerThan(file string) bool {
	var stat unix.Stat_t
	var uptime unix.Timespec
	if unix.Stat(file, &stat) != nil || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return false
	}
	age := time.Duration(uptime.Nano()) - (p.SinceBoot + procfs.Tick)
	return time.Since(time.Unix(stat.Ctim.Unix())) > age
}

// InUse reports whether a runtime's commands have a boundary now, of any mechanism.
func InUse(runtimePID int) bool {
	runtime, ok := findProcess(runtimePID)
	return ok && slices.ContainsFunc(socketDirs(), func(dir string) bool {
		sockets, _ := filepath.Glob(fmt.Sprintf("%s/%s-*.?", dir, runtime.identity()))
		return checkPrivate(dir) == nil && slices.ContainsFunc(sockets, func(socket string) bool { return listenerOf(socket) != 0 })
	})
}
