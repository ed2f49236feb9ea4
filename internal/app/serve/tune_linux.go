package serve

import "github.com/guardctl/guardctl/internal/system/procfs"

func keepProcessesOpen() { procfs.KeepCommandLinesOpen() }
