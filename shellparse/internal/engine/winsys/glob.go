package winsys

import (
	"path"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Glob lists the files that match the wildcards in a slashed path's last part, and reports whether that is all of them.
func Glob(c engine.Context, pattern string) (files []string, complete bool) {
	directory, wanted := path.Split(pattern)
	names, status := c.ReadDir(directory + ".")
	for _, name := range names {
		if topology.Wildcard(wanted, name) {
			files = append(files, directory+name)
		}
	}
	return files, status != engine.Undecided
}
