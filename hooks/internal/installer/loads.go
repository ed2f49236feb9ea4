package installer

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/system/regularfile"
)

// A Load is evidence that a runtime has accepted a plugin.
type Load struct {
	Version string // the runtime's, if it told the plugin
	At      time.Time
}

// NoteLoad records that a runtime has just loaded a plugin, as the time of an empty file named for the plugin and the version.
func NoteLoad(stateDir, runtime, pluginID, version string) {
	if !consistsOf(pluginID, "0123456789abcdef") {
		return
	}
	dir := loadsDir(stateDir, runtime)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	path := filepath.Join(dir, pluginID+"-"+majorAndMinor(version))
	file, _, err := regularfile.Open(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return
	}
	file.Close()
	now := time.Now()
	_ = os.Chtimes(path, now, now)
}

// Loads lists when a runtime last loaded a plugin, for each of its versions that has.
func Loads(stateDir, runtime, pluginID string) []Load {
	dir := loadsDir(stateDir, runtime)
	entries, _ := os.ReadDir(dir)
	var loads []Load
	for _, entry := range entries {
		if version, ok := strings.CutPrefix(entry.Name(), pluginID+"-"); ok {
			loads = append(loads, Load{Version: version, At: modified(filepath.Join(dir, entry.Name()))})
		}
	}
	return loads
}

func loadsDir(stateDir, runtime string) string { return filepath.Join(stateDir, "loaded", runtime) }

// majorAndMinor keeps daily releases from filling the directory, and anything but numbers out of a file's name.
func majorAndMinor(version string) string {
	const digits = "0123456789"
	major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	minor, _, _ := strings.Cut(rest, ".")
	switch {
	case !consistsOf(major, digits):
		return ""
	case !consistsOf(minor, digits):
		return major
	}
	return major + "." + minor
}

func consistsOf(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}
