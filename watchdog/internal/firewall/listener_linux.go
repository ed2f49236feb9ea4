package firewall

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// seccompData, notification and response mirror the kernel's seccomp_data, seccomp_notif and seccomp_notif_resp.
type (
	seccompData struct {
		number uint32
		arch   uint32
		_      uint64
		args   [6]uint64
	}
	notification struct {
		id     uint64
		thread uint32
		_      uint32
		data   seccompData
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
)

// The answers to a held call.
var (
	proceed   = response{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	refuse    = response{errno: -int32(unix.EPERM)}
	succeeded = response{}
)

// A listener is the descriptor on which the kernel offers held calls.
type listener int

// loadFilter puts the calling thread, and whatever it starts or becomes, under the filter.
func loadFilter(p program) (listener, error) {
	// SPEC_ALLOW: older kernels otherwise slow every filtered process with a speculation barrier.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW)
	if canHoldSteady() {
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	header := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return -1, errno
	}
	return listener(fd), nil
}

// canHoldSteady reports whether the kernel can keep signals from interrupting a call that the supervisor has taken.
// It checks the flags before it finds that there is no program.
func canHoldSteady() bool {
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, 0)
	return errno == unix.EFAULT
}

// hurry asks that a held call wake the supervisor on the caller's own CPU. Before Linux 6.6 it does nothing.
func (l listener) hurry() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

// errNoSenders says that the last filtered process has ended.
var errNoSenders = errors.New("no filtered process is left")

// next waits for a held call.
func (l listener) next() (notification, error) {
	for {
		var n notification
		fds := []unix.PollFd{{Fd: int32(l), Events: unix.POLLIN}}
		_, err := unix.Poll(fds, -1)
		switch {
		case err != nil:
		case fds[0].Revents&unix.POLLIN != 0:
			err = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n))
		case fds[0].Revents&unix.POLLHUP != 0:
			err = errNoSenders
		case fds[0].Revents&unix.POLLERR != 0: // the kernel's own wait for a lock was interrupted
			continue
		default:
			err = unix.EBADF
		}
		// ENOENT: the sender was interrupted or killed meanwhile.
		if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT) {
			return n, err
		}
	}
}

// waiting reports whether the call is still held, which proves that its thread ID has not been reused.
func (l listener) waiting(id uint64) bool {
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)) == nil
}

// answer releases a held call. It fails only if the sender no longer waits.
func (l listener) answer(id uint64, r response) {
	r.id = id
	_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
}

func (l listener) ioctl(request uintptr, arg unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(arg)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}
