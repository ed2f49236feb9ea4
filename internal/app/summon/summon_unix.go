//go:build unix

package summon

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// readIfLocked does without an os.File, which costs more than the calls themselves.
func readIfLocked(path string) (card string, isLocked bool) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", false
	}
	defer syscall.Close(fd)
	if !errors.Is(syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return "", false
	}
	buffer := make([]byte, maxCardBytes)
	n, _ := syscall.Pread(fd, buffer, 1)
	return string(buffer[:max(n, 0)]), true
}

func startDetached(command func() *exec.Cmd) (*os.Process, error) {
	cmd := command()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := cmd.Start()
	return cmd.Process, err
}
