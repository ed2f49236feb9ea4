package procfs

import (
	"bytes"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Self is the directory of this process.
const Self = "/proc/self"

const (
	// smallFileBytes holds most files, so that a Reader is cheap to make for one of them.
	smallFileBytes = 2 << 10

	// maxArgvBytes is as much of a command line as procps looks at.
	maxArgvBytes = 128 << 10

	listingBytes = 32 << 10
	noLimit      = math.MaxInt
)

// Dir returns the directory of a process or a thread.
func Dir(id int) string { return "/proc/" + strconv.Itoa(id) }

// A Reader reads the files of processes through one buffer. The zero value is ready to use.
type Reader struct {
	Root   string // the directory that holds proc, if not the root
	buffer []byte
}

func (r *Reader) pathOf(pid int, name string) string { return r.Root + Dir(pid) + "/" + name }

// scratch returns the buffer, with at least size bytes and what it held before.
func (r *Reader) scratch(size int) []byte {
	if len(r.buffer) < size {
		r.buffer = append(r.buffer, make([]byte, size-len(r.buffer))...)
	}
	return r.buffer
}

// read returns at most limit bytes of a file, valid until the next call. The kernel
// gives a file that is whole as fast as it is asked for, so a short read is its end.
func (r *Reader) read(path string, limit int, whole bool) ([]byte, error) {
	fd, err := open(path)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	return r.readFrom(fd, limit, whole)
}

func open(path string) (fd int, err error) { return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0) }

func (r *Reader) readFrom(fd, limit int, whole bool) ([]byte, error) {
	size := 0
	for size < limit {
		room := r.scratch(max(smallFileBytes, 2*size))[size:]
		n, err := unix.Pread(fd, room, int64(size))
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		size += n
		if n == 0 || whole && n < len(room) {
			break
		}
	}
	return r.buffer[:min(size, limit)], nil
}

// Text returns any file under /proc, or "". Unlike os.ReadFile, it starts no poller.
func Text(path string) string {
	data, _ := new(Reader).read(path, noLimit, false)
	return string(data)
}

// LastNumber returns the number that a file ends in, or zero.
func LastNumber(path string) int {
	text := strings.TrimSpace(Text(path))
	number, _ := strconv.Atoi(text[strings.LastIndexByte(text, ' ')+1:])
	return number
}

// PIDLimit returns the number at which PIDs wrap around, or zero.
func PIDLimit() int { return LastNumber("/proc/sys/kernel/pid_max") }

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
	keepOnly(pids)
	return pids, err
}

// Link returns what one of a process's links points to.
func (r *Reader) Link(pid int, name string) (string, bool) {
	target, err := os.Readlink(r.pathOf(pid, name))
	return target, err == nil
}

// Environ returns the environment that a process started with.
func (r *Reader) Environ(pid int) ([]string, bool) {
	data, err := r.read(r.pathOf(pid, "environ"), noLimit, false)
	return strings.Split(string(data), "\x00"), err == nil
}

// Text returns one of a process's files.
func (r *Reader) Text(pid int, name string) (string, bool) {
	data, err := r.read(r.pathOf(pid, name), noLimit, false)
	return string(data), err == nil
}

// Argv returns a process's arguments.
func (r *Reader) Argv(pid int) []string {
	data := bytes.TrimRight(r.commandLine(pid), "\x00")
	if len(data) == 0 {
		return nil
	}
	return strings.Split(string(data), "\x00")
}

// Numbers lists the numbered entries of a process's directory.
func (r *Reader) Numbers(pid int, directory string) []int {
	var numbers []int
	_ = r.eachNumber(r.pathOf(pid, directory), func(_, number int, _ string) { numbers = append(numbers, number) })
	slices.Sort(numbers)
	return numbers
}

// EachDescriptor calls visit with each open descriptor and what it points to.
func (r *Reader) EachDescriptor(pid int, visit func(fd int, path string)) {
	_ = r.eachNumber(r.pathOf(pid, "fd"), func(dir, fd int, name string) {
		link := r.scratch(unix.PathMax)
		if n, err := unix.Readlinkat(dir, name, link); err == nil {
			visit(fd, string(link[:n]))
		}
	})
}

// InheritedDescriptors lists this process's descriptors that stay open across exec.
func InheritedDescriptors() ([]int, error) {
	var inherited []int
	err := new(Reader).eachNumber(Self+"/fd", func(_, fd int, _ string) {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			inherited = append(inherited, fd)
		}
	})
	return inherited, err
}

// DescriptorPID returns the process behind one of a thread's descriptors, and whether that is a pidfd.
func (r *Reader) DescriptorPID(thread, fd int) (pid int, isPidfd bool, err error) {
	info, err := r.read(r.pathOf(thread, "fdinfo/"+strconv.Itoa(fd)), noLimit, true)
	_, rest, isPidfd := strings.Cut(string(info), "\nPid:\t")
	return numberAt(rest, 0), isPidfd, err
}

func (r *Reader) eachNumber(path string, visit func(dir, number int, name string)) error {
	dir, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	var names []string
	for {
		n, err := unix.ReadDirent(dir, r.scratch(listingBytes))
		if err != nil {
			return err
		}
		if n == 0 {
			break
		}
		_, _, names = unix.ParseDirent(r.buffer[:n], -1, names)
	}
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil {
			visit(dir, number, name)
		}
	}
	return nil
}
