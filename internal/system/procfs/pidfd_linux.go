package procfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// AwaitExit returns when the process behind a non-blocking pidfd has ended. It waits in Go's poller, and so takes no thread.
func AwaitExit(pidfd *os.File) error {
	conn, err := pidfd.SyscallConn()
	if err != nil {
		return err
	}
	return conn.Read(func(fd uintptr) bool {
		for {
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			if !errors.Is(err, unix.EINTR) {
				return ready > 0
			}
		}
	})
}
