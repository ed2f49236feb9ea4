package watchdog

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/topology"
)

const (
	decisionsShown = 5
	orphansShown   = 8
	textWidth      = 100
)

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "guardctl:", termtext.Line(fmt.Sprintf(format, args...)))
}

// announce prints an event and logs it.
func announce(event string, agent model.Target, details map[string]any, message string) {
	say("%s", message)
	record := decisionlog.Record{Kind: decisionlog.KindWatchdog, Event: event, Message: message, Process: &agent, Details: details}
	if err := (decisionlog.Log{}).Append(record); err != nil {
		say("%v", err)
	}
}

func reportKill(agent model.Target, end ending, left orphans) {
	details := map[string]any{"status": end.status, "orphans_ended": len(left.ended), "orphans_left": len(left.spared) + len(left.survived)}
	if end.signal != "" {
		details["signal"] = end.signal
	}
	announce("killed", agent, details, fmt.Sprintf("%s (PID %d) %s", agent.Name, agent.PID, end.cause))
	showLastDecisions(agent.Started)
	showProcesses("ended what it left running", left.ended)
	showProcesses("spared what others may be using", left.spared)
	showProcesses("could not end", left.survived)
}

func reportRestart(agent model.Target, next command, restart, limit int, pause time.Duration) {
	message := fmt.Sprintf("restart %d of %d in %v: %s", restart, limit, pause, termtext.Cut(next.text, textWidth))
	announce("restart", agent, map[string]any{"restart": restart, "limit": limit}, message)
}

func reportGivingUp(agent model.Target, limit int) {
	announce("gave_up", agent, map[string]any{"limit": limit}, fmt.Sprintf("not starting it again: the limit is --restart %d", limit))
}

func showProcesses(what string, processes []orphan) {
	var names []string
	for _, p := range processes[:min(len(processes), orphansShown)] {
		names = append(names, fmt.Sprintf("%s (%d)", p.name, p.pid))
	}
	if more := len(processes) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if len(names) > 0 {
		say("%s: %s", what, strings.Join(names, ", "))
	}
}

func showLastDecisions(since time.Time) {
	table := topology.Live(topology.Options{RuntimePID: os.Getpid()})
	records, _, err := decisionlog.Log{}.Read(decisionlog.Query{
		Last: decisionsShown,
		Keep: func(r decisionlog.Record) bool {
			return r.Kind != decisionlog.KindWatchdog && !r.Time.Before(since) && !concernsLivingAgent(r, table)
		},
	})
	if err != nil {
		say("%v", err)
	}
	if len(records) > 0 {
		say("the last decisions (for one in full, run `guardctl explain --id ID`):")
	}
	for _, r := range records {
		text := r.Request.Text
		if text == "" {
			text = r.Message + r.Request.Path
		}
		fmt.Fprintf(os.Stderr, "  %s  %s  %-5s  %s\n", r.Time.Local().Format(time.TimeOnly),
			termtext.Line(r.ID), termtext.Line(string(r.Verdict)), termtext.Brief(text, textWidth))
	}
}

// concernsLivingAgent recognises the records of other agents, which share the log.
func concernsLivingAgent(r decisionlog.Record, table *topology.Table) bool {
	runtimes := []int{r.Request.RuntimePID}
	for _, effect := range r.Effects {
		for _, target := range effect.Targets {
			if target.Role == model.RoleRuntime {
				runtimes = append(runtimes, target.PID)
			}
		}
	}
	return slices.ContainsFunc(runtimes, func(pid int) bool {
		p := table.Get(pid)
		return p != nil && p.Started().Before(r.Time) && !slices.Contains(p.Ancestors(), table.Runtime())
	})
}
