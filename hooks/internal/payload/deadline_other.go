//go:build !unix

package payload

import (
	"io"
	"os"
	"time"
)

// withDeadline makes reads fail once they would block past the deadline.
// A read that is given up on stays blocked until the process ends.
func withDeadline(r io.Reader, deadline time.Time) io.Reader {
	return timedReader{r, deadline}
}

type timedReader struct {
	source   io.Reader
	deadline time.Time
}

func (t timedReader) Read(buf []byte) (int, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	own := make([]byte, min(len(buf), 64<<10))
	go func() {
		n, err := t.source.Read(own)
		done <- result{own[:n], err}
	}()
	select {
	case r := <-done:
		return copy(buf, r.data), r.err
	case <-time.After(time.Until(t.deadline)):
		return 0, os.ErrDeadlineExceeded
	}
}
