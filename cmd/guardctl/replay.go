package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/replay"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/rego"
)

const (
	statusVerdictsChange = 1
	shownLosses          = 20
)

type replayFlags struct {
	json    bool
	logs    []string
	replace []string

	since   string
	session string
	runtime string
	host    string
	user    string
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [PATH...]",
		Short: "Show which logged verdicts other policy would change",
		Long: `Judge the logged decisions again with the given files, directories or bundle in place
of the added policy, or without any with the policy in force. It lists what would now
be denied, allowed or warned of, and the records that cannot be replayed faithfully.
Nothing is run, and nothing is written.

The exit status is 0 if no verdict changes, 1 if one does and 2 for an error.`,
		Example: `  $ guardctl policy replay --replace none no_hup.rego     # what if I added this?
  $ guardctl policy replay --replace machine-bundle --log /srv/logs bundle.tar.gz`,
		RunE: f.run,
	}
	addBundleFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	flags.StringArrayVar(&f.logs, "log", nil, "read this file, directory or - instead of your log; repeat the flag for more than one `path`")
	flags.StringSliceVar(&f.replace, "replace", nil, "replace only these `scopes`: machine, user, machine-bundle, user-bundle; or none")
	flags.StringVar(&f.since, "since", "", "replay only what came after `WHEN`: 2h, 3d, yesterday, 2026-12-01")
	flags.StringVar(&f.session, "session", "", "replay only the conversations whose `ID` starts so")
	flags.StringVar(&f.runtime, "runtime", "", "replay only the runtime of this `name`")
	flags.StringVar(&f.host, "host", "", "replay only the host of this `name`")
	flags.StringVar(&f.user, "user", "", "replay only the user of this `name`")
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, paths []string) error {
	keep, err := f.filter()
	if err != nil {
		return usageError(cmd, err)
	}
	replayer, err := f.start(cmd, paths)
	if err != nil {
		return err
	}
	logs := f.logs
	if len(logs) == 0 {
		logs, err = decisionlog.Log{}.Files()
	}
	for _, path := range logs {
		if path == "-" {
			err = errors.Join(err, replayer.Read(cmd.Context(), cmd.InOrStdin(), keep))
		} else {
			err = errors.Join(err, replayer.ReadPath(cmd.Context(), path, keep))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot read the log: %w", err)
	}

	report := replayer.Report()
	if !f.json {
		printReplay(newPrinter(cmd), report, len(f.logs) > 0)
	} else if err := printJSON(cmd.OutOrStdout(), report, true); err != nil {
		return err
	}
	switch {
	case report.Count(replay.Denied)+report.Count(replay.Allowed) > 0:
		return exitWith(statusVerdictsChange, nil)
	case report.Others > 0 && report.Replayed+report.Events == 0 && len(f.logs) > 0:
		return withHint(errors.New("no record was found"), "a log has one JSON object a line; from journald, use `journalctl -t guardctl -o cat`")
	}
	return nil
}

func (f *replayFlags) filter() (recordTest, error) {
	var since time.Time
	if f.since != "" {
		var err error
		since, err = parseWhen(f.since, time.Now())
		if err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	}
	is := func(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
	return func(r decisionlog.Record) bool {
		return !r.Time.Before(since) && strings.HasPrefix(r.Request.Session, f.session) &&
			is(f.runtime, r.Request.Runtime) && is(f.host, r.Host) && is(f.user, r.User)
	}, nil
}

// start works out which policy stands in for which, and refuses one that does not compile.
func (f *replayFlags) start(cmd *cobra.Command, paths []string) (*replay.Replay, error) {
	inForce := config.Policies(config.Dirs(), false)
	replaced, err := f.scopes()
	if err != nil {
		return nil, usageError(cmd, err)
	}
	candidate := slices.DeleteFunc(slices.Clone(inForce), func(p config.Policy) bool { return !slices.Contains(replaced, p.Scope) })
	if scopes := installedScopes(paths); len(scopes) > 0 && len(f.replace) == 0 {
		replaced = scopes
		candidate = slices.DeleteFunc(candidate, func(p config.Policy) bool { return !slices.Contains(scopes, p.Scope) })
	} else if len(paths) > 0 {
		given, err := givenPolicy(cmd, paths, false)
		if err != nil {
			return nil, err
		}
		if len(replaced) == 1 {
			given.Scope = replaced[0]
		}
		candidate = []config.Policy{given}
	}
	for _, policy := range candidate {
		if rules, err := rego.Rules(policy); err == nil && len(rules) == 0 {
			printWarnings(cmd, []string{policy.Dir + ": no package defines deny or warn"})
		} else if err := rego.Check(policy, false); err != nil {
			return nil, withHint(err, "in force, this policy would refuse every command that harms a process")
		}
	}
	return replay.New(candidate, inForce, replaced), nil
}

func (f *replayFlags) scopes() ([]config.Scope, error) {
	all := []config.Scope{config.Machine, config.User, config.Dir{Scope: config.Machine}.BundleScope(), config.Dir{Scope: config.User}.BundleScope()}
	if len(f.replace) == 0 {
		return all, nil
	}
	var scopes []config.Scope
	for _, name := range f.replace {
		if slices.Contains(all, config.Scope(name)) {
			scopes = append(scopes, config.Scope(name))
		} else if name != "none" {
			return nil, fmt.Errorf("unknown scope %q; use machine, user, machine-bundle, user-bundle or none", name)
		}
	}
	return scopes, nil
}

// installedScopes returns the scopes of paths that are all installed policy directories, since those stand in only for themselves.
func installedScopes(paths []string) []config.Scope {
	var scopes []config.Scope
	dirs := config.Dirs()
	for _, path := range paths {
		given, _ := os.Stat(path)
		i := slices.IndexFunc(dirs, func(dir config.Dir) bool {
			installed, err := os.Stat(dir.PolicyDir())
			return err == nil && os.SameFile(given, installed)
		})
		if i < 0 {
			return nil
		}
		scopes = append(scopes, dirs[i].Scope)
	}
	return scopes
}

func printReplay(p printer, report replay.Report, withOrigin bool) {
	labels := map[replay.Change]span{
		replay.Denied:   {red, "now DENY "},
		replay.Allowed:  {green, "now ALLOW"},
		replay.Warned:   {yellow, "now WARN "},
		replay.Unwarned: {plain, "no WARN  "},
	}
	var lossy []replay.Outcome
	for _, o := range report.Outcomes {
		if len(o.Losses) > 0 {
			lossy = append(lossy, o)
		}
		if o.Change == "" {
			continue
		}
		note := "  [" + o.Rules[0].Rule + ": " + termtext.Brief(o.Rules[0].Message, textWidth) + "]"
		if len(o.Losses) > 0 {
			note += "  (uncertain)"
		}
		p.line(labels[o.Change], span{faint, "  " + replayed(o.Record, withOrigin)}, span{plain, termtext.Brief(subject(o.Record), textWidth)}, span{faint, note})
	}
	if slices.ContainsFunc(report.Outcomes, func(o replay.Outcome) bool { return o.Change != "" }) {
		p.line()
	}
	printLosses(p, lossy, withOrigin)

	p.linef("Decisions replayed: %d. Now denied: %d, now allowed: %d, newly warned of: %d, no longer warned of: %d.", report.Replayed,
		report.Count(replay.Denied), report.Count(replay.Allowed), report.Count(replay.Warned), report.Count(replay.Unwarned))
	if report.Events+report.Others > 0 {
		p.linef("Passed over: events and firewall blocks: %d, lines that are no records: %d.", report.Events, report.Others)
	}
}

func printLosses(p printer, lossy []replay.Outcome, withOrigin bool) {
	if len(lossy) == 0 {
		return
	}
	p.line(span{bold, fmt.Sprintf("Cannot be replayed faithfully: %d", len(lossy))})
	for _, o := range lossy[:min(len(lossy), shownLosses)] {
		var meanings []string
		for _, loss := range o.Losses {
			meanings = append(meanings, loss.Meaning())
		}
		p.line(span{faint, "  " + replayed(o.Record, withOrigin)}, span{plain, termtext.Brief(subject(o.Record), commandWidth)},
			span{faint, "  [" + strings.Join(meanings, "; ") + "]"})
	}
	if len(lossy) > shownLosses {
		p.linef("  and %d more; --json has them all", len(lossy)-shownLosses)
	}
	p.line()
}

// replayed says which record a line is about.
func replayed(r decisionlog.Record, withOrigin bool) string {
	text := r.Time.Local().Format(time.DateTime) + "  " + r.ID + "  "
	if withOrigin {
		text += cmp.Or(r.User, "?") + "@" + cmp.Or(r.Host, "?") + "  "
	}
	return text
}
