package firewall

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// self still names this program after an upgrade has replaced its file.
const self = "/proc/self/exe"

// A Launch describes a program to start inside the firewall.
type Launch struct {
	Helper []string // the command line on which this program calls Helper
	Path   string
	Argv   []string

	// Env returns the program's environment, given the supervisor's PID.
	Env func(supervisor int) []string

	// Notify is called, from another goroutine, with what the user should know.
	Notify func(message string)

	probe bool
}

// A Tree is a program running inside the firewall. The caller reaps both processes.
type Tree struct {
	PID, Supervisor int

	mu      sync.Mutex
	runtime *os.File // a pidfd, if the real runtime is not the launched process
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
	t := &Tree{Supervisor: supervisor}
	if t.PID, err = startStage(l, supervisor, sockets[1]); err != nil {
		newsPipe.Close()
		reap(supervisor)
		return nil, err
	}
	go t.listen(newsPipe, l.Notify)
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
	role := roleSupervisor
	if l.probe {
		role = roleProbeJudge
	}
	pid, err = syscall.ForkExec(self, append(slices.Clone(l.Helper), role), &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), stageFD: uintptr(socket), watchdogFD: writer.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		newsPipe.Close()
	}
	return pid, newsPipe, err
}

// startStage returns once the stage has become the program. It closes socket.
func startStage(l Launch, supervisor, socket int) (int, error) {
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
		Env:   l.Env(supervisor),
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
	case os.Getenv(model.SupervisorVar) != "":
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

func (t *Tree) listen(pipe *os.File, notify func(string)) {
	defer pipe.Close()
	for decoder := json.NewDecoder(pipe); ; {
		var n news
		switch err := decoder.Decode(&n); {
		case err != nil:
			notify("the firewall's supervisor has died; the calls that it checked now fail, so restart the agent")
			return
		case n.Done:
			return
		case n.Runtime != 0:
			t.follow(n.Runtime)
		default:
			notify(n.Notice)
		}
	}
}

func (t *Tree) follow(pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.runtime.Close()
	t.runtime = nil
	if fd, err := unix.PidfdOpen(pid, 0); err == nil {
		t.runtime = os.NewFile(uintptr(fd), "pidfd")
	}
}

// RuntimeSignal returns the signal that killed the real runtime behind a launcher, which many launchers
// keep to themselves. It is zero if there was none, and always before Linux 6.15.
func (t *Tree) RuntimeSignal() syscall.Signal {
	t.mu.Lock()
	defer t.mu.Unlock()
	info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
	if t.runtime == nil || unix.IoctlPidfdInfo(int(t.runtime.Fd()), &info) != nil || info.Mask&unix.PIDFD_INFO_EXIT == 0 {
		return 0
	}
	if status := syscall.WaitStatus(info.Exit_code); status.Signaled() {
		return status.Signal()
	}
	return 0
}

// CostsSudo reports whether the firewall will keep set-user-ID programs from working, where they work now.
func CostsSudo() bool {
	me, _ := readTaskAt(procfs.Self)
	alreadyLost, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	return me.UID != 0 && me.Capabilities&(1<<unix.CAP_SYS_ADMIN) == 0 && alreadyLost != 1
}
