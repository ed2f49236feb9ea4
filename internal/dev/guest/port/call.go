//go:build linux

package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// call runs a command in the guest, and returns its exit status.
func call(dir, command string) (int, error) {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		return 0, err
	}
	socket, err := claimPort(dir)
	if err != nil {
		return 0, err
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	if err := awaitGuest(conn, replies); err != nil {
		return 0, err
	}
	id := rand.Text()
	if err := json.NewEncoder(conn).Encode(request{ID: id, Command: command, InputSize: int64(len(input))}); err != nil {
		return 0, err
	}
	if _, err := conn.Write(input); err != nil {
		return 0, err
	}
	return relay(replies, id)
}

// claimPort locks a port that no other call uses, until this process exits.
func claimPort(dir string) (string, error) {
	sockets, _ := filepath.Glob(filepath.Join(dir, "port[0-9]"))
	for _, socket := range sockets {
		lock, err := syscall.Open(socket+".lock", syscall.O_CREAT|syscall.O_RDWR, 0o600)
		if err != nil {
			return "", err
		}
		if syscall.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			return socket, nil
		}
	}
	return "", fmt.Errorf("none of the guest's %d ports is free", len(sockets))
}

// awaitGuest repeats an empty request until one is answered. What is sent while the guest boots is lost.
func awaitGuest(conn net.Conn, replies *bufio.Reader) error {
	defer func() { _ = conn.SetReadDeadline(time.Time{}) }()
	id := rand.Text()
	for {
		if err := json.NewEncoder(conn).Encode(request{ID: id}); err != nil {
			return err
		}
		_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
		_, err := relay(replies, id)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
}

// relay prints a request's output, up to its exit status.
func relay(replies *bufio.Reader, id string) (int, error) {
	for {
		line, err := replies.ReadBytes('\n')
		if err != nil {
			return 0, fmt.Errorf("the guest stopped answering: %w", err)
		}
		var r reply
		if json.Unmarshal(line, &r) != nil || r.ID != id {
			continue
		}
		_, _ = os.Stdout.Write(r.Stdout)
		_, _ = os.Stderr.Write(r.Stderr)
		if r.Status != nil {
			return *r.Status, nil
		}
	}
}
