//go:build unix

package watcher

import (
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func isContained(t *testing.T) bool { return testenv.InNamespaces(t) }

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func playPart(part string, amount int) {
	switch part {
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
	case "share": // with five others
		file, _ := os.CreateTemp("/dev/shm", "watcher")
		os.Remove(file.Name())
		_ = file.Truncate(int64(amount) << 20)
		for range 6 {
			sharer := exec.Command(os.Args[0], "map", strconv.Itoa(amount))
			sharer.Stdin = file
			_ = sharer.Start()
		}
	case "map":
		memory, _ := syscall.Mmap(0, 0, amount<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
		touch(memory)
	}
}
