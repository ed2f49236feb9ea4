package topology

import (
	"os"
	"path"
	"strings"
)

// MountPoint returns where the file system that holds a path is mounted.
func MountPoint(file string) string {
	mounts, _ := os.ReadFile("/proc/self/mounts")
	for ; file != path.Dir(file); file = path.Dir(file) {
		if strings.Contains(string(mounts), " "+strings.ReplaceAll(file, " ", `\040`)+" ") {
			return file
		}
	}
	return "/"
}
