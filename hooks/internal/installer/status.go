package installer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// A Status says how far one runtime is guarded on this machine.
type Status struct {
	Runtime string
	Title   string
	Command string   // what people type to start it
	Tested  []string // the versions that guardctl was tested with, oldest first

	// Found says that its command is on PATH, or that it has a settings directory.
	Found bool

	// Used says that it has a settings directory, so that this user has started it or installed into it.
	Used bool

	// Hooks has each scope that holds something of guardctl's, or whose file cannot be understood.
	Hooks []Hook
}

// A Hook is the installation in one scope.
type Hook struct {
	Scope adapter.Scope
	Path  string

	// Argv runs the installed command, with a payload on stdin. It is nil unless Installed.
	Argv []string

	// Program is what that command calls if it is there.
	Program string

	// IsPlugin says that the runtime loads the file as code. PluginID is the name under which it announces that.
	// A plugin of the first release has none.
	IsPlugin bool
	PluginID string

	// The runtime calls the hook when all three hold. Problems says why any does not.
	Installed, Enabled, Trusted bool
	Problems                    []Problem

	// Watches says that it starts the watcher.
	Watches bool

	// Outdated says that it guards commands, but lacks the hooks for a session's start or for notes, as an earlier release's does.
	Outdated bool

	// Isolated says that the runtime's shell goes through `guardctl exec`.
	Isolated bool
}

// Live reports whether the runtime will call the hook.
func (h Hook) Live() bool { return h.Installed && h.Enabled && h.Trusted }

// A Problem keeps a hook from being called.
type Problem struct {
	Cause string
	Fix   string
}

// Inspect reads a runtime's settings in every scope.
func Inspect(a *adapter.Adapter, m adapter.Machine) Status {
	status := Status{Runtime: a.Name, Title: a.Title, Command: a.Programs[0], Tested: a.Tested, Found: Found(a, m), Used: isUsed(a, m)}
	for _, scope := range adapter.Scopes {
		hook, ok := inspect(a, m, scope)
		// In the home directory, a project's file is the user's.
		if ok && !slices.ContainsFunc(status.Hooks, func(h Hook) bool { return h.Path == hook.Path }) {
			status.Hooks = append(status.Hooks, hook)
		}
	}
	if hook, ok := inspectClaudePlugin(a, m); ok {
		status.Hooks = append(status.Hooks, hook)
	}
	return status
}

// Found reports whether a runtime seems to be on this machine.
func Found(a *adapter.Adapter, m adapter.Machine) bool {
	if isUsed(a, m) {
		return true
	}
	_, err := exec.LookPath(a.Programs[0])
	return err == nil
}

func isUsed(a *adapter.Adapter, m adapter.Machine) bool {
	info, err := os.Stat(a.Home(m))
	return err == nil && info.IsDir()
}

func inspect(a *adapter.Adapter, m adapter.Machine, scope adapter.Scope) (Hook, bool) {
	entries := a.Entries(m, scope)
	if len(entries) == 0 {
		return Hook{}, false
	}
	hook := Hook{Scope: scope, Path: entries[0].Path, Enabled: true, Trusted: true, Isolated: installedMechanism(entries) != ""}
	reinstall := fmt.Sprintf("guardctl install %s --scope %s", a.Name, scope)
	var err error
	if hook.Argv, err = check(entries[0]); errors.Is(err, adapter.ErrAbsent) {
		return Hook{}, false
	} else if err != nil {
		hook.Problems = []Problem{{err.Error(), "correct the file if need be, then run: " + reinstall}}
		return hook, true
	}
	hook.Installed = true
	hook.Watches = launch.Watches(hook.Argv)
	hook.identify(a.Name)
	if m.OS == "windows" && a.WindowsArgv != nil {
		hook.Argv = a.WindowsArgv(hook.Argv[len(hook.Argv)-1])
	}
	for _, entry := range entries[1:] {
		if entry.Purpose != adapter.Consent && entry.Purpose != adapter.EventHook {
			continue
		}
		switch _, err := check(entry); {
		case err == nil:
		case entry.Purpose == adapter.EventHook:
			hook.Outdated = true
		default:
			hook.Trusted = false
			hook.Problems = append(hook.Problems, Problem{err.Error(), "run: " + reinstall})
		}
	}
	hook.noteSwitches(switches(a, m))
	return hook, true
}

func (h *Hook) noteSwitches(switches []adapter.Switch) {
	for _, off := range switches {
		if file, err := settings.Load(off.Path); err == nil && (h.Scope != adapter.Managed || off.StopsManaged) && off.IsOn(file.Content) {
			h.Enabled = false
			h.Problems = append(h.Problems, Problem{off.Path + " switches the hook off", cmp.Or(off.Fix, "remove "+off.Name+" from it")})
		}
	}
	h.Problems = slices.Compact(h.Problems)
}

func (h *Hook) identify(runtime string) {
	file, _ := settings.Load(h.Path)
	h.IsPlugin = launch.IsPlugin(file.Content)
	if !h.IsPlugin {
		h.Program = launch.ProgramIn(h.Argv[len(h.Argv)-1])
		return
	}
	h.Program = h.Argv[0]
	h.Outdated = !bytes.Contains(file.Content, []byte(launch.Notes))
	h.PluginID = launch.ReadPlugin(file.Content).ID
	if _, err := os.Stat(h.Program); err == nil {
		return
	}
	if _, err := exec.LookPath("guardctl"); err == nil { // which the plugin tries next
		h.Argv = launch.Front{Program: "guardctl"}.Argv(runtime)
	}
}

// InstalledAt returns when the hook in a file was last changed, or else the latest that it can have been.
func InstalledAt(stateDir, path string) time.Time { return openReceipts(stateDir).installedAt(path) }

func check(entry adapter.Entry) (argv []string, err error) {
	file, err := settings.Load(entry.Path)
	if err == nil {
		argv, err = entry.Check(file.Content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Path, err)
	}
	return argv, nil
}

func switches(a *adapter.Adapter, m adapter.Machine) []adapter.Switch {
	if a.Switches == nil {
		return nil
	}
	return a.Switches(m)
}

// installedMechanism is that of the scope's stand-in, or empty.
func installedMechanism(entries []adapter.Entry) boundary.Mechanism {
	file, _ := settings.Load(standInPath(entries))
	if standIn, ok := boundary.ParseStandIn(file.Content); ok {
		return standIn.Mechanism
	}
	return ""
}

func standInPath(entries []adapter.Entry) string {
	for _, entry := range entries {
		if entry.Purpose == adapter.ShellStandIn {
			return entry.Path
		}
	}
	return ""
}

// GuardFiles lists the files that keep a runtime's guard on, for the tamper rule.
// A path comes again for each entry, --watch or switch in it, so that each is judged by itself.
func GuardFiles(a *adapter.Adapter, m adapter.Machine) []model.GuardFile {
	var files []model.GuardFile
	for _, scope := range adapter.Scopes {
		for _, entry := range a.Entries(m, scope) {
			files = append(files, guardFilesOf(entry)...)
		}
	}
	for _, off := range switches(a, m) {
		if filepath.IsAbs(off.Path) {
			files = append(files, model.GuardFile{Path: off.Path, SwitchesOff: func(content []byte) bool {
				return off.IsOn(content) && (off.StopsManaged || !isManaged(a, m))
			}})
		}
	}
	return append(files, claudePluginFiles(a, m)...)
}

func guardFilesOf(entry adapter.Entry) []model.GuardFile {
	if entry.Check == nil || !filepath.IsAbs(entry.Path) {
		return nil
	}
	works := func(content []byte) bool {
		_, err := entry.Check(content)
		return err == nil
	}
	watches := func(content []byte) bool {
		argv, _ := entry.Check(content)
		return launch.Watches(argv)
	}
	return []model.GuardFile{{Path: entry.Path, Holds: works}, {Path: entry.Path, Holds: watches}}
}

func isManaged(a *adapter.Adapter, m adapter.Machine) bool {
	hook, _ := inspect(a, m, adapter.Managed)
	return hook.Live()
}
