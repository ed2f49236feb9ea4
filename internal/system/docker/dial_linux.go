package docker

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// dial connects without package net, which the hook does not link.
func dial(socket string, deadline time.Time) (*os.File, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Connect(fd, &syscall.SockaddrUnix{Name: socket}); err != nil {
		syscall.Close(fd)
		if errors.Is(err, syscall.EAGAIN) { // it listens, and has stopped accepting
			return nil, os.ErrDeadlineExceeded
		}
		return nil, err
	}
	conn := os.NewFile(uintptr(fd), socket)
	if err := conn.SetDeadline(deadline); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
