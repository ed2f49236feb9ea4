//go:build !linux && !windows

package systemlog

import (
	"fmt"
	"os"
	"os/exec"
)

// MaxBytes is the longest line that arrives whole. The unified log cuts a message at 1 KiB.
const MaxBytes = 1000

// logger is used because macOS has not read its syslog socket since version 12, and the log's own API needs cgo.
const logger = "/usr/bin/logger"

// Send starts logger and does not wait for it. The line goes through a pipe, since a `pkill -f` could match it in the arguments.
func Send(level Level, line []byte) error {
	input, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	_, err = fmt.Fprintf(feed, "%s: %s\n", tag, line) // the unified log drops logger's own tag
	feed.Close()
	if err != nil {
		return err
	}
	priority := "auth.notice" // what is lower is not stored
	if level == Warning {
		priority = "auth.warning"
	}
	cmd := exec.Command(logger, "-p", priority)
	cmd.Stdin = input
	cmd.Env = []string{}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// Check reports why lines cannot be sent. It sends none.
func Check() error {
	_, err := exec.LookPath(logger)
	return err
}
