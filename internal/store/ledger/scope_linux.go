package ledger

import (
	"os"
	"strings"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// scope names the boot and the PID namespace, since containers may share a home.
func scope() string {
	namespace, _ := os.Readlink(procfs.Self + "/ns/pid")
	return strings.TrimSpace(procfs.Text("/proc/sys/kernel/random/boot_id")) + " " + namespace
}
