package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const followInterval = 200 * time.Millisecond

type logFlags struct {
	json   bool
	denied bool
	warned bool
	follow bool
	count  int

	session  string
	project  string
	since    string
	projects projects
}

func newLogCommand() *cobra.Command {
	f := logFlags{projects: projects{}}
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List decisions, firewall blocks and watchdog events",
		Long: `List decisions, firewall blocks and watchdog events, oldest first. A command is
logged only if it affects a process or could not be checked in full.`,
		Example: `  $ guardctl log --denied -n 1
  2026-12-01 09:14:03  K3QX7M2A  DENY   claude-code  3f2a9c1e-77b0  shop  pkill node  [protected-process]
  $ guardctl explain --id K3QX7M2A`,
		Args: noArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&f.denied, "denied", false, "list only denials and firewall blocks")
	flags.BoolVar(&f.warned, "warned", false, "list only what added policy warned of; with --denied, both")
	flags.StringVar(&f.session, "session", "", "list only the session whose `ID` starts so")
	flags.StringVar(&f.project, "project", "", "list only the project that has this `directory`")
	flags.StringVar(&f.since, "since", "", "list only what came after `WHEN`: 2h, 3d, yesterday, 09:30, 2026-12-01")
	flags.IntVarP(&f.count, "lines", "n", 0, "list only the last `N` records")
	flags.BoolVarP(&f.follow, "follow", "f", false, "wait for new records")
	return cmd
}

func (f *logFlags) run(cmd *cobra.Command, _ []string) error {
	if f.count < 0 {
		return usageError(cmd, errors.New("-n cannot be negative"))
	}
	keep, err := f.filter(cmd)
	if err != nil {
		return usageError(cmd, err)
	}
	query := decisionlog.Query{Keep: keep, Last: f.count}
	skipOld := f.count == 0 && cmd.Flags().Changed("lines")
	for {
		if err := shield.Collect(); err != nil {
			printWarnings(cmd, []string{err.Error()})
		}
		records, end, err := decisionlog.Log{}.Read(query)
		if err != nil {
			return err
		}
		if !skipOld {
			if err := f.print(cmd, records); err != nil {
				return err
			}
		}
		if !f.follow {
			return nil
		}
		query.After, query.Last, skipOld = end, 0, false
		time.Sleep(followInterval)
	}
}

func (f *logFlags) print(cmd *cobra.Command, records []decisionlog.Record) error {
	p := newPrinter(cmd)
	if len(records) == 0 && !f.json && !f.follow {
		fmt.Fprintln(cmd.ErrOrStderr(), "guardctl: no records")
	}
	for _, r := range records {
		if !f.json {
			printLogLine(p, r, f.projects.of(r.Request.Dir))
		} else if err := printJSON(p.out, r, false); err != nil {
			return err
		}
	}
	return nil
}

func printLogLine(p printer, r decisionlog.Record, project string) {
	verdict := outcome(r)
	verdict.text = fmt.Sprintf("%-5s", verdict.text)
	source := r.Request.Runtime
	if r.Kind != decisionlog.KindDecision || source == "" {
		source = string(r.Kind)
	}
	p.line(
		span{faint, r.Time.Local().Format(time.DateTime) + "  " + r.ID + "  "},
		verdict,
		span{plain, fmt.Sprintf("  %-11s  ", source)},
		span{faint, whereabouts(r.Request.Session, project)},
		span{plain, termtext.Brief(subject(r), textWidth)},
		span{faint, note(r)},
	)
}

func whereabouts(session, project string) string {
	text := ""
	if session != "" {
		text = shortID(session) + "  "
	}
	if project != "" {
		text += filepath.Base(project) + "  "
	}
	return text
}

// note names the rule that denied a request or warned of it, or else what kept it from being checked in full.
func note(r decisionlog.Record) string {
	switch {
	case len(r.Denials) > 0:
		return "  [" + r.Denials[0].Rule + "]"
	case len(r.PolicyWarnings) > 0:
		return "  [" + r.PolicyWarnings[0].Rule + "]"
	case len(r.Failures) > 0:
		return "  [" + string(r.Failures[0].Kind) + " failure]"
	case len(r.Gaps) > 0:
		return "  [" + describeGap(r.Gaps) + "]"
	}
	return ""
}

// describeGap sums up the first gap that names a kill, or else the first of all.
func describeGap(gaps []model.Gap) string {
	gap := gaps[max(slices.IndexFunc(gaps, func(g model.Gap) bool { return g.NamesKill }), 0)]
	text := string(gap.Cause) + " gap"
	for _, step := range slices.Backward(gap.Route) {
		if step.File != "" {
			text += " in " + termtext.Brief(step.File, commandWidth)
			break
		}
	}
	if gap.NamesKill {
		text += ", names a kill"
	}
	return text
}
