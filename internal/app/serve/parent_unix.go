//go:build unix

package serve

import (
	"os"
	"time"
)

const parentInterval = 500 * time.Millisecond

func hasEnded(parent int) bool { return os.Getppid() != parent }

// awaitEnd is for a pipe that another process has inherited, and so does not close. It polls,
// because Linux's parent-death signal comes when the thread that started this process ends.
func awaitEnd(parent int) {
	for !hasEnded(parent) {
		time.Sleep(parentInterval)
	}
}
