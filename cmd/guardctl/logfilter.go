package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/topology"
)

// A recordTest selects records of the log.
type recordTest func(decisionlog.Record) bool

// filter joins the flags that select records.
func (f *logFlags) filter(cmd *cobra.Command) (recordTest, error) {
	var tests []recordTest
	if f.denied || f.warned {
		tests = append(tests, func(r decisionlog.Record) bool {
			return f.denied && r.Denied() || f.warned && len(r.PolicyWarnings) > 0
		})
	}
	if cmd.Flags().Changed("since") {
		since, err := parseWhen(f.since, time.Now())
		if err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
		tests = append(tests, func(r decisionlog.Record) bool { return !r.Time.Before(since) })
	}
	if cmd.Flags().Changed("session") {
		if f.session == "" {
			return nil, errors.New("--session needs an id, or the start of one")
		}
		tests = append(tests, inSessionNamed(f.session))
	}
	if cmd.Flags().Changed("project") {
		dir, err := filepath.Abs(f.project)
		if err != nil {
			return nil, fmt.Errorf("--project: %w", err)
		}
		project := f.projects.of(dir)
		tests = append(tests, func(r decisionlog.Record) bool {
			below, err := filepath.Rel(project, f.projects.of(r.Request.Dir))
			return err == nil && filepath.IsLocal(below)
		})
	}
	return func(r decisionlog.Record) bool {
		return !slices.ContainsFunc(tests, func(test recordTest) bool { return !test(r) })
	}, nil
}

// inSessionNamed also takes the session's other conversations, while the ledger has them.
func inSessionNamed(prefix string) recordTest {
	hasPrefix := func(id string) bool { return strings.HasPrefix(id, prefix) }
	named := slices.DeleteFunc(newSurveyor().Table().Sessions(), func(s model.Session) bool {
		return !slices.ContainsFunc(s.Conversations, hasPrefix) && (s.ID() != "" || fmt.Sprint(s.PID) != prefix)
	})
	return func(r decisionlog.Record) bool {
		return hasPrefix(r.Request.Session) || slices.ContainsFunc(named, func(s model.Session) bool { return isOfSession(r, s) })
	}
}

func isOfSession(r decisionlog.Record, session model.Session) bool {
	if r.Request.Session != "" && session.ID() != "" {
		return session.Had(r.Request.Session)
	}
	isInItsTime := !r.Time.Before(session.Started) && (session.Live || r.Time.Before(session.LastActive().Add(time.Second)))
	return session.PID != 0 && r.Request.RuntimePID == session.PID && isInItsTime
}

// projects remembers the project of each directory.
type projects map[string]string

// of returns the directory itself where it is in no project.
func (p projects) of(dir string) string {
	if _, known := p[dir]; !known {
		p[dir] = cmp.Or(topology.Live(topology.Options{}).ProjectOf(dir), dir)
	}
	return p[dir]
}
