package topology

import (
	"strconv"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

// newNamespaceSource reads the /proc that is mounted for the process init.
func newNamespaceSource(init int) source {
	root := "/proc/" + strconv.Itoa(init) + "/root"
	return &linuxSource{reader: procfs.Reader{Root: root}}
}
