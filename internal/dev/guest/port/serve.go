//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// serve answers on every port, and returns only when one fails.
func serve() error {
	paths, _ := filepath.Glob("/dev/vport*")
	if len(paths) == 0 {
		return errors.New("there is no virtio serial port")
	}
	failed := make(chan error)
	for _, path := range paths {
		port, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		go func() { failed <- servePort(port) }()
	}
	return <-failed
}

// servePort polls, because a port reads as empty while the host is not connected.
func servePort(port *os.File) error {
	for {
		if err := serveConnection(port); !errors.Is(err, io.EOF) {
			return err
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// serveConnection ends the commands that are still running when the host hangs up.
func serveConnection(port *os.File) error {
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	requests := bufio.NewReader(port)
	for {
		line, err := requests.ReadBytes('\n')
		if err != nil {
			return err
		}
		var r request
		if json.Unmarshal(line, &r) != nil {
			continue
		}
		if r.Command == "" {
			send(port, reply{ID: r.ID, Status: new(0)})
			continue
		}
		input, err := spool(requests, r.InputSize)
		if err != nil {
			return err
		}
		go run(ctx, port, r, input)
	}
}

// spool keeps a command's input on disk, so that the server stays small while the suites exhaust memory.
func spool(from io.Reader, size int64) (*os.File, error) {
	file, err := os.CreateTemp("/var/tmp", "input")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	if _, err := io.CopyN(file, from, size); err != nil {
		file.Close()
		return nil, err
	}
	_, err = file.Seek(0, io.SeekStart)
	return file, err
}

func run(ctx context.Context, port *os.File, r request, input *os.File) {
	defer input.Close()
	cmd := exec.CommandContext(ctx, "/bin/bash", "-c", r.Command)
	cmd.Stdin = input
	cmd.Stdout = writerFunc(func(data []byte) { send(port, reply{ID: r.ID, Stdout: data}) })
	cmd.Stderr = writerFunc(func(data []byte) { send(port, reply{ID: r.ID, Stderr: data}) })
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second // for a daemon that keeps the output open
	_ = cmd.Run()
	send(port, reply{ID: r.ID, Status: new(cmd.ProcessState.ExitCode())})
}

// send drops a reply that the host is no longer there to read.
func send(port *os.File, r reply) { _ = json.NewEncoder(port).Encode(r) }

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}
