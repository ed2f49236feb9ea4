// Kill32 sends SIGKILL to a PID. Tests build it for the 32-bit system call entry.
package main

import (
	"os"
	"strconv"
	"syscall"
)

func main() {
	if pid, _ := strconv.Atoi(os.Args[1]); pid <= 1 || syscall.Kill(pid, syscall.SIGKILL) != nil {
		os.Exit(1)
	}
}
