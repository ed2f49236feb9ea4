package boundary

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

func writeProc(name, text string) error {
	fd, err := unix.Open("/proc/"+name, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, []byte(text))
	return err
}

func ownOOMScore() int { return procfs.LastNumber(procfs.Self + "/oom_score_adj") }

func setOOMScore(score int) error {
	return writeProc("self/oom_score_adj", strconv.Itoa(min(score, 1000)))
}

// A process is what /proc/PID/stat says of one.
type process struct {
	pid int
	procfs.Stat
}

func findProcess(pid int) (process, bool) {
	stat, ok := new(procfs.Reader).Stat(pid)
	return process{pid, stat}, ok
}

// identity tells p from every other process since boot.
func (p process) identity() string { return fmt.Sprintf("%d-%d", p.pid, p.SinceBoot/procfs.Tick) }

// descendants lists everything below this process, but for the branches that isSpared picks.
func descendants(isSpared func(pid int) bool) []process {
	var reader procfs.Reader
	pids, _ := reader.PIDs()
	children := map[int][]process{}
	for _, pid := range pids {
		if stat, ok := reader.Stat(pid); ok {
			children[stat.PPID] = append(children[stat.PPID], process{pid, stat})
		}
	}
	var found []process
	for parents := []int{os.Getpid()}; len(parents) > 0; parents = parents[1:] {
		for _, child := range children[parents[0]] {
			if isSpared != nil && isSpared(child.pid) {
				continue
			}
			found = append(found, child)
			parents = append(parents, child.pid)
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
	if now, ok := findProcess(p.pid); !ok || now.SinceBoot != p.SinceBoot {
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
