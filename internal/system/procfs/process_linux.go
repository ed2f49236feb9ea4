package procfs

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	tick = 10 * time.Millisecond // USER_HZ is 100 on every architecture that Go supports

	// maxFileBytes is as much of a command line as procps looks at.
	maxFileBytes = 128 << 10
)

// A Reader reads the files of processes through one buffer.
type Reader struct {
	Root   string // the directory that holds proc, if not the root
	buffer []byte
}

func (r *Reader) pathOf(pid int, name string) string {
	return r.Root + "/proc/" + strconv.Itoa(pid) + "/" + name
}

func (r *Reader) scratch() []byte {
	if r.buffer == nil {
		r.buffer = make([]byte, maxFileBytes)
	}
	return r.buffer
}

// read returns a file's bytes, valid until the next call. A file that is whole comes in one read.
func (r *Reader) read(pid int, name string, whole bool) ([]byte, bool) {
	fd, err := unix.Open(r.pathOf(pid, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	defer unix.Close(fd)
	buffer, size := r.scratch(), 0
	for size < len(buffer) {
		n, err := unix.Read(fd, buffer[size:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, false
		}
		if size += n; n == 0 || whole {
			break
		}
	}
	return buffer[:size], true
}

// PIDs lists the processes.
func (r *Reader) PIDs() ([]int, error) {
	dir, err := os.Open(r.Root + "/proc")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	pids := make([]int, 0, len(names))
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

// Link returns what one of a process's links points to.
func (r *Reader) Link(pid int, name string) (string, bool) {
	target, err := os.Readlink(r.pathOf(pid, name))
	return target, err == nil
}

// Environ returns the environment that a process started with, which may be longer than the buffer.
func (r *Reader) Environ(pid int) ([]string, bool) {
	data, err := os.ReadFile(r.pathOf(pid, "environ"))
	return strings.Split(string(data), "\x00"), err == nil
}

// Text returns one of a process's files.
func (r *Reader) Text(pid int, name string) (string, bool) {
	data, ok := r.read(pid, name, false)
	return string(data), ok
}

// Argv returns a process's arguments.
func (r *Reader) Argv(pid int) []string {
	data, _ := r.read(pid, "cmdline", true)
	if data = bytes.TrimRight(data, "\x00"); len(data) == 0 {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

// Stat is the useful part of /proc/PID/stat.
type Stat struct {
	Name, State, TTY string
	PPID, PGID, SID  int
	SinceBoot        time.Duration
	IsThread         bool

	CPU                           time.Duration
	Foreground, Nice, ThreadCount int
	VirtualBytes, ResidentPages   int64
}

// Stat reads a process's stat file.
func (r *Reader) Stat(pid int) (Stat, bool) {
	data, _ := r.read(pid, "stat", true)
	return parseStat(string(data))
}

func parseStat(line string) (Stat, bool) {
	// The name may itself hold parentheses and spaces.
	open, end := strings.IndexByte(line, '('), strings.LastIndexByte(line, ')')
	if open < 0 || end < open {
		return Stat{}, false
	}
	stat, field := Stat{Name: line[open+1 : end]}, 2
	for text := range strings.FieldsSeq(line[end+1:]) {
		switch field++; field {
		case 3:
			stat.State = text
		case 4:
			stat.PPID, _ = strconv.Atoi(text)
		case 5:
			stat.PGID, _ = strconv.Atoi(text)
		case 6:
			stat.SID, _ = strconv.Atoi(text)
		case 7:
			device, _ := strconv.ParseUint(text, 10, 64)
			stat.TTY = terminalName(device)
		case 8:
			stat.Foreground, _ = strconv.Atoi(text)
		case 14, 15:
			ticks, _ := strconv.ParseInt(text, 10, 64)
			stat.CPU += time.Duration(ticks) * tick
		case 19:
			stat.Nice, _ = strconv.Atoi(text)
		case 20:
			stat.ThreadCount, _ = strconv.Atoi(text)
		case 22:
			ticks, _ := strconv.ParseInt(text, 10, 64)
			stat.SinceBoot = time.Duration(ticks) * tick
		case 23:
			stat.VirtualBytes, _ = strconv.ParseInt(text, 10, 64)
		case 24:
			stat.ResidentPages, _ = strconv.ParseInt(text, 10, 64)
		case 38: // only threads have no exit signal
			stat.IsThread = text == "-1"
		}
	}
	return stat, field >= 22
}

func terminalName(device uint64) string {
	const consoles, firstSerial, firstPTY, lastPTY = 4, 64, 136, 143
	switch major, minor := int(unix.Major(device)), int(unix.Minor(device)); {
	case device == 0:
		return ""
	case major >= firstPTY && major <= lastPTY:
		return "pts/" + strconv.Itoa((major-firstPTY)*256+minor)
	case major == consoles && minor >= firstSerial:
		return "ttyS" + strconv.Itoa(minor-firstSerial)
	case major == consoles:
		return "tty" + strconv.Itoa(minor)
	}
	return "console"
}

// BootTime is the moment that SinceBoot counts from, in whole seconds so that it is the same for every reader.
func BootTime() time.Time {
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up)
	return time.Now().Add(-time.Duration(up.Nano())).Truncate(time.Second)
}

// Status is the useful part of /proc/PID/status.
type Status struct{ TGID, UID, RealUID, GID int }

// Status reads a process's or a thread's status file.
func (r *Reader) Status(pid int) (Status, bool) {
	data, ok := r.read(pid, "status", true)
	number := func(key string, index int) int {
		_, rest, _ := bytes.Cut(data, []byte("\n"+key+":"))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		if fields := bytes.Fields(line); index < len(fields) {
			n, _ := strconv.Atoi(string(fields[index]))
			return n
		}
		return 0
	}
	return Status{TGID: number("Tgid", 0), RealUID: number("Uid", 0), UID: number("Uid", 1), GID: number("Gid", 0)}, ok
}

// Numbers lists the numbered entries of a process's directory.
func (r *Reader) Numbers(pid int, directory string) []int {
	var numbers []int
	r.eachNumber(pid, directory, func(_, number int, _ string) { numbers = append(numbers, number) })
	slices.Sort(numbers)
	return numbers
}

// EachDescriptor calls visit with each open descriptor and what it points to.
func (r *Reader) EachDescriptor(pid int, visit func(fd int, path string)) {
	r.eachNumber(pid, "fd", func(dir, fd int, name string) {
		link := r.scratch()[:unix.PathMax]
		if n, err := unix.Readlinkat(dir, name, link); err == nil {
			visit(fd, string(link[:n]))
		}
	})
}

func (r *Reader) eachNumber(pid int, directory string, visit func(dir, number int, name string)) {
	dir, err := unix.Open(r.pathOf(pid, directory), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(dir)
	var names []string
	for {
		n, err := unix.ReadDirent(dir, r.scratch())
		if err != nil || n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(r.buffer[:n], -1, names)
	}
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil {
			visit(dir, number, name)
		}
	}
}
