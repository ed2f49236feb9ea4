//go:build unix

package payload

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// withDeadline makes reads from a file fail once they would block past the deadline.
// It polls, which costs less than the goroutine and timer that would do the same.
func withDeadline(r io.Reader, deadline time.Time) io.Reader {
	if file, ok := r.(*os.File); ok {
		return polledFile{file, deadline}
	}
	return r
}

type polledFile struct {
	file     *os.File
	deadline time.Time
}

func (p polledFile) Read(buf []byte) (int, error) {
	for {
		wait := max(time.Until(p.deadline).Milliseconds()+1, 0)
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(p.file.Fd()), Events: unix.POLLIN}}, int(wait))
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err == nil && ready == 0:
			return 0, os.ErrDeadlineExceeded
		}
		return p.file.Read(buf)
	}
}
