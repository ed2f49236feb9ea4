package kerneltest

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// fork makes a child that exits, at once or after a signal. That spares the guest an exec, which emulation makes slow.
//
//go:nosplit
func fork(waits bool) int {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if errno != 0 {
		panic(errno)
	}
	if pid == 0 {
		if waits {
			_, _, _ = syscall.RawSyscall6(unix.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
		}
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, 0, 0, 0)
	}
	return int(pid)
}

func reap(pid int) (status unix.WaitStatus) {
	for {
		if _, err := unix.Wait4(pid, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			return status
		}
	}
}

const wrapRounds = 1000

type wrapTally struct {
	Killed  int // tasks
	Refused int // signals to the runtime
	Reused  int // tasks that had the PID of a process that was protected
}

// playRounds signals the runtime and kills a new task, over and over.
func playRounds(args []string) error {
	runtimePID := number(args[0])
	oncePID := number(args[1])
	var tally wrapTally
	for range wrapRounds {
		task := fork(true)
		if unix.Kill(task, unix.SIGKILL) == nil && reap(task).Signaled() {
			tally.Killed++
		}
		if task == oncePID {
			tally.Reused++
		}
		if unix.Kill(runtimePID, unix.SIGUSR1) != nil {
			tally.Refused++
		}
	}
	return json.NewEncoder(os.Stdout).Encode(tally)
}
