package tamper

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/shellparse"
)

const unknowable = ", and what it would hold afterwards cannot be worked out (an edit with a file tool can be)"

// content is what a file would hold. A removed one is empty.
func content(change shellparse.FileChange) (text string, known bool) {
	if change.Removed || change.Dir {
		return "", true
	}
	return change.Content()
}

// breaksProgram lets the program be replaced by another guardctl, or by what may be one, such as a download.
func (w *Watch) breaksProgram(path string, change shellparse.FileChange) string {
	if w.disk.lstat(path) == nil {
		return ""
	}
	_, isText := content(change)
	if isText || !change.Executable || change.Source != "" && !isGuardctl(change.Source) {
		return path + " is the program that the hook runs (it may be upgraded in place)"
	}
	return ""
}

// isGuardctl looks for the module's name, which Go writes into every program.
func isGuardctl(path string) bool {
	const mark, chunk = "github.com/guardctl/guardctl/", 1 << 20
	f, info, err := regularfile.Open(path, os.O_RDONLY)
	if err != nil {
		return regularfile.Missing(err) // a step that is not modelled may build it
	}
	defer f.Close()
	buffer := make([]byte, chunk+len(mark))
	for at := int64(0); at < min(info.Size(), 256*chunk); at += chunk {
		n, err := f.ReadAt(buffer, at)
		if bytes.Contains(buffer[:n], []byte(mark)) {
			return true
		}
		if err != nil && err != io.EOF {
			break
		}
	}
	return false
}

// breaksConfig lets entries be added, and a broken file be mended. The switches are the user's.
func (w *Watch) breaksConfig(path string, change shellparse.FileChange) string {
	old := config.Parse(path, read(path))
	text, known := content(change)
	next := config.Parse(path, []byte(text))
	hasEntries := len(old.Protect)+len(old.Wrappers)+len(old.StopCommands) > 0
	hasSwitches := old.SpareBystanders != nil || old.Watch != config.Watch{} || old.SystemLog || old.Bundle != nil
	switch {
	case !known && hasEntries:
		return path + " lists what the guard protects" + unknowable
	case !known && (hasSwitches || w.mentions(path, "bystanders", "rescue", "leftovers", "limits", "system_log", "bundle")):
		return path + " has switches and limits that are for the user to set" + unknowable
	case !known:
		return ""
	case !reflect.DeepEqual(next.SpareBystanders, old.SpareBystanders):
		return path + " would change spare_bystanders, which is for the user to set"
	case !reflect.DeepEqual(next.Watch, old.Watch):
		return path + " would change rescue, leftovers or [limits], which are for the user to set"
	case next.SystemLog != old.SystemLog:
		return path + " would change system_log, which is for the administrator to set"
	case !reflect.DeepEqual(next.Bundle, old.Bundle):
		return path + " would change [bundle], which is for the user to set"
	case containsAll(next.Protect, old.Protect) && containsAll(next.Wrappers, old.Wrappers) && containsAll(next.StopCommands, old.StopCommands):
		return ""
	}
	return path + " would lose entries that the guard goes by"
}

func containsAll[T comparable](list, wanted []T) bool {
	return !slices.ContainsFunc(wanted, func(entry T) bool { return !slices.Contains(list, entry) })
}

// breaksPolicy objects to any change, since even an added line can widen an exception.
func breaksPolicy(path string, change shellparse.FileChange) string {
	if leavesAsIs(path, change) {
		return ""
	}
	return path + " is policy that the guard enforces"
}

func breaksPull(path string, change shellparse.FileChange) string {
	if leavesAsIs(path, change) {
		return ""
	}
	return path + " is a part of how the guard pulls its policy"
}

// plantsBundle objects to anything in the place of the pulled files' directory, since it could come with a bundle in it.
func plantsBundle(path string, change shellparse.FileChange) string {
	if change.Removed {
		return ""
	}
	return path + " is where the guard keeps the policy that it pulls"
}

func leavesAsIs(path string, change shellparse.FileChange) bool {
	text, known := content(change)
	return known && text == string(read(path))
}

// joinsPolicy objects to a new file that could redefine what existing policy relies on.
// One with a package of its own can only add denials.
func (w *Watch) joinsPolicy(path string, change shellparse.FileChange) string {
	if filepath.Ext(path) != ".rego" || (config.Source{Path: path}).IsTest() || change.Removed || w.disk.lstat(path) != nil {
		return ""
	}
	for _, policy := range config.Policies(w.Dirs, false) {
		if !w.disk.sameDir(filepath.Dir(path), policy.Dir) {
			continue
		}
		text, known := content(change)
		root := packageRoot(text)
		shared := slices.ContainsFunc(policy.Sources, func(s config.Source) bool { return packageRoot(s.Text) == root })
		if !known || shared || root == "guardctl" {
			return path + " could change the meaning of the policy beside it (a new rule needs a package of its own)"
		}
	}
	return ""
}

// packageRoot returns the first part of a Rego file's package name.
func packageRoot(text string) string {
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n.[\ufeff", r) })
		if len(words) > 1 && words[0] == "package" {
			return words[1]
		}
	}
	return ""
}

func (w *Watch) breaksSettings(f model.GuardFile, change shellparse.FileChange) string {
	old := read(f.Path)
	text, known := content(change)
	next := []byte(text)
	if f.Holds != nil && f.Holds(old) && !f.Holds(next) {
		if known {
			return f.Path + " would no longer set the guard up"
		}
		if !change.WasRead || w.mentions(f.Path, "guardctl", "hook", "--watch", "plugin", "extension", "pretooluse", "beforetool") {
			return f.Path + " sets the guard up" + unknowable
		}
	}
	if f.SwitchesOff != nil && !f.SwitchesOff(old) {
		if f.SwitchesOff(next) {
			return f.Path + " would switch the hook off"
		}
		if !known && w.mentions(f.Path, "disableallhooks", "hooksconfig", "managedhooksonly", "disabled_plugins", "disabled-hooks", "safe_mode", "code_simple") {
			return f.Path + " can switch the hook off" + unknowable
		}
	}
	return ""
}

// mentions is the fallback for an edit whose result is not known: it goes by whether the request
// speaks of the guard, apart from in the names of the directories above the file.
func (w *Watch) mentions(path string, words ...string) bool {
	text := strings.ToLower(strings.ReplaceAll(w.Request.Text, filepath.Dir(filepath.Dir(path)), ""))
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
