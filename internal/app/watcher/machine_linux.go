package watcher

import (
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/topology"
)

const descriptorDir = "/proc/self/fd"

// longestRange is how many PIDs are tried one by one, where that is cheaper than a listing.
const longestRange = 256

// linuxMachine reads /proc itself: gopsutil has no cgroups, and is too slow for the last moments before memory runs out.
type linuxMachine struct {
	anySystem
	reader  procfs.Reader
	root    string // where /proc and /sys are; tests have their own
	lastPID int
	scopes  int
}

func newMachine(system anySystem) machine {
	return &linuxMachine{anySystem: system, lastPID: lastPID()}
}

func lastPID() int { return procfs.LastNumber("/proc/loadavg") }

// newPIDs goes by the PID that the kernel gave out last, so that it costs one read while nothing starts.
func (m *linuxMachine) newPIDs() []int {
	before := m.lastPID
	m.lastPID = lastPID()
	if m.lastPID == 0 { // a sandbox that only imitates /proc
		return m.anySystem.newPIDs()
	}
	var pids []int
	if before <= m.lastPID && m.lastPID-before <= longestRange {
		for pid := before + 1; pid <= m.lastPID; pid++ {
			pids = append(pids, pid)
		}
		return pids
	}
	pids, _ = m.reader.PIDs()
	return slices.DeleteFunc(pids, func(pid int) bool {
		if before > m.lastPID { // they have wrapped
			return pid <= before && pid > m.lastPID
		}
		return pid <= before || pid > m.lastPID
	})
}

func (m *linuxMachine) footprint(pid int) uint64 {
	return m.sumOf(pid, "status", "RssAnon:", "RssShmem:", "VmSwap:")
}

func (m *linuxMachine) resident(pid int) uint64 {
	return m.sumOf(pid, "status", "VmRSS:", "VmSwap:", "VmPTE:")
}

// share falls back on Pss for a kernel before 5.3, and on the footprint for a process that hides its maps.
func (m *linuxMachine) share(pid int) uint64 {
	text, _ := m.reader.Text(pid, "smaps_rollup")
	switch {
	case strings.Contains(text, "Pss_Anon:"):
		return sumOf(text, "Pss_Anon:", "Pss_Shmem:", "SwapPss:") << 10
	case strings.Contains(text, "Pss:"):
		return sumOf(text, "Pss:", "SwapPss:") << 10
	}
	return m.footprint(pid)
}

func (m *linuxMachine) sumOf(pid int, file string, keys ...string) uint64 {
	text, _ := m.reader.Text(pid, file)
	return sumOf(text, keys...) << 10
}

// sumOf adds up the numbers that follow some keys at the starts of lines.
func sumOf(text string, keys ...string) uint64 {
	var sum uint64
	for line := range strings.Lines(text) {
		end := strings.IndexAny(line, " \t")
		if end > 0 && slices.Contains(keys, line[:end]) {
			value, _ := strconv.ParseUint(strings.Trim(line[end:], " \t\nkB"), 10, 64)
			sum += value
		}
	}
	return sum
}

// rank never lowers a score. It opens the file before it checks the identity, so a reused PID is not touched.
func (m *linuxMachine) rank(task model.ProcessID, runtimePID, thousandths int) {
	path := procfs.Dir(task.PID) + "/oom_score_adj"
	wanted := min(1000, procfs.LastNumber(procfs.Dir(runtimePID)+"/oom_score_adj")+thousandths)
	if procfs.LastNumber(path) >= wanted {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if topology.BirthOf(task.PID) == task.Birth {
		_, _ = file.WriteString(strconv.Itoa(wanted)) // another user's task stays as it is
	}
}

func (m *linuxMachine) settleIn() {
	m.leaveUnit()
	debug.FreeOSMemory()
}
