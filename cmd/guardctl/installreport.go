package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/model"
)

// An installReport is what `install --json` and `uninstall --json` print.
type installReport struct {
	Version int    `json:"version"`
	Command string `json:"command"`
	Scope   string `json:"scope"`
	DryRun  bool   `json:"dry_run"`
	OK      bool   `json:"ok"`
	Changed bool   `json:"changed"`

	Program  string          `json:"program,omitempty"` // what the hooks, or the kernel service, run
	Files    []fileReport    `json:"files"`             // those of no one runtime
	Runtimes []runtimeReport `json:"runtimes"`
	Warnings []string        `json:"warnings"`
	failure
}

type runtimeReport struct {
	Runtime  string       `json:"runtime"`
	Status   string       `json:"status"` // installed, removed, unchanged, skipped or failed
	Files    []fileReport `json:"files"`
	Warnings []string     `json:"warnings"`
	failure
}

type fileReport struct {
	Path   string `json:"path"`
	Action string `json:"action"`         // written or removed
	Diff   string `json:"diff,omitempty"` // in a dry run
}

const (
	fileWritten = "written"
	fileRemoved = "removed"
)

type failure struct {
	Error string `json:"error,omitempty"`
	Hint  string `json:"hint,omitempty"`
}

func failureOf(err error) failure {
	hinted, _ := errors.AsType[hintedError](err)
	return failure{err.Error(), hinted.hint}
}

// An installRun is one run of `install` or `uninstall`. It tells people of each step, and keeps the report.
type installRun struct {
	installFlags
	cmd    *cobra.Command
	out    printer
	report installReport

	contents map[string][]byte // what the changed settings hold now, or after a dry run would
}

// runReported prints the report however the work ends.
func runReported(cmd *cobra.Command, flags installFlags, work func(*installRun) error) error {
	r := &installRun{installFlags: flags, cmd: cmd, out: newPrinter(cmd), contents: map[string][]byte{}, report: installReport{
		Version: model.Version, Command: cmd.Name(), Scope: flags.scope, DryRun: flags.dryRun,
		Files: []fileReport{}, Runtimes: []runtimeReport{}, Warnings: []string{},
	}}
	if !flags.asJSON {
		return work(r)
	}
	r.out = printer{out: io.Discard}
	err := work(r)
	r.report.OK = err == nil
	if err != nil && r.report.Error == "" {
		r.report.failure = failureOf(err)
	}
	if printErr := printJSON(cmd.OutOrStdout(), r.report, true); printErr != nil {
		return printErr
	}
	return err
}

func (r *installRun) warn(warnings ...string) {
	printWarnings(r.cmd, warnings)
	r.report.Warnings = append(r.report.Warnings, warnings...)
}

func (r *installRun) noteFiles(action string, paths ...string) {
	for _, path := range paths {
		r.report.Changed = true
		r.report.Files = append(r.report.Files, fileReport{Path: path, Action: action})
	}
}

// A wording is what is said of a runtime's settings.
type wording struct {
	change, same string // of a runtime that changed, and of one that did not
	where        string // what joins the change to its files
}

// each carries on past a runtime that fails, so that one bad file leaves the others guarded.
func (r *installRun) each(names []string, named bool, words wording, edit func(string) (hooks.Outcome, error)) error {
	var skipped, failed []string
	for _, name := range names {
		outcome, err := edit(name)
		entry := r.describe(name, outcome)
		for _, change := range outcome.Changes {
			r.contents[change.Path] = change.After
		}
		switch {
		case errors.Is(err, hooks.ErrNoScope) && !named:
			entry.Status = "skipped"
			skipped = append(skipped, name)
		case err != nil:
			err = explainFailure(name, err)
			entry.Status = "failed"
			entry.failure = failureOf(err)
			failed = append(failed, name)
			report(r.cmd, err)
			r.show(entry, wording{change: "partly " + words.change, where: words.where})
		case len(entry.Files) > 0:
			entry.Status = words.change
			r.show(entry, words)
		default:
			entry.Status = "unchanged"
			r.show(entry, words)
		}
		r.report.Runtimes = append(r.report.Runtimes, entry)
		r.report.Changed = r.report.Changed || len(entry.Files) > 0
	}
	if len(skipped) > 0 && words.same != "" {
		r.out.linef("%s: skipped, for lack of such a scope", strings.Join(skipped, ", "))
	}
	if len(failed) == 0 {
		return nil
	}
	r.report.Error = "failed for " + strings.Join(failed, ", ")
	return exitWith(statusError, nil)
}

func explainFailure(name string, err error) error {
	err = fmt.Errorf("%s: %w", name, err)
	switch {
	case errors.Is(err, hooks.ErrNoScope):
		return withHint(err, "use --scope user")
	case errors.Is(err, fs.ErrPermission):
		return withHint(err, permissionHint)
	}
	return withHint(err, "correct that and try again, or merge in `guardctl install %s --print` by hand", name)
}

const permissionHint = "check who owns it; managed scope needs root or an administrator"

func (r *installRun) describe(name string, outcome hooks.Outcome) runtimeReport {
	entry := runtimeReport{Runtime: name, Files: []fileReport{}, Warnings: append([]string{}, outcome.Warnings...)}
	for _, change := range outcome.Changes {
		file := fileReport{Path: change.Path, Action: fileWritten}
		if change.After == nil {
			file.Action = fileRemoved
		}
		if r.dryRun {
			file.Diff = udiff.Unified(diffLabel(change.Path, change.Before), diffLabel(change.Path, change.After), string(change.Before), string(change.After))
		}
		entry.Files = append(entry.Files, file)
	}
	return entry
}

func diffLabel(path string, content []byte) string {
	if content == nil {
		return os.DevNull
	}
	return path
}

func (r *installRun) show(entry runtimeReport, words wording) {
	name := entry.Runtime
	switch {
	case len(entry.Files) > 0 && r.dryRun:
		r.out.linef("%s: would be %s", name, words.change)
		for _, file := range entry.Files {
			r.out.block("", strings.ReplaceAll(file.Diff, "\r\n", "\n"))
		}
	case len(entry.Files) > 0:
		var paths []string
		for _, file := range entry.Files {
			paths = append(paths, file.Path)
		}
		r.out.line(span{plain, name + ": "}, span{green, words.change}, span{plain, " " + words.where + " " + strings.Join(paths, ", ")})
	case words.same != "":
		r.out.linef("%s: %s", name, words.same)
	}
	for _, warning := range entry.Warnings {
		printWarnings(r.cmd, []string{name + ": " + warning})
	}
}
