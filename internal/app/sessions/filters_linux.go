package sessions

import "github.com/guardctl/guardctl/internal/system/procfs"

// filters counts a process's seccomp filters.
func filters(pid int) int {
	status, _ := new(procfs.Reader).Status(pid)
	return status.SeccompFilters
}
