package boundary

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// A request is a command, with what it inherits other than its settings.
type request struct {
	program string
	dir     string
	argv    []string
	env     []string

	// files maps the command's descriptor numbers, and the keys below, to descriptors of this process.
	files  map[int]int
	placed []int
}

// Keys of request.files that the command does not get.
const (
	fileDir      = -1 - iota // the working directory, in case its path leads nowhere
	fileMaster               // the master side of the command's terminal
	fileSlave                // and its slave side
	fileTerminal             // the client's terminal
)

// newRequest describes argv as this process would run it.
func newRequest(argv []string) (*request, error) {
	program, err := findProgram(argv[0])
	if err != nil {
		return nil, err
	}
	r := &request{program: program, argv: argv, env: os.Environ()}
	if r.files, err = inheritedFiles(); err != nil {
		return nil, &Error{"cannot list the open descriptors: " + err.Error(), "mount /proc"}
	}
	r.dir, _ = unix.Getwd()
	if r.files[fileDir], err = unix.Open("/proc/self/cwd", unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return nil, &Error{"cannot open the working directory: " + err.Error(), "change to another directory"}
	}
	return r, nil
}

// findProgram searches as execvp does.
func findProgram(name string) (string, error) {
	if _, set := os.LookupEnv("PATH"); !set {
		_ = os.Setenv("PATH", "/bin:/usr/bin")
		defer os.Unsetenv("PATH")
	}
	program, err := exec.LookPath(name)
	if err == nil || errors.Is(err, exec.ErrDot) {
		return program, nil
	}
	cause := errors.Unwrap(err)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathError.Err
	}
	return "", &Error{fmt.Sprintf("cannot run %q: %v", name, cause), "give a program and its arguments; for a shell line, use sh -c 'LINE'"}
}

// inheritedFiles lists the descriptors that a child would inherit. It marks them close-on-exec,
// since a keeper that held one would keep the caller's pipes open for as long as it lives.
func inheritedFiles() (map[int]int, error) {
	inherited, err := procfs.InheritedDescriptors()
	files := map[int]int{}
	for _, fd := range inherited {
		unix.CloseOnExec(fd)
		files[fd] = fd
	}
	return files, err
}

func (r *request) send(c conn) error {
	words := slices.Concat([]string{r.program, r.dir}, r.argv, r.env)
	if err := c.send(message{kindRequest, uint32(len(r.argv)), words}); err != nil {
		return err
	}
	return c.sendDescriptors(r.files)
}

func receiveRequest(c conn) (*request, error) {
	m, err := readMessage(c)
	if err != nil {
		return nil, err
	}
	r, err := decodeRequest(m)
	if err != nil {
		return nil, err
	}
	if err := c.receiveDescriptors(r.files); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func decodeRequest(m message) (*request, error) {
	if m.kind != kindRequest || m.value == 0 || int64(m.value)+2 > int64(len(m.words)) {
		return nil, errMalformed
	}
	end := 2 + m.value
	return &request{program: m.words[0], dir: m.words[1], argv: m.words[2:end], env: m.words[end:], files: map[int]int{}}, nil
}

func (r *request) close() {
	for _, fd := range r.files {
		unix.Close(fd)
	}
	for _, fd := range r.placed {
		unix.Close(fd)
	}
}

// highFiles lists the descriptor numbers that are near the limit of s, or past it, as a shell
// leaves them after `ulimit -n`. ForkExec needs free numbers above the highest that it is given.
func (r *request) highFiles(s standing) (numbers []int) {
	for number := range r.files {
		if number > unix.Stderr && uint64(number) >= s.limits[unix.RLIMIT_NOFILE].Cur/2 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// place opens the given numbers in this process, where they are free, for every child to inherit.
// A number past the hard limit that the boundary was founded with cannot be had, and stays closed.
func (r *request) place(numbers []int) {
	var limit unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &limit)
	_ = unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: limit.Max, Max: limit.Max})
	for _, number := range numbers {
		fd, err := unix.FcntlInt(uintptr(r.files[number]), unix.F_DUPFD, number)
		if err == nil && fd != number {
			unix.Close(fd)
			continue
		}
		unix.Close(r.files[number])
		delete(r.files, number)
		if err == nil {
			r.placed = append(r.placed, fd)
		}
	}
}

// start runs the command as a child of the calling thread.
func (r *request) start(sys *syscall.SysProcAttr) (int, error) {
	attr := &syscall.ProcAttr{Dir: r.directory(), Env: r.env, Sys: sys}
	for number, fd := range r.files {
		if number < 0 || number >= maxDescriptors {
			continue
		}
		for len(attr.Files) <= number {
			attr.Files = append(attr.Files, ^uintptr(0)) // closed
		}
		attr.Files[number] = uintptr(fd)
	}
	pid, err := syscall.ForkExec(r.program, r.argv, attr)
	if errors.Is(err, unix.ENOEXEC) { // a script without a #! line
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh", r.program}, r.argv[1:]...), attr)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot run %q: %w", r.argv[0], err)
	}
	return pid, nil
}

// directory prefers the path, because the descriptor belongs to the client's mount namespace,
// where getcwd would find the directory unreachable, and /proc is another file system.
func (r *request) directory() string {
	var byPath, byDescriptor unix.Stat_t
	fd := r.files[fileDir]
	if unix.Stat(r.dir, &byPath) == nil && unix.Fstat(fd, &byDescriptor) == nil &&
		(byPath.Dev == byDescriptor.Dev && byPath.Ino == byDescriptor.Ino || strings.HasPrefix(r.dir+"/", "/proc/")) {
		return r.dir
	}
	return "/proc/self/fd/" + strconv.Itoa(fd)
}
