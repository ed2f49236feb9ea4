// Package tamper tells which changes to files would take the guard away from the running agent:
// its program, its added or pulled policy and configuration, its entry in the runtime's settings, or an off switch.
package tamper

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/shellparse"
)

// A Watch knows the files that keep one agent guarded. It serves one request, and reads nothing
// until that request changes a file.
type Watch struct {
	Request  model.Request
	Profiles []model.Profile // of the runtimes that the agent may be
	Dirs     []config.Dir
	Program  bool // the guard is this program, rather than a part of the runtime

	files []file
	disk  disk
}

// A file keeps the guard on. Its function says why a new state would not, or returns "".
type file struct {
	path   string
	breaks func(path string, change shellparse.FileChange) string
}

// Disables says why a change would switch the guard off, or returns "".
func (w *Watch) Disables(change shellparse.FileChange) string {
	if w.files == nil {
		w.files = w.list()
	}
	changed := filepath.FromSlash(change.Path)
	if w.wouldFail(changed, change) {
		return ""
	}
	for _, f := range w.files {
		why := ""
		switch w.disk.relate(changed, f.path) {
		case same:
			why = f.breaks(f.path, change)
		case above:
			why = f.breaks(f.path, shellparse.FileChange{Removed: true})
		}
		if why != "" {
			return why
		}
	}
	return w.joinsPolicy(changed, change)
}

// wouldFail recognises what an unset variable often makes of a path: a change to the root, or a write to a directory.
func (w *Watch) wouldFail(path string, change shellparse.FileChange) bool {
	info := w.disk.lstat(path)
	isWrite := !change.Removed && !change.Dir && change.Source == ""
	return path == filepath.Dir(path) || isWrite && info != nil && info.IsDir()
}

func (w *Watch) list() []file {
	files := []file{}
	if w.Program {
		for _, path := range programPaths() {
			files = append(files, file{path, w.breaksProgram})
		}
	}
	for _, dir := range w.Dirs {
		files = append(files, file{dir.File(), w.breaksConfig})
		files = append(files, bundleFiles(dir)...)
		for _, source := range config.ReadPolicy(dir.Scope, dir.PolicyDir(), false).Sources {
			files = append(files, file{source.Path, breaksPolicy})
		}
	}
	for _, settings := range w.settingsFiles() {
		files = append(files, file{settings.Path, func(_ string, change shellparse.FileChange) string {
			return w.breaksSettings(settings, change)
		}})
	}
	return files
}

// bundleFiles are what a pull has written, and what the next one will trust.
func bundleFiles(dir config.Dir) []file {
	written, _ := dir.BundleSource()
	if written == nil {
		return nil
	}
	files := []file{{dir.BundleFile(), breaksPolicy}, {dir.PullStatusFile(), breaksPull}, {dir.PulledDir(), plantsBundle}}
	source, _ := written.Check()
	for _, path := range []string{source.KeyFile, source.TokenFile, source.CAFile} {
		if path != "" {
			files = append(files, file{path, breaksPull})
		}
	}
	return files
}

func (w *Watch) settingsFiles() []model.GuardFile {
	var files []model.GuardFile
	for _, profile := range w.Profiles {
		if profile.GuardFiles != nil {
			dir, _ := filepath.Abs(w.Request.Dir)
			files = append(files, profile.GuardFiles(dir)...)
		}
	}
	return files
}

// programPaths are this program, as it is and as it was called, and the other half of the pair beside it.
func programPaths() []string {
	suffix := ""
	if runtime.GOOS == "windows" {
		suffix = ".exe"
	}
	self, _ := os.Executable()
	var paths []string
	for _, path := range slices.Compact([]string{self, os.Args[0]}) {
		if dir := filepath.Dir(path); filepath.IsAbs(path) {
			paths = append(paths, path, filepath.Join(dir, "guardctl"+suffix), filepath.Join(dir, "guardhook"+suffix))
		}
	}
	return paths
}

// Uninstalls says why a run of `guardctl uninstall` would remove this agent's guard, or returns "".
func (w *Watch) Uninstalls(u shellparse.Uninstall) string {
	// `claude plugin uninstall` names its runtime by its command.
	named := slices.ContainsFunc(w.Profiles, func(p model.Profile) bool {
		return slices.ContainsFunc(u.Runtimes, func(word string) bool { return model.IsCalled(p, word) })
	})
	if len(u.Runtimes) > 0 && !named || w.isElsewhere(u) {
		return ""
	}
	return "it removes the hook or its watcher from this agent's settings"
}

// isElsewhere reports whether an uninstall works on another home or project than the one that holds the hook.
func (w *Watch) isElsewhere(u shellparse.Uninstall) bool {
	var holders []string
	for _, f := range w.settingsFiles() {
		if f.Holds != nil && f.Holds(read(f.Path)) {
			holders = append(holders, f.Path)
		}
	}
	home, _ := os.UserHomeDir()
	switch {
	case u.Scope == "project" && u.Dir != "":
		inProject := func(path string) bool { return w.disk.relate(filepath.FromSlash(u.Dir), path) == above }
		return len(holders) > 0 && !slices.ContainsFunc(holders, inProject)
	case u.Scope == "user" && u.Home != "" && home != "":
		// A variable such as CLAUDE_CONFIG_DIR keeps settings outside the home in reach.
		outside := func(path string) bool { return !strings.HasPrefix(path, home) }
		return !w.disk.sameDir(filepath.FromSlash(u.Home), home) && !slices.ContainsFunc(holders, outside)
	}
	return false
}

func read(path string) []byte {
	data, _ := regularfile.Read(path, model.MaxSettingsBytes)
	return data
}
