package systemlog

import (
	"fmt"
	"os"
	"syscall"
)

// MaxBytes is the longest line that arrives whole. rsyslog cuts a message at 8 KiB, header included.
const MaxBytes = 8000

const (
	socketPath   = "/dev/log"
	authFacility = 4 << 3
)

// Send hands over a line, or fails at once if the log cannot take it now. The receiver adds the time.
func Send(level Level, line []byte) error {
	socket, kind, err := connect()
	if err != nil {
		return err
	}
	defer syscall.Close(socket)
	message := fmt.Appendf(nil, "<%d>%s[%d]: %s", authFacility|level, tag, os.Getpid(), line)
	if kind == syscall.SOCK_STREAM {
		message = append(message, '\n')
	}
	return os.NewSyscallError("send", syscall.Sendto(socket, message, syscall.MSG_NOSIGNAL, nil))
}

// Check reports why lines cannot be sent. It sends none.
func Check() error {
	socket, _, err := connect()
	if err != nil {
		return err
	}
	return syscall.Close(socket)
}

// connect also tries a stream, as which syslog-ng may listen.
func connect() (socket, kind int, err error) {
	for _, kind = range []int{syscall.SOCK_DGRAM, syscall.SOCK_STREAM} {
		socket, err = syscall.Socket(syscall.AF_UNIX, kind|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
		if err != nil {
			break
		}
		err = syscall.Connect(socket, &syscall.SockaddrUnix{Name: socketPath})
		if err == nil {
			return socket, kind, nil
		}
		syscall.Close(socket)
		if err != syscall.EPROTOTYPE {
			break
		}
	}
	return 0, 0, &os.PathError{Op: "connect", Path: socketPath, Err: err}
}
