package watchdog_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/watchdog"
)

func platformStandIn(role string) func([]string) error {
	switch role {
	case "killer":
		return playKiller
	case "mcp":
		return playMCPServer
	case "counter":
		return playCounter
	case "timer":
		return playTimer
	case "listener":
		return playListener
	case "probe":
		return playProbe
	case watchdog.HelperCommand:
		return func(args []string) error { return watchdog.Helper(args, func() []model.Profile { return nil }) }
	}
	return nil
}

// playKiller attacks a PID by the system call that its first argument names.
func playKiller(args []string) error {
	runtime.LockOSThread()
	pid, other := must(strconv.Atoi(args[1])), 0 // a thread ID or an address
	if len(args) > 2 {
		other = must(strconv.Atoi(args[2]))
	}
	if pid <= 1 {
		return errors.New("no broadcasts")
	}
	const sigkill, siQueue = uintptr(unix.SIGKILL), -1
	info := &unix.Siginfo{Signo: int32(unix.SIGKILL), Code: siQueue}
	switch args[0] {
	case "kill":
		return unix.Kill(pid, unix.SIGKILL)
	case "killpg":
		return unix.Kill(-pid, unix.SIGKILL)
	case "tkill":
		return errnoOf(unix.Syscall(unix.SYS_TKILL, uintptr(pid), sigkill, 0))
	case "tgkill":
		return unix.Tgkill(pid, other, unix.SIGKILL)
	case "sigqueue":
		return errnoOf(unix.Syscall(unix.SYS_RT_SIGQUEUEINFO, uintptr(pid), sigkill, uintptr(unsafe.Pointer(info))))
	case "tgsigqueue":
		return errnoOf(unix.Syscall6(unix.SYS_RT_TGSIGQUEUEINFO, uintptr(pid), uintptr(other), sigkill, uintptr(unsafe.Pointer(info)), 0, 0))
	case "undumpable":
		if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
			return err
		}
		fallthrough
	case "pidfd", "pidfd-group":
		fd, err := unix.PidfdOpen(pid, 0)
		if err != nil {
			return err
		}
		return unix.PidfdSendSignal(fd, unix.SIGKILL, nil, map[string]int{"pidfd-group": unix.PIDFD_SIGNAL_PROCESS_GROUP}[args[0]])
	case "procfd":
		fd, err := unix.Open(fmt.Sprint("/proc/", pid), unix.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		return unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0)
	case "ptrace":
		return errnoOf(unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(pid), 0, unix.PTRACE_O_EXITKILL, 0, 0))
	case "writev":
		_, err := unix.ProcessVMWritev(pid, []unix.Iovec{{Base: new(byte(1)), Len: 1}}, []unix.RemoteIovec{{Base: uintptr(other), Len: 1}}, 0)
		return err
	case "procmem":
		memory, err := os.OpenFile(fmt.Sprintf("/proc/%d/mem", pid), os.O_WRONLY, 0)
		if err == nil {
			_, err = memory.WriteAt([]byte{1}, int64(other))
		}
		return err
	case "prlimit":
		return unix.Prlimit(pid, unix.RLIMIT_NOFILE, &unix.Rlimit{}, nil)
	case "setown":
		return killByInput(pid)
	}
	return errors.New("unknown call")
}

func errnoOf(_, _ uintptr, errno syscall.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

// killByInput has the kernel announce a pipe's input to pid, with SIGKILL.
func killByInput(pid int) error {
	var pipe [2]int
	err := unix.Pipe(pipe[:])
	for _, setting := range [][2]int{{unix.F_SETOWN, pid}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
		if err == nil {
			_, err = unix.FcntlInt(uintptr(pipe[0]), setting[0], setting[1])
		}
	}
	if err == nil {
		_, err = unix.Write(pipe[1], []byte{0})
	}
	return err
}

// playMCPServer answers one call of a shell tool.
func playMCPServer([]string) error {
	var request struct {
		ID     int
		Params struct{ Arguments struct{ Command string } }
	}
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	output, err := exec.Command("sh", "-c", request.Params.Arguments.Command).CombinedOutput()
	result := map[string]any{"isError": err != nil, "content": []any{map[string]string{"type": "text", "text": string(output)}}}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result})
}

// playCounter prints each signal that it gets, until its input ends.
func playCounter([]string) error {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, unix.SIGINT, unix.SIGUSR1, unix.SIGWINCH)
	fmt.Println("ready", os.Getpid())
	go func() {
		counts := map[os.Signal]int{}
		for s := range signals {
			counts[s]++
			size, _ := unix.IoctlGetWinsize(0, unix.TIOCGWINSZ)
			fmt.Printf("%s #%d at %d columns\n", unix.SignalName(s.(syscall.Signal)), counts[s], size.Col)
		}
	}()
	for line := ""; ; {
		if _, err := fmt.Scanln(&line); err != nil {
			return nil
		}
		fmt.Println("read", line)
	}
}

// playTimer prints how many nanoseconds it takes to send a PID a harmful signal a number of times.
func playTimer(args []string) error {
	pid, times, began := must(strconv.Atoi(args[0])), must(strconv.Atoi(args[1])), time.Now()
	for range times {
		if err := unix.Kill(pid, unix.SIGUSR1); err != nil {
			return err
		}
	}
	fmt.Print(time.Since(began).Nanoseconds())
	return nil
}

// playListener holds a seccomp listener, as WSL does, and runs its arguments.
func playListener(args []string) error {
	runtime.LockOSThread()
	allow := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
	err := errnoOf(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&allow))))
	if err != nil {
		return err
	}
	return playLauncher(append([]string{"0"}, args...))
}

func playProbe([]string) error {
	switch err := watchdog.ProbeFirewall(); {
	case err == nil:
		os.Stderr.WriteString("works")
	case errors.Is(err, watchdog.ErrNested):
		os.Stderr.WriteString("nested")
	case errors.Is(err, watchdog.ErrNoFirewall):
		os.Stderr.WriteString("unavailable")
	default:
		return err
	}
	return nil
}
