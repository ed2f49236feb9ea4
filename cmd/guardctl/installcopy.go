package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/doctor"
	"github.com/guardctl/guardctl/internal/app/lasting"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

func placeFor(scope hooks.Scope) (lasting.Place, error) {
	if scope == hooks.Managed {
		return lasting.MachinePlace(), nil
	}
	return lasting.UserPlace()
}

// copyPrograms takes guardctl and guardhook out of a place that will not last, and has the hooks call the copies.
func (r *installRun) copyPrograms(in *hooks.Installer) error {
	place, err := placeFor(in.Scope)
	if err != nil {
		return fmt.Errorf("%s may vanish, and cannot be copied: %w", in.Guardctl, err)
	}
	copies := place.Copies(in.Guardctl)
	for _, program := range slices.DeleteFunc(slices.Clone(copies), lasting.Copy.IsDone) {
		if !r.dryRun {
			err = program.Do()
		}
		if errors.Is(err, fs.ErrPermission) {
			err = withHint(err, permissionHint)
		}
		if err != nil {
			return fmt.Errorf("%s may vanish, and cannot be copied to %s: %w", program.From, place, err)
		}
		r.noteFiles(fileWritten, program.To)
	}
	if len(r.report.Files) > 0 {
		r.out.linef("programs: %s to %s, since %s may vanish", r.tense("copied"), place, filepath.Dir(in.Guardctl))
	}
	in.Guardctl = copies[0].To
	in.Hook = copies[len(copies)-1].To // a guardhook that is there already may be of another release
	return nil
}

// removeUnusedCopy goes by the hooks that the receipts list too, which may be in other projects.
func (r *installRun) removeUnusedCopy(in hooks.Installer) {
	place, err := placeFor(in.Scope)
	if err != nil {
		return
	}
	programs := place.Programs()
	if len(programs) == 0 || slices.ContainsFunc(slices.AppendSeq(in.Files(), maps.Keys(r.contents)), r.callsCopy) {
		return
	}
	if !r.dryRun {
		err = place.Remove()
	}
	if err != nil {
		r.warn(err.Error())
		return
	}
	r.noteFiles(fileRemoved, programs...)
	r.out.linef("programs: %s from %s", r.tense("removed"), place)
}

// callsCopy reports whether a file has a hook that calls a copy, or after a dry run would have.
func (r *installRun) callsCopy(path string) bool {
	content, isChanged := r.contents[path]
	if !isChanged {
		var err error
		content, err = regularfile.Read(path, model.MaxSettingsBytes)
		if err != nil {
			return !regularfile.Missing(err)
		}
	}
	return strings.Contains(string(content), lasting.Mark)
}

func (r *installRun) tense(participle string) string {
	if r.dryRun {
		return "would be " + participle
	}
	return participle
}

// placeWarnings objects to a managed hook whose program is in a user's hands.
func placeWarnings(in hooks.Installer) []string {
	if _, err := os.Stat(in.Program()); in.Scope != hooks.Managed || err != nil { // a dry run has made no copy
		return nil
	}
	if err := doctor.CheckManaged(in.Program()); err != nil {
		return []string{err.Error() + "; " + doctor.ManagedFix}
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(in.Guardctl, home+string(filepath.Separator)) {
		return []string{in.Guardctl + " is in a home directory; for managed scope, put it where all can run it and only an administrator can replace it"}
	}
	return nil
}
