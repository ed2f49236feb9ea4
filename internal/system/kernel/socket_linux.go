package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// patience is how long a service that has hung can hold up a call. Some runtimes give their hooks only five.
const patience = 3 * time.Second

// Present reports whether the service may be there. It costs one system call.
func Present() bool { return syscall.Access(SocketPath, syscall.F_OK) == nil }

func isInstalled() bool {
	return syscall.Access(UnitPath, syscall.F_OK) == nil || syscall.Access(EnablingLink, syscall.F_OK) == nil
}

// exchange does without package net, which would slow every start of the hook.
func exchange(request []byte) ([]byte, error) {
	deadline := time.Now().Add(patience)
	fd, err := connect()
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT) {
		return nil, ErrStopped
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the kernel service: %w", err)
	}
	_, _ = syscall.SendmsgN(fd, request, nil, nil, syscall.MSG_NOSIGNAL) // it fits the buffer, and the reply tells of a failure
	_ = syscall.Shutdown(fd, syscall.SHUT_WR)
	_ = syscall.SetNonblock(fd, true) // for the deadline
	socket := os.NewFile(uintptr(fd), SocketPath)
	defer socket.Close()
	_ = socket.SetReadDeadline(deadline)
	reply, err := io.ReadAll(io.LimitReader(socket, maxReplyBytes))
	if len(reply) == 0 {
		return nil, fmt.Errorf("the kernel service does not answer: %w", cmp.Or(err, io.EOF))
	}
	return reply, nil
}

// connect waits its turn when the queue is full, so that another user's flood does not shut this one out.
func connect() (int, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	_ = syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, new(syscall.NsecToTimeval(int64(patience))))
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: SocketPath})
	}
	if err != nil {
		syscall.Close(fd)
	}
	return fd, err
}
