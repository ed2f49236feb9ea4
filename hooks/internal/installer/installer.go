// Package installer plans and makes the changes to a runtime's settings, and reports on what is installed.
package installer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// ErrNoScope reports that a runtime has no settings in the scope asked for.
var ErrNoScope = errors.New("the runtime has no such scope")

// A Job is the installation or removal of one runtime's hook in one scope.
type Job struct {
	Adapter *adapter.Adapter
	Machine adapter.Machine
	Scope   adapter.Scope
	Front   launch.Front

	// StandIn is written if it names a mechanism. One that is there already keeps its own, and is brought up to date.
	StandIn boundary.StandIn

	// StateDir holds the receipts. Without it, removal tidies up by judgement.
	StateDir string
	DryRun   bool
}

// A Change is what a job does to one file. A nil side means that there is no file.
type Change struct {
	Path          string
	Before, After []byte

	file    settings.File
	mode    fs.FileMode
	emptied []byte // what a file that is to go holds instead, if it cannot be removed
}

func (c *Change) isEmpty() bool {
	return (c.Before == nil) == (c.After == nil) && bytes.Equal(c.Before, c.After)
}

// An Outcome is what a job did, or would do.
type Outcome struct {
	Changes  []Change
	Warnings []string
}

// CanIsolate reports whether the runtime has a shell setting.
func (j Job) CanIsolate() bool { return standInPath(j.Adapter.Entries(j.Machine, j.Scope)) != "" }

// Install adds the hook. If one of its files cannot be understood, none is changed.
func (j Job) Install() (Outcome, error) { return j.run(j.planInstall) }

// Uninstall takes out what Install added.
func (j Job) Uninstall() (Outcome, error) { return j.run(j.planUninstall) }

// Inline returns the hook's file as it would be with nothing else in it.
func (j Job) Inline() ([]byte, error) {
	entries := j.Adapter.Entries(j.Machine, j.Scope)
	if len(entries) == 0 {
		return nil, ErrNoScope
	}
	setup := adapter.Setup{Front: j.Front}
	content, err := entries[0].Add(nil, setup)
	for _, entry := range entries[1:] {
		if err == nil && entry.Purpose == adapter.EventHook && entry.Path == entries[0].Path {
			content, err = entry.Add(content, setup)
		}
	}
	return content, err
}

type planner func([]adapter.Entry, *receipts) ([]*Change, error)

// run plans afresh when another program writes a file meanwhile, so that neither edit is lost.
func (j Job) run(plan planner) (Outcome, error) {
	entries := j.Adapter.Entries(j.Machine, j.Scope)
	if len(entries) == 0 {
		return Outcome{}, ErrNoScope
	}
	if !filepath.IsAbs(entries[0].Path) {
		return Outcome{}, fmt.Errorf("cannot tell where %s is: set HOME, and give any settings directory as an absolute path", entries[0].Path)
	}
	if !j.DryRun {
		if err := j.tidy(entries); err != nil {
			return Outcome{}, err
		}
	}
	var outcome Outcome
	for attempt := 1; ; attempt++ {
		err := j.attempt(plan, entries, &outcome)
		if !errors.Is(err, settings.ErrChanged) || attempt == 3 {
			return outcome, err
		}
	}
}

// tidy clears up after a run that was killed.
func (j Job) tidy(entries []adapter.Entry) error {
	settings.Sweep(j.StateDir)
	for _, entry := range entries {
		file, err := settings.Load(entry.Path)
		if err != nil {
			continue // planning reports it
		}
		settings.Sweep(filepath.Dir(file.Target))
		if j.StateDir == "" {
			continue
		}
		if err := file.Recover(j.journalPath(file)); err != nil {
			return fmt.Errorf("%s: %w", entry.Path, err)
		}
	}
	return nil
}

func (j Job) attempt(plan planner, entries []adapter.Entry, outcome *Outcome) error {
	book := openReceipts(j.StateDir)
	changes, err := plan(entries, book)
	if err != nil {
		return err
	}
	for _, change := range slices.DeleteFunc(changes, (*Change).isEmpty) {
		if !j.DryRun {
			if err = j.apply(change, book); err != nil {
				err = fmt.Errorf("%s: %w", change.Path, err)
				break
			}
		}
		outcome.Changes = append(outcome.Changes, *change)
	}
	if j.DryRun {
		return nil
	}
	if len(outcome.Changes) > 0 {
		book.noteTime(entries[0].Path)
	}
	if err := book.close(j.stateMode()); err != nil {
		outcome.Warnings = append(outcome.Warnings, "cannot keep a receipt, so uninstall may tidy up differently: "+err.Error())
	}
	return err
}

func (j Job) stateMode() fs.FileMode {
	if j.Scope == adapter.Managed {
		return 0o755 // every user's guard looks there for configuration
	}
	return 0o700
}

func (j Job) apply(change *Change, book *receipts) error {
	var err error
	if change.After == nil {
		err = change.file.Delete()
		removeBytecode(change.Path)
	} else if err = book.makeDirs(filepath.Dir(change.file.Target), 0o755); err == nil {
		err = change.file.Save(change.After, change.mode)
	}
	if errors.Is(err, settings.ErrMounted) {
		err = j.overwrite(change, book)
	}
	if err == nil {
		book.commit(change.Path)
	}
	return err
}

// overwrite changes a file that is a mount point, as one that is shared with a container is.
func (j Job) overwrite(change *Change, book *receipts) error {
	if j.StateDir == "" {
		return fmt.Errorf("%w, and there is no state directory to keep its content safe in; set XDG_STATE_HOME", settings.ErrMounted)
	}
	if err := book.makeDirs(j.StateDir, j.stateMode()); err != nil {
		return fmt.Errorf("%w, and its content cannot be kept safe: %w", settings.ErrMounted, err)
	}
	if change.After == nil {
		change.After = append([]byte{}, change.emptied...)
	}
	return change.file.Overwrite(change.After, j.journalPath(change.file))
}

func (j Job) journalPath(file settings.File) string {
	return filepath.Join(j.StateDir, "overwriting-"+checksum([]byte(file.Target))[:16]+".json")
}

// removeBytecode removes what Python has compiled from a plugin, which would keep its directory from going.
func removeBytecode(plugin string) {
	if filepath.Ext(plugin) == ".py" {
		_ = os.RemoveAll(filepath.Join(filepath.Dir(plugin), "__pycache__"))
	}
}

// load reads each of the entries' files once.
func load(entries []adapter.Entry) ([]*Change, error) {
	var changes []*Change
	for _, entry := range entries {
		if changeOf(changes, entry) != nil {
			continue
		}
		file, err := settings.Load(entry.Path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Path, err)
		}
		change := &Change{Path: entry.Path, file: file, mode: 0o644}
		if file.Exists {
			change.Before = append([]byte{}, file.Content...)
			change.After = change.Before
		}
		if entry.Purpose == adapter.ShellStandIn {
			change.mode = 0o755
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func changeOf(changes []*Change, entry adapter.Entry) *Change {
	for _, change := range changes {
		if change.Path == entry.Path {
			return change
		}
	}
	return nil
}

func untouched(path string, err error) error {
	return fmt.Errorf("%s is left as it is, because %w", path, err)
}

func (j Job) planInstall(entries []adapter.Entry, book *receipts) ([]*Change, error) {
	setup := adapter.Setup{Front: j.Front, StandIn: j.StandIn}
	if setup.StandIn.Mechanism = cmp.Or(j.StandIn.Mechanism, installedMechanism(entries)); setup.StandIn.Mechanism != "" {
		setup.Shell = standInPath(entries)
	} else {
		entries = slices.DeleteFunc(slices.Clone(entries), isForIsolation)
	}
	changes, err := load(entries)
	if err != nil {
		return nil, err
	}
	pinned := map[string]bool{}
	for _, entry := range entries {
		change := changeOf(changes, entry)
		after, err := entry.Add(change.After, setup)
		if err != nil {
			return nil, untouched(entry.Path, err)
		}
		if entry.Purpose == adapter.Pin {
			pinned[entry.Path] = !bytes.Equal(after, change.After)
		}
		change.After = after
		if entry.Path == entries[0].Path {
			setup.Hook = after
		}
	}
	for _, change := range changes {
		book.propose(change, pinned[change.Path], func(content []byte, pinned bool) []byte {
			stripped, _ := strip(entries, change.Path, content, pinned)
			return stripped
		})
	}
	// A setting must never name a stand-in that is not there yet.
	slices.SortStableFunc(changes, func(a, b *Change) int { return int(b.mode) - int(a.mode) })
	return changes, nil
}

func isForIsolation(entry adapter.Entry) bool {
	return entry.Purpose == adapter.ShellStandIn || entry.Purpose == adapter.ShellSetting
}

// strip removes the entries from one file. A pin goes only if installation set it.
func strip(entries []adapter.Entry, path string, content []byte, pinned bool) ([]byte, error) {
	for _, entry := range slices.Backward(entries) {
		if entry.Path != path || entry.Purpose == adapter.Pin && !pinned {
			continue
		}
		var err error
		if content, err = entry.Remove(content); err != nil {
			return nil, err
		}
	}
	return content, nil
}

func (j Job) planUninstall(entries []adapter.Entry, book *receipts) ([]*Change, error) {
	changes, err := load(entries)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		// What does not name guardctl needs no understanding.
		if !bytes.Contains(change.Before, []byte("guardctl")) && !bytes.Contains(change.Before, []byte("guardhook")) {
			book.forget(change.Path)
			continue
		}
		stripped, err := strip(entries, change.Path, change.Before, book.pinned(change.Path))
		if err != nil {
			return nil, untouched(change.Path, err)
		}
		if !bytes.Equal(stripped, change.Before) {
			change.After = book.restore(change, stripped)
			change.emptied = stripped
		}
	}
	slices.SortStableFunc(changes, func(a, b *Change) int { return int(a.mode) - int(b.mode) })
	return changes, nil
}
