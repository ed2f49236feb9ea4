package boundary

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// readProc reads a small file under /proc, or returns "". It spares the client os.ReadFile's poller.
func readProc(name string) string {
	fd, err := unix.Open("/proc/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var buffer [8192]byte
	n, _ := unix.Read(fd, buffer[:])
	return string(buffer[:max(n, 0)])
}

func writeProc(name, text string) error {
	fd, err := unix.Open("/proc/"+name, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, []byte(text))
	return err
}

func ownOOMScore() int {
	score, _ := strconv.Atoi(strings.TrimSpace(readProc("self/oom_score_adj")))
	return score
}

func setOOMScore(score int) error {
	return writeProc("self/oom_score_adj", strconv.Itoa(min(score, 1000)))
}

// A process is what /proc/PID/stat says of one.
type process struct {
	pid, parent int
	name        string
	started     string // in clock ticks since boot
	forked      bool   // it has not called exec since it was forked
}

func findProcess(pid int) (process, bool) { return parseStat(pid, readProc(strconv.Itoa(pid)+"/stat")) }

func parseStat(pid int, stat string) (process, bool) {
	const forkedWithoutExec = 0x40
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) < 20 {
		return process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	flags, _ := strconv.ParseUint(fields[6], 10, 64)
	return process{pid, parent, stat[open+1 : end], fields[19], flags&forkedWithoutExec != 0}, true
}

// descendants lists everything below this process.
func descendants() []process {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := findProcess(pid); ok {
				children[p.parent] = append(children[p.parent], p)
			}
		}
	}
	var found []process
	for parents := []int{os.Getpid()}; len(parents) > 0; parents = parents[1:] {
		for _, child := range children[parents[0]] {
			found, parents = append(found, child), append(parents, child.pid)
		}
		delete(children, parents[0])
	}
	return found
}

// open returns a pidfd for p, and never one for a later process with its PID.
func (p process) open() (int, error) {
	fd, err := unix.PidfdOpen(p.pid, 0)
	if err != nil {
		return 0, err
	}
	if now, _ := findProcess(p.pid); now.started != p.started {
		unix.Close(fd)
		return 0, unix.ESRCH
	}
	return fd, nil
}

func (p process) signal(signals ...unix.Signal) {
	fd, err := p.open()
	if err != nil {
		return
	}
	defer unix.Close(fd)
	for _, sig := range signals {
		_ = unix.PidfdSendSignal(fd, sig, nil, 0)
	}
}
