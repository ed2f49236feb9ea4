package firewall

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/checkin"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// self still names this program after an upgrade has replaced its file.
const self = "/proc/self/exe"

// A Launch describes a program to start inside the firewall.
type Launch struct {
	Helper []string // the command line on which this program calls Helper
	Path   string
	Argv   []string

	// Whole says that the program is the runtime itself, so that no PIDs need be watched for its children.
	Whole bool

	// Env returns the program's environment, given the supervisor's PID if there is one.
	Env func(supervisor ...int) []string

	// Notify is called, from another goroutine, with what the user should know.
	Notify func(message string)

	probe bool
}

// Start launches a program, which gets SIGKILL when the calling thread ends.
func Start(l Launch) (*Tree, error) {
	if err := checkMachine(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	supervisor, newsPipe, err := startSupervisor(l, sockets[0])
	unix.Close(sockets[0])
	if err != nil {
		unix.Close(sockets[1])
		return nil, fmt.Errorf("%w: its supervisor did not start: %w", ErrUnavailable, err)
	}
	t := &Tree{Supervisor: supervisor, notify: l.Notify, finished: make(chan struct{})}
	t.PID, err = startStage(l, l.Env(supervisor), sockets[1])
	if err != nil {
		newsPipe.Close()
		reap(supervisor)
		return nil, err
	}
	go t.listen(newsPipe)
	return t, nil
}

func checkMachine() error {
	if abis(runtime.GOARCH) == nil {
		return errors.New("it is built for amd64 and arm64, not " + runtime.GOARCH)
	}
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system)
	release := unix.ByteSliceToString(system.Release[:])
	// Older kernels never tell the supervisor that the last filtered process has gone.
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err == nil && (major < 5 || major == 5 && minor < 8) {
		return errors.New("it needs Linux 5.8, and this is " + release)
	}
	if me, ok := readTaskAt(procfs.Self); !ok || me.nested() {
		return errors.New("/proc is missing, or belongs to another PID namespace")
	}
	return nil
}

func startSupervisor(l Launch, socket int) (pid int, newsPipe *os.File, err error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, nil, err
	}
	defer null.Close()
	newsPipe, writer, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer writer.Close()
	role := []string{roleSupervisor}
	switch {
	case l.probe:
		role = []string{roleProbeJudge}
	case l.Whole:
		role = append(role, wholeArg)
	}
	pid, err = syscall.ForkExec(self, slices.Concat(l.Helper, role), &syscall.ProcAttr{
		Env:   append([]string{"GOMAXPROCS=2"}, os.Environ()...), // each thread counts against the user's task limit
		Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), stageFD: uintptr(socket), watchdogFD: writer.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		newsPipe.Close()
	}
	return pid, newsPipe, err
}

// noSupervisor in place of a socket has the stage turn to the kernel service.
const noSupervisor = -1

// startStage returns once the stage has become the program. It closes socket.
func startStage(l Launch, env []string, socket int) (int, error) {
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		unix.Close(socket)
		return 0, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	failures := os.NewFile(uintptr(pipe[0]), "stage")
	defer failures.Close()

	// The two descriptors keep their numbers, so as not to displace any that the program should inherit.
	argv := append(slices.Clone(l.Helper), roleStage)
	for _, fd := range []int{socket, pipe[1]} {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, 0)
		argv = append(argv, strconv.Itoa(fd))
	}
	pid, err := syscall.ForkExec(self, slices.Concat(argv, []string{l.Path}, l.Argv), &syscall.ProcAttr{
		Env:   env,
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	unix.Close(socket)
	unix.Close(pipe[1])
	if err != nil {
		return 0, err
	}
	var failed failure
	if json.NewDecoder(failures).Decode(&failed) != nil {
		return pid, nil
	}
	reap(pid)
	return 0, failed.err()
}

func (f failure) err() error {
	switch {
	case !f.Firewall:
		return f.Errno
	case f.Errno != unix.EBUSY:
		return fmt.Errorf("%w: %s", ErrUnavailable, f.Message)
	case checkin.AskCover() != checkin.Outside || os.Getenv(model.SupervisorVar) != "": // an older supervisor does not answer
		return fmt.Errorf("%w: %w", ErrUnavailable, ErrNested)
	}
	return fmt.Errorf("%w: another program, such as WSL or a container engine, holds the one seccomp listener that Linux allows", ErrUnavailable)
}

func reap(pid int) (status unix.WaitStatus) {
	for {
		if _, err := unix.Wait4(pid, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			return status
		}
	}
}

// CostsSudo reports whether the firewall will keep set-user-ID programs from working, where they work now.
func CostsSudo() bool {
	me, _ := readTaskAt(procfs.Self)
	alreadyLost, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	return me.UID != 0 && me.Capabilities&(1<<unix.CAP_SYS_ADMIN) == 0 && alreadyLost != 1
}
