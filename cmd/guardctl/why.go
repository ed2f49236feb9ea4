package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/sessions"
	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
)

func newWhyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "why [flags] [SESSION]",
		Short: "Say how a session ended, and how to resume it",
		Long: `Say how a session ended: the signal or status, who or what caused it, its last commands,
what it left running, and the command that resumes its conversation.

SESSION is a conversation's id, or the start of one. Without it, the last session to be killed is meant.`,
		Example: `  $ guardctl why
  $ guardctl why --json 3f2a9c1e`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, errors.New("name one session at most"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := findReport(cmd, args)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), map[string]any{"version": model.Version, "session": report}, true)
			}
			printDeath(newPrinter(cmd), report)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

// findReport returns nil if no session is named and none has been killed.
func findReport(cmd *cobra.Command, names []string) (*why.Report, error) {
	if err := shield.Collect(); err != nil {
		printWarnings(cmd, []string{err.Error()})
	}
	all, err := newSurveyor().Survey()
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(s sessions.Session) bool { return s.Noted.IsZero() })
	if len(names) > 0 {
		candidates, err = sessions.Named(all, names[0])
		if err != nil {
			return nil, withHint(err, "`guardctl ps --json` lists the sessions since this machine or container started")
		}
	}
	reports := explainAll(cmd, candidates)
	at := why.LastDeath(reports)
	switch {
	case at < 0 && len(names) == 0:
		return nil, nil
	case at < 0:
		at = latest(candidates)
	}
	report := &reports[at]
	report.AddResumeFromLedger(profiles())
	if !candidates[at].Live {
		addAftermath(cmd, report, candidates[at], all)
	}
	return report, nil
}

// addAftermath adds what an ended session has left running, and who has taken up its conversation.
func addAftermath(cmd *cobra.Command, report *why.Report, ended sessions.Session, all []sessions.Session) {
	sessions.Measure(cmd.Context(), []sessions.Session{ended})
	for _, task := range ended.Tasks {
		report.Left = append(report.Left, why.Process{PID: task.PID, Name: task.Name, Ports: task.Ports, Fate: why.Running})
	}
	for _, heir := range all {
		if heir.Live && heir.Had(report.ID) {
			report.Known = append(report.Known, fmt.Sprintf("its conversation is already going on in PID %d", heir.PID))
		}
	}
}

func explainAll(cmd *cobra.Command, candidates []sessions.Session) []why.Report {
	var all []model.Session
	for _, candidate := range candidates {
		all = append(all, candidate.Session)
	}
	log, err := why.ReadLog(all...)
	if err != nil {
		printWarnings(cmd, []string{err.Error()})
	}
	var reports []why.Report
	for _, session := range all {
		reports = append(reports, why.Explain(session, log, nil))
	}
	return reports
}

// latest returns the index of the last process to have a conversation.
func latest(candidates []sessions.Session) int {
	at := 0
	for i, candidate := range candidates {
		if candidate.Started.After(candidates[at].Started) {
			at = i
		}
	}
	return at
}

func printDeath(p printer, report *why.Report) {
	if report == nil {
		p.linef("No session is known to have been killed.")
		return
	}
	for i, section := range report.Sections() {
		title := span{plain, section.Title}
		if i == 0 {
			title.style = bold
		}
		p.line(title)
		for _, line := range section.Lines {
			p.linef("  %s", line)
		}
	}
}
