package boundary

import (
	"os"
	"os/signal"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const lastSignal = 64

// A signalSet has bit n-1 set for signal n, as the kernel's has.
type signalSet uint64

func setOf(sig unix.Signal) signalSet { return 1 << (sig - 1) }

func (s signalSet) list() []unix.Signal {
	var signals []unix.Signal
	for sig := unix.Signal(1); sig <= lastSignal; sig++ {
		if s&setOf(sig) != 0 {
			signals = append(signals, sig)
		}
	}
	return signals
}

// maskSignals changes the calling thread's mask, and returns the old one.
func maskSignals(how int, set signalSet) (old signalSet) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGPROCMASK, uintptr(how), uintptr(unsafe.Pointer(&set)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
	return old
}

// An action is the kernel's struct sigaction, which starts with the handler.
type action [4]uintptr

const (
	defaultHandler = 0
	ignoreHandler  = 1
)

// swapAction sets a signal's action, unless next is nil, and returns the old one.
// Package os/signal offers no way back to the kernel's default action.
func swapAction(sig unix.Signal, next *action) (old action) {
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
	return old
}

// ignoredSignals lists those that this process was started ignoring. Go has forgotten all but these.
func ignoredSignals() (set signalSet) {
	for _, sig := range []unix.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		if swapAction(sig, nil)[0] == ignoreHandler {
			set |= setOf(sig)
		}
	}
	return set
}

// raise makes this process take the default action for sig, and with group the rest of its
// process group too. It returns if that action leaves the process running, or once it is continued.
func raise(sig unix.Signal, group bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	old := swapAction(sig, &action{ignoreHandler})
	defer swapAction(sig, &old)
	if group {
		_ = unix.Kill(0, sig)
	}
	swapAction(sig, &action{defaultHandler})
	defer maskSignals(unix.SIG_SETMASK, maskSignals(unix.SIG_UNBLOCK, setOf(sig)))
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
}

// discardSignals makes this process outlive every signal that it can. Unlike ignoring them, this is not inherited.
func discardSignals() { signal.Notify(make(chan os.Signal, 1)) }

// reachesGroup reports whether sig is one that terminals and runtimes send to a whole job.
// The client cannot tell whether it was sent to its process or to its group.
func reachesGroup(sig unix.Signal) bool {
	switch sig {
	case unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGKILL,
		unix.SIGSTOP, unix.SIGTSTP, unix.SIGCONT, unix.SIGWINCH:
		return true
	}
	return false
}

// catchSignals sends to c every signal that the client passes on. Each takes a round trip
// between threads to register, so the many real-time ones follow while the command starts.
func catchSignals(c chan<- os.Signal) {
	signal.Notify(c, unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2,
		unix.SIGWINCH, unix.SIGTSTP, unix.SIGCONT, unix.SIGALRM, unix.SIGABRT, unix.SIGPIPE,
		unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP, unix.SIGSYS,
		unix.SIGXCPU, unix.SIGXFSZ, unix.SIGVTALRM, unix.SIGIO, unix.SIGPWR)
	time.AfterFunc(time.Millisecond, func() {
		const firstFreeRealTime = 35 // C libraries keep 32 to 34, so Go leaves them alone
		for sig := unix.Signal(firstFreeRealTime); sig <= lastSignal; sig++ {
			signal.Notify(c, sig)
		}
	})
}
