package watcher

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/topology"
)

const (
	shownCommand   = 120 // characters
	shownProcesses = 8
)

// A cause is why a job is stopped.
type cause interface {
	word() string // for the log's details
	reason() string
	advice() string
}

const useLessMemory = "Do not run it again as it is: use fewer workers (make -j, --maxWorkers, -n) or less data at a time, or look for a leak"

// A shortage is a pool that is about to run out.
type shortage struct {
	pool
	gauge
}

func (shortage) word() string   { return "memory" }
func (shortage) advice() string { return useLessMemory + ", or ask the user for more memory." }

func (s shortage) reason() string {
	where := "the machine"
	if s.pool != (pool{}) {
		where = "the container or unit that the agent runs in"
	}
	return fmt.Sprintf("%s was about to run out of memory (%s left of %s)", where, termtext.Bytes(s.left), termtext.Bytes(s.size))
}

type pastMemoryLimit struct{ used, limit uint64 }

func (pastMemoryLimit) word() string   { return "limits.memory" }
func (pastMemoryLimit) advice() string { return useLessMemory + ". Only the user may raise the limit." }

func (l pastMemoryLimit) reason() string {
	return fmt.Sprintf("the session's jobs used %s of memory, and the user's limit is %s", termtext.Bytes(l.used), termtext.Bytes(l.limit))
}

type pastProcessLimit struct{ used, limit int }

func (pastProcessLimit) word() string { return "limits.processes" }

func (pastProcessLimit) advice() string {
	return "Do not run it again as it is: start fewer processes at a time, and wait for them. Only the user may raise the limit."
}

func (l pastProcessLimit) reason() string {
	return fmt.Sprintf("the session's jobs had %d processes, and the user's limit is %d", l.used, l.limit)
}

func describe(table *topology.Table, id model.ProcessID) model.Target {
	target := model.Target{PID: id.PID, Argv: []string{}, Role: model.RoleTask, Owner: model.OwnerThis}
	if p := table.Get(id.PID); p != nil && p.ID() == id {
		target.Name = p.Name()
		target.Argv = append(target.Argv, p.Argv()...)
		target.Started = p.Started()
	}
	return target
}

func (j *job) summary(culprit model.Target) string {
	command := termtext.Brief(strings.Join(new(secrets.Masker).Argv(culprit.Argv), " "), shownCommand)
	facts := []string{"PID " + strconv.Itoa(culprit.PID)}
	if len(j.tasks) > 1 {
		facts = append(facts, fmt.Sprintf("%d processes", len(j.tasks)))
	}
	if j.bytes > 0 {
		facts = append(facts, termtext.Bytes(j.bytes))
	}
	return fmt.Sprintf("`%s` (%s)", command, strings.Join(facts, ", "))
}

func stoppedNote(j *job, culprit model.Target, because cause) string {
	return fmt.Sprintf("guardctl stopped your job %s, because %s. Your other tasks were left running. %s", j.summary(culprit), because.reason(), because.advice())
}

func oomNote(victim *task) string {
	return fmt.Sprintf("guardctl: memory ran out and the kernel killed a process, probably your %s (PID %d). %s.", termtext.Line(victim.name), victim.id.PID, useLessMemory)
}

func logStopped(session model.Session, j *job, culprit model.Target, because cause, outcome terminate.Outcome) {
	message := fmt.Sprintf("the job %s was stopped: %s", j.summary(culprit), because.reason())
	if len(outcome.Survived) > 0 {
		message += fmt.Sprintf("; %d of its processes could not be ended", len(outcome.Survived))
	}
	details := map[string]any{"cause": because.word(), "memory_bytes": j.bytes, "ended": len(outcome.Ended)}
	record(session, decisionlog.Record{Event: "stopped_job", Message: message, Process: &culprit, Details: details})
}

func logSpared(session model.Session, j *job, culprit model.Target, because cause, whyNot string) {
	message := fmt.Sprintf("%s, and the largest job is %s; it was left running, since %s", because.reason(), j.summary(culprit), whyNot)
	record(session, decisionlog.Record{Event: "left_job", Message: message, Process: &culprit})
}

func logPressure(because shortage, held uint64) {
	message := fmt.Sprintf("%s; nothing was ended, since the agents' jobs hold no more than %s of it", because.reason(), termtext.Bytes(held))
	record(model.Session{}, decisionlog.Record{Event: "pressure", Message: message})
}

func logOOMKill(session model.Session, victim *task) {
	message := fmt.Sprintf("memory ran out and the kernel killed a process, probably the task %s (PID %d)", victim.name, victim.id.PID)
	record(session, decisionlog.Record{Event: "oom_kill", Message: message})
}

func logEnded(session model.Session, kind string, ended []model.Target) {
	logList(session, "ended_"+kind+"s", "the session ended, so its "+kind+"s were ended", ended)
}

func logLeftHelpers(session model.Session, helpers []model.Target, whyNot string) {
	logList(session, "left_helpers", "the session ended, and its helpers were left running, since "+whyNot, helpers)
}

func logSurvivors(session model.Session, survivors []model.Target) {
	logList(session, "survivors", "these could not be ended", survivors)
}

func logList(session model.Session, event, lead string, processes []model.Target) {
	if len(processes) == 0 {
		return
	}
	var names []string
	for _, p := range processes[:min(len(processes), shownProcesses)] {
		names = append(names, fmt.Sprintf("%s (PID %d)", p.Name, p.PID))
	}
	if len(processes) > shownProcesses {
		names = append(names, fmt.Sprintf("and %d more", len(processes)-shownProcesses))
	}
	record(session, decisionlog.Record{Event: event, Message: lead + ": " + strings.Join(names, ", "), Details: map[string]any{"count": len(processes)}})
}

func record(session model.Session, r decisionlog.Record) {
	r.Kind = decisionlog.KindWatcher
	r.Request = model.Request{Version: model.Version, Runtime: session.Runtime, RuntimePID: session.PID, Session: session.ID(), Dir: session.Dir}
	_ = decisionlog.Log{}.Append(r) // there is nobody to tell; `doctor` checks the log
}
