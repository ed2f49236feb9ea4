// Package topology answers which processes exist, what each is to the agent,
// and which of them a PID, name, pattern or port selects on a given OS.
//
// A Table serves one decision. It reads lazily, remembers what it read, and is not safe for concurrent use.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard.
package topology

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

// The operating systems whose matching rules are modelled.
const (
	Linux   = "linux"
	Darwin  = "darwin"
	Windows = "windows"
)

// Options say who the agent is.
type Options struct {
	// RuntimePID names the runtime. When zero it is a snapshot's host, or else this process's parent.
	RuntimePID int

	// ShellPID names the shell that persists between commands, if one does. It is a companion.
	ShellPID int

	// CalledByRuntime is set in a hook, where short-lived shells may stand between the runtime and this process.
	CalledByRuntime bool

	// Stays is set in `guardctl serve`, which is still there when the command runs.
	Stays bool

	// Runtime names the runtime's own profile among Profiles, if it is known.
	Runtime  string
	Profiles []model.Profile
	Declared []model.Declaration

	// NoRuntime is set for a look from outside, where no session is "this".
	NoRuntime bool

	// Conversation and Dir are the request's session and directory.
	Conversation string
	Dir          string

	// Ledger, if set, returns the sessions that are on record, oldest first.
	Ledger func(model.SessionQuery) []model.Session

	// Guards, if set, returns the PIDs that the watcher and the kernel service may have.
	Guards func() []int

	// Boundary, if set, is asked when the command first looks at a process.
	Boundary Boundary

	// BeforeSweep, if set, is called before all processes are listed.
	BeforeSweep func()
}

// A source supplies the facts behind a table.
type source interface {
	pids() ([]int, error)
	// load fills in one part of p's record, and reports whether it could.
	load(p *Process, what part) bool
	// listeners returns at least p's listening sockets, more cheaply than partSockets.
	listeners(p *Process) []Socket
	// threadOwner returns the PID of the process that has the thread, or zero.
	threadOwner(tid int) int
	// missingID is the group or session to assume when none is on record.
	missingID(fallback int) int
	// feeds reports whether holder has the other end of the pipe or socket that is p's descriptor fd.
	feeds(holder, p *Process, fd int) bool
}

// A Table is a process table, live or recorded.
type Table struct {
	options  Options
	source   source
	os       string
	now      time.Time
	recorded *Snapshot

	byPID        map[int]*Process
	all          []*Process
	listed       bool
	hidden       map[int]bool // see Hide
	err          error
	plannedCount int
	parentAsked  int

	runtime *Process
	leaving []int // this process and its wrappers, which are gone when the command runs
	kin     *kin

	profiles    map[*Process]*model.Profile
	hosts       map[*Process]bool // see hostsProtected
	stopWords   []string
	projects    []string
	allRuntimes []*Process
	mentions    mentions
	asked       questions

	inner, outer *Table // the two sides of the command's PID namespace; see inside
}

// Live returns this machine's table. Nothing is read until something is asked.
func Live(options Options) *Table {
	return &Table{options: options, source: newLiveSource(), os: runtime.GOOS}
}

// OS is the system whose rules apply.
func (t *Table) OS() string { return t.os }

// Recorded reports whether the table comes from a snapshot.
func (t *Table) Recorded() bool { return t.recorded != nil }

// Seen is how many processes have been looked at.
func (t *Table) Seen() int { return len(t.byPID) }

// Err reports why the table could not be read, if that was tried. Single processes that vanish are no error.
func (t *Table) Err() error { return t.err }

// Now is the time of the decision.
func (t *Table) Now() time.Time {
	if t.now.IsZero() {
		t.now = time.Now()
	}
	return t.now
}

// Hostname is the machine's name, or empty.
func (t *Table) Hostname() string {
	if t.recorded != nil {
		return t.recorded.Hostname
	}
	name, _ := os.Hostname()
	return name
}

// LookupEnv reads a variable that commands inherit: from a snapshot alone, or else from this process.
func (t *Table) LookupEnv(name string) (string, bool) {
	if t.recorded != nil {
		value, ok := t.recorded.Env[name]
		return value, ok
	}
	return os.LookupEnv(name)
}

// Environ lists what LookupEnv can read.
func (t *Table) Environ() map[string]string {
	if t.recorded != nil {
		return t.recorded.Env
	}
	return envMap(os.Environ())
}

func (t *Table) entry(pid int) *Process {
	p := t.byPID[pid]
	if p == nil {
		if t.byPID == nil {
			t.byPID = map[int]*Process{}
		}
		p = &Process{table: t, record: record{PID: pid}}
		t.byPID[pid] = p
	}
	return p
}

// Get returns the process with a PID, or nil.
func (t *Table) Get(pid int) *Process {
	if pid <= 0 {
		return nil
	}
	p := t.entry(pid)
	if p.need(partStat).isThread || p.gone {
		return nil
	}
	return p
}

// All lists, in PID order, the processes that the command will find.
func (t *Table) All() []*Process {
	if t.listed {
		return t.all
	}
	t.listed = true
	if t.options.BeforeSweep != nil {
		t.options.BeforeSweep()
	}
	t.Runtime()
	pids, err := t.source.pids()
	if err != nil {
		t.err = fmt.Errorf("cannot list processes: %w", err)
	}
	slices.Sort(pids)
	t.all = make([]*Process, 0, len(pids))
	for _, pid := range pids {
		if !slices.Contains(t.leaving, pid) {
			t.all = append(t.all, t.entry(pid))
		}
	}
	return t.all
}

// Target describes a process for an effect.
func (t *Table) Target(p *Process) model.Target {
	target := model.Target{PID: p.PID(), Name: p.Name(), Argv: p.Argv(), User: p.User(), Role: t.Role(p), Planned: p.planned}
	target.Owner = p.Owner()
	if !p.planned {
		target.Started = p.Started()
		target.InProject = t.InProject(p)
	}
	if target.Argv == nil {
		target.Argv = []string{}
	}
	return target
}
