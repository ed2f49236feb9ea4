package boundary

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// ProbeArgs are arguments with which guardctl fails if it can signal this process.
func ProbeArgs() []string {
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return []string{RoleCommand, roleProbe, strconv.Itoa(os.Getpid()), namespace}
}

func probe(pidText, namespace string) error {
	pid, err := strconv.Atoi(pidText)
	if err != nil {
		return errNotByHand
	}
	// In another namespace the same number names another process.
	if own, _ := os.Readlink("/proc/self/ns/pid"); own == namespace && unix.Kill(pid, 0) == nil {
		return errors.New("a command inside the boundary could signal a process outside it")
	}
	return nil
}
