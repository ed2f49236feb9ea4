package watchdog

import (
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModes = unix.TCGETS
	setModes = unix.TCSETSF // also drops unread input, such as mouse reports

	adoptsOrphans = true
)

// adoptOrphans keeps all that the agent starts below this process, however it detaches itself.
func adoptOrphans() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot adopt the agent's orphans: %w", err)
	}
	return nil
}

// tieToWatchdog makes SIGKILL, which cannot be passed on, end the agent all the same.
func tieToWatchdog(agent *syscall.SysProcAttr) { agent.Pdeathsig = syscall.SIGKILL }

func isContinued(status unix.WaitStatus) bool          { return status.Continued() }
func stopSignal(status unix.WaitStatus) syscall.Signal { return status.StopSignal() }

// suspend stops this process as the signal does by default, and returns when it is continued.
// Package os/signal cannot give a stop signal its default action back.
func suspend(s syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var byDefault, caught [8]uint64 // larger than any architecture's struct sigaction
	if s != unix.SIGSTOP && sigaction(s, &byDefault, &caught) {
		defer sigaction(s, &caught, nil)
	}
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), s)
}

func sigaction(s syscall.Signal, action, old *[8]uint64) bool {
	const sigsetBytes = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), sigsetBytes, 0, 0)
	return errno == 0
}

// fromBackground lets change touch the terminal without this job being stopped for it.
func fromBackground(change func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var ttou, old unix.Sigset_t
	ttou.Val[0] = 1 << (unix.SIGTTOU - 1)
	if unix.PthreadSigmask(unix.SIG_BLOCK, &ttou, &old) == nil {
		change()
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil)
	}
}
