//go:build !windows

package watcher

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

// A simulated process has a snapshot's fields, and the truth that the watcher must work out.
type simulated struct {
	PID     int               `json:"pid"`
	PPID    int               `json:"ppid"`
	Name    string            `json:"name"`
	Argv    []string          `json:"argv"`
	Started time.Time         `json:"started"`
	PGID    int               `json:"pgid"`
	SID     int               `json:"sid"`
	Env     map[string]string `json:"env"`
	Role    model.Role        `json:"role,omitempty"`

	parent    *simulated // nil once it is an orphan
	startedBy *simulated // the runtime, or nil for the user
	isHelper  bool
	isShell   bool // it persists
	bytes     uint64
}

func (p *simulated) id() model.ProcessID {
	return model.ProcessID{PID: p.PID, Birth: p.Started.UnixMilli()}
}

// A simulation is a machine whose tables are snapshots, and on which no signal is real.
type simulation struct {
	*testing.T
	system    string
	clock     time.Time
	pidLimit  int
	lastPID   int
	processes map[int]*simulated
	login     *simulated
	fresh     []int
	memory    gauge
	exits     map[model.ProcessID]func(model.Death)
	ended     []*simulated

	watcher *watcher

	// meanwhile runs whenever the watcher waits, and signalled with each process that it signals.
	meanwhile func()
	signalled func(*simulated)
}

func newSimulation(t *testing.T, system, configuration string) *simulation {
	scratchHome(t, configuration)
	s := &simulation{
		T: t, system: system, clock: time.Now().Add(-time.Hour), pidLimit: 1000, processes: map[int]*simulated{},
		memory: gauge{size: 1000 << 20, left: 900 << 20}, meanwhile: func() {}, signalled: func(*simulated) {},
	}
	first := s.fork(&simulated{Env: map[string]string{"PATH": "/bin"}}, "init")
	first.parent = nil
	s.login = s.detach(s.fork(first, "login"))
	s.restartWatcher()
	return s
}

func (s *simulation) restartWatcher() {
	s.exits = map[model.ProcessID]func(model.Death){}
	s.watcher = newWatcher(s, testProfiles)
}

func (s *simulation) fork(parent *simulated, name string) *simulated {
	for s.lastPID == 0 || s.isInUse(s.lastPID) {
		s.lastPID = s.lastPID%s.pidLimit + 1
		if len(s.processes) == 0 {
			break
		}
	}
	s.clock = s.clock.Add(20 * time.Millisecond)
	p := &simulated{
		PID: s.lastPID, PPID: parent.PID, Name: name, Argv: []string{name}, Started: s.clock, PGID: parent.PGID, SID: parent.SID,
		Env: maps.Clone(parent.Env), parent: parent, startedBy: parent.startedBy, isHelper: parent.isHelper,
	}
	s.processes[p.PID] = p
	s.fresh = append(s.fresh, p.PID)
	return p
}

// isInUse follows the kernel, which also keeps the number of a group or a session that has members.
func (s *simulation) isInUse(pid int) bool {
	for _, p := range s.processes {
		if p.PID == pid || s.system != topology.Windows && (p.PGID == pid || p.SID == pid) {
			return true
		}
	}
	return false
}

func (s *simulation) detach(p *simulated) *simulated {
	p.PGID = p.PID
	p.SID = p.PID
	return p
}

func (s *simulation) startRuntime(parent *simulated) *simulated {
	runtime := s.fork(parent, "agent")
	s.call(runtime, nil)
	return runtime
}

func (s *simulation) call(runtime, shell *simulated) {
	table := s.table(topology.Options{RuntimePID: runtime.PID, Profiles: testProfiles})
	call := ledger.Call{Key: ledger.Key{PID: runtime.PID, Birth: runtime.id().Birth}, Command: "work", Watched: true, Describe: table.ThisSession, Lives: table.Lives}
	if shell != nil {
		call.Shell = shell.id()
	}
	testenv.Must(s.T, ledger.Ledger{}.Note(call))
}

func (s *simulation) startTask(runtime *simulated, name string) *simulated {
	task := s.detach(s.fork(runtime, name))
	task.startedBy = runtime
	task.isHelper = false
	task.Env["AGENT_PID"] = strconv.Itoa(runtime.PID)
	return task
}

func (s *simulation) startHelper(runtime *simulated) *simulated {
	helper := s.fork(runtime, "mcp")
	helper.startedBy = runtime
	helper.isHelper = true
	if s.system != topology.Darwin { // which goes by the group
		helper.Role = model.RoleHelper
	}
	return helper
}

func (s *simulation) exit(p *simulated) {
	delete(s.processes, p.PID)
	for _, child := range s.processes {
		if child.parent != p {
			continue
		}
		child.parent = nil
		child.Role = ""
		if s.system != topology.Windows {
			child.PPID = 1
		}
	}
	if seen := s.exits[p.id()]; seen != nil {
		seen(model.Death{Time: s.clock, Signal: "KILL"})
	}
}

// step gives the watcher a round, as its main loop would.
func (s *simulation) step(after time.Duration) {
	s.clock = s.clock.Add(after)
	s.watcher.readLedger()
	for len(s.watcher.ends) > 0 {
		s.watcher.noteEnd(<-s.watcher.ends)
	}
	s.watcher.look()
}

func (s *simulation) list() []*simulated {
	return slices.SortedFunc(maps.Values(s.processes), func(a, b *simulated) int { return a.Started.Compare(b.Started) })
}

func (s *simulation) table(options topology.Options) *topology.Table {
	snapshot, _ := json.Marshal(map[string]any{"version": 1, "os": s.system, "host": 1, "time": s.clock, "processes": s.list()})
	table, err := topology.Load(bytes.NewReader(snapshot), options)
	testenv.Must(s.T, err)
	return table
}

func (s *simulation) newPIDs() []int {
	defer func() { s.fresh = nil }()
	return s.fresh
}

func (s *simulation) footprint(pid int) uint64 {
	if p := s.processes[pid]; p != nil {
		return p.bytes
	}
	return 0
}

func (s *simulation) os() string                                           { return s.system }
func (s *simulation) now() time.Time                                       { return s.clock }
func (s *simulation) pause(time.Duration)                                  { s.meanwhile() }
func (s *simulation) awaitExit(id model.ProcessID, seen func(model.Death)) { s.exits[id] = seen }
func (s *simulation) pools(int) []pool                                     { return []pool{{}} }
func (s *simulation) draws(int, pool) bool                                 { return true }
func (s *simulation) gauge(pool) gauge                                     { return s.memory }
func (s *simulation) share(pid int) uint64                                 { return s.footprint(pid) }
func (s *simulation) resident(pid int) uint64                              { return s.footprint(pid) }
func (s *simulation) rank(model.ProcessID, int, int)                       {}
func (s *simulation) shelter(*topology.Process, []model.ProcessID)         {}
func (s *simulation) aside(work func())                                    { work() }
func (s *simulation) settleIn()                                            {}

func (s *simulation) endGently(find terminate.Finder) terminate.Outcome {
	return s.endAtOnce(find, func() {})
}

func (s *simulation) endAtOnce(find terminate.Finder, beforeKill func()) terminate.Outcome {
	var doomed []*simulated
	for range 2 {
		for _, id := range find(nil) {
			if p := s.processes[id.PID]; p != nil && p.id() == id && !slices.Contains(doomed, p) {
				s.signalled(p)
				doomed = append(doomed, p)
			}
		}
		s.meanwhile()
	}
	beforeKill()
	var outcome terminate.Outcome
	for _, p := range doomed {
		if s.processes[p.PID] == p {
			s.exit(p)
		}
		s.ended = append(s.ended, p)
		outcome.Ended = append(outcome.Ended, p.id())
	}
	return outcome
}
