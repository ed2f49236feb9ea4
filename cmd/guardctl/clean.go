package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/guardctl/guardctl/internal/app/sessions"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// statusSurvivors is clean's exit status when a leftover could not be ended.
const statusSurvivors = 1

type cleanFlags struct {
	dryRun    bool
	yes       bool
	session   string
	olderThan string
}

func newCleanCommand() *cobra.Command {
	var f cleanFlags
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "End what ended sessions have left running",
		Long: `List what ended agent sessions have left running, ask, and end it: TERM, then KILL.
It never ends a live session's process, one that the configuration protects, or one
that a person may have taken over, such as a tmux server, an editor or ssh-agent.

The exit status is 0, or 1 if a leftover survived, or 2 for an error.`,
		Example: `  $ guardctl clean --dry-run
  $ guardctl clean --yes --older-than 12h`,
		Args: noArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.dryRun, "dry-run", false, "only list the leftovers")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask; needed without a terminal")
	flags.StringVar(&f.session, "session", "", "only those of the session whose `ID` starts so")
	flags.StringVar(&f.olderThan, "older-than", "0s", "only those that have run for this `DURATION`, such as 30m or 2d")
	return cmd
}

func (f *cleanFlags) run(cmd *cobra.Command, _ []string) error {
	surveyor := newSurveyor()
	leftovers, err := f.find(cmd, surveyor)
	if err != nil {
		return err
	}
	p := newPrinter(cmd)
	if len(leftovers) == 0 {
		p.linef("There are no leftovers.")
		return nil
	}
	sessions.Measure(cmd.Context(), leftovers)
	printSessions(p, leftovers, math.MaxInt)
	if f.dryRun {
		return nil
	}
	agreed, err := f.confirm(cmd)
	if err != nil {
		return err
	}
	if !agreed {
		p.linef("Nothing was ended.")
		return nil
	}
	ended, survived, err := surveyor.Clean(leftovers)
	if err != nil {
		return err
	}
	printWarnings(cmd, logCleaned(leftovers, ended))
	p.linef("Ended %s.", count(len(ended), "leftover"))
	if len(survived) > 0 {
		p.linef("These could not be ended:")
		p.table("    ", taskRows(survived, textWidth))
		return exitWith(statusSurvivors, nil)
	}
	return nil
}

func (f *cleanFlags) find(cmd *cobra.Command, surveyor sessions.Surveyor) ([]sessions.Session, error) {
	olderThan, err := parseDuration(f.olderThan)
	if err != nil {
		return nil, usageError(cmd, fmt.Errorf("--older-than: %w", err))
	}
	if err := errors.Join(surveyor.Settings.Errors...); err != nil {
		return nil, withHint(err, "nothing is ended while it is not known what the configuration protects")
	}
	all, err := surveyor.Survey()
	if err != nil || !cmd.Flags().Changed("session") {
		return sessions.Leftovers(all, olderThan), err
	}
	named, err := sessions.Named(all, f.session)
	if err != nil {
		return nil, withHint(err, "`guardctl ps` lists the sessions")
	}
	if !slices.ContainsFunc(named, func(s sessions.Session) bool { return !s.Live }) {
		return nil, withHint(fmt.Errorf("session %s is alive", named[0].ID), "only what an ended session has left is cleaned")
	}
	return sessions.Leftovers(named, olderThan), nil
}

func (f *cleanFlags) confirm(cmd *cobra.Command) (bool, error) {
	if f.yes {
		return true, nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return false, withHint(errors.New("there is no terminal to ask on, so nothing was ended"), "add --yes to end these")
	}
	fmt.Fprint(cmd.ErrOrStderr(), "End these? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
}

// logCleaned leaves a record for whoever wonders where a server went. It returns what went wrong.
func logCleaned(leftovers []sessions.Session, ended []sessions.Task) []string {
	for _, session := range leftovers {
		for _, task := range session.Tasks {
			if !slices.ContainsFunc(ended, func(other sessions.Task) bool { return other.PID == task.PID }) {
				continue
			}
			record := decisionlog.Record{
				Kind:    decisionlog.KindClean,
				Event:   "ended",
				Message: fmt.Sprintf("the leftover %s (PID %d) was ended", task.Name, task.PID),
				Process: &model.Target{PID: task.PID, Started: task.Started, Name: task.Name, Argv: task.Argv, Role: model.RoleOther, Owner: model.OwnerEnded},
			}
			record.Request = model.Request{Version: model.Version, Runtime: session.Runtime, Session: session.Session.ID(), Dir: session.Project}
			if err := (decisionlog.Log{}).Append(record); err != nil {
				return []string{err.Error()}
			}
		}
	}
	return nil
}
