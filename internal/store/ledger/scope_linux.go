package ledger

import (
	"os"
	"strings"
	"syscall"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// noAccessTime keeps a read from becoming another write.
const noAccessTime = syscall.O_NOATIME

// Scope names the boot and the PID namespace, since containers may share a home.
func Scope() string {
	namespace, _ := os.Readlink(procfs.Self + "/ns/pid")
	return strings.TrimSpace(procfs.Text("/proc/sys/kernel/random/boot_id")) + " " + namespace
}
