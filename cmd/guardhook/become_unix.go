//go:build unix

package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// become replaces this process with argv, reading payload. That saves a fork and a wait,
// but needs a payload that fits in a pipe.
func become(argv []string, payload []byte) error {
	var pipe [2]int
	if unix.Pipe(pipe[:]) != nil {
		return errors.ErrUnsupported
	}
	_ = unix.SetNonblock(pipe[1], true)
	written, _ := unix.Write(pipe[1], payload)
	unix.Close(pipe[1])
	err := unix.Dup2(pipe[0], unix.Stdin)
	unix.Close(pipe[0])
	if written != len(payload) || err != nil {
		return errors.ErrUnsupported
	}
	return unix.Exec(argv[0], argv, os.Environ())
}
