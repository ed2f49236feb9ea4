package topology

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// ParsePort reads a port's number, or its name in the services database.
func ParsePort(text, proto string) (int, bool) {
	if port, err := strconv.Atoi(text); err == nil || text == "" {
		return port, err == nil
	}
	services, _ := os.ReadFile("/etc/services")
	for line := range strings.Lines(string(services)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(fields, text) {
			if number, ok := strings.CutSuffix(fields[1], "/"+proto); ok {
				return ParsePort(number, proto)
			}
		}
	}
	return 0, false
}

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
