// Package sessions looks at the user's agent sessions from outside: what each has running, and what the ended ones left.
package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/topology"
)

// shownCommands is how many of a session's last commands a survey gives.
const shownCommands = 5

// A Session is a session with what it has running.
type Session struct {
	ID string `json:"id"` // the conversation's, or else the runtime's PID
	model.Session
	Project string   `json:"project,omitempty"`
	Layers  []string `json:"layers"`
	Tasks   []Task   `json:"tasks"`
}

// A Task is a process that a session started.
type Task struct {
	PID         int       `json:"pid"`
	PPID        int       `json:"ppid"`
	Started     time.Time `json:"started"`
	AgeSeconds  int64     `json:"age_seconds"`
	Name        string    `json:"name"`
	Argv        []string  `json:"argv"`
	MemoryBytes uint64    `json:"memory_bytes"`
	Ports       []int     `json:"ports"`

	// Spared says why a process of an ended session is not cleaned away.
	Spared string `json:"spared,omitempty"`

	birth int64
}

// A Surveyor takes surveys.
type Surveyor struct {
	Profiles []model.Profile
	Settings config.Config
}

// Table returns the process table as it is now, seen from outside any session.
func (s Surveyor) Table() *topology.Table {
	return topology.Live(topology.Options{NoRuntime: true, Profiles: s.Profiles, Declared: s.Settings.Protect, Ledger: ledger.Ledger{}.Reader()})
}

// Survey lists the sessions by project, the live ones first in each. Memory and ports are left to Measure.
func (s Surveyor) Survey() ([]Session, error) {
	table := s.Table()
	processes := table.All()
	self := table.Get(os.Getpid())
	if self == nil {
		return nil, fmt.Errorf("cannot read the process table: %w", cmp.Or(table.Err(), errors.New("this process is not in it")))
	}
	v := survey{
		table: table, self: self, claims: map[*topology.Process]topology.Claim{},
		watcherPID: sync.OnceValue(summon.WatcherPID), service: sync.OnceValues(kernel.ReadStatus),
	}
	for _, session := range table.Sessions() {
		v.sessionFor(session)
	}
	for _, p := range processes {
		if table.Get(p.PID()) == nil || p.IsDead() || table.ProfileOf(p) != nil {
			continue
		}
		claim, found := table.ClaimOn(p)
		isHarness := claim.Live && claim.PID == p.PID()
		if found && !isHarness {
			v.claims[p] = claim
		}
	}
	spared := v.findSpared()
	for _, p := range processes {
		if claim, found := v.claims[p]; found {
			session := v.sessionFor(claim.Session)
			session.Tasks = append(session.Tasks, newTask(p, table.Now(), spared[p]))
			if session.Dir == "" {
				session.Project = cmp.Or(session.Project, table.ProjectOf(p.Cwd()))
			}
		}
	}
	return v.result(), nil
}

type survey struct {
	table    *topology.Table
	self     *topology.Process
	claims   map[*topology.Process]topology.Claim
	sessions []*Session

	watcherPID func() int
	service    func() (kernel.Status, error)
}

func (v *survey) sessionFor(session model.Session) *Session {
	for _, known := range v.sessions {
		if known.Is(session) {
			return known
		}
	}
	if !session.Live && session.Ended.IsZero() && !session.Noted.IsZero() {
		ledger.Ledger{}.NoteEnd(session)
		session.Ended = v.table.Now().UTC()
	}
	session.Commands = session.Commands[max(0, len(session.Commands)-shownCommands):]
	added := &Session{ID: session.ID(), Session: session, Project: v.table.ProjectOf(session.Dir), Layers: v.layers(session), Tasks: []Task{}}
	if added.ID == "" && session.PID != 0 {
		added.ID = strconv.Itoa(session.PID)
	}
	v.sessions = append(v.sessions, added)
	return added
}

func newTask(p *topology.Process, now time.Time, spared string) Task {
	task := Task{
		PID: p.PID(), PPID: p.PPID(), Started: p.Started().UTC(), AgeSeconds: int64(now.Sub(p.Started()).Seconds()),
		Name: p.Name(), Argv: append([]string{}, new(secrets.Masker).Argv(p.Argv())...), Ports: []int{}, Spared: spared, birth: p.Birth(),
	}
	if usage, isMeasured := p.Usage(); isMeasured { // Linux gives it with the parent and the start time
		task.MemoryBytes = uint64(usage.ResidentKiB) << 10
	}
	return task
}

func (v *survey) result() []Session {
	sessions := []Session{}
	for _, session := range v.sessions {
		if !v.isNoSession(session) {
			sessions = append(sessions, *session)
		}
	}
	ended := func(s Session) string { return strconv.FormatBool(!s.Live) }
	slices.SortStableFunc(sessions, func(a, b Session) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(ended(a), ended(b)), b.Started.Compare(a.Started))
	})
	return sessions
}

// isNoSession knows the runtimes' processes that are none of the user's sessions: those of other users,
// and a daemon or its front end, whose conversations are listed by themselves.
func (v *survey) isNoSession(session *Session) bool {
	if !session.Live || !session.Noted.IsZero() || len(session.Tasks) > 0 {
		return false
	}
	isServed := slices.ContainsFunc(v.sessions, func(other *Session) bool {
		return other != session && other.Live && other.Shared && other.Runtime == session.Runtime
	})
	return isServed || v.table.Get(session.PID).User() != v.self.User()
}

// Named returns the one session that has a conversation with this id, or with an id that starts so.
// Where a conversation was resumed, those are several.
func Named(sessions []Session, prefix string) ([]Session, error) {
	var named []Session
	var ids []string
	for _, session := range sessions {
		for _, id := range append([]string{session.ID}, session.Conversations...) {
			if prefix != "" && strings.HasPrefix(id, prefix) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	switch {
	case len(ids) == 0:
		return nil, fmt.Errorf("there is no session %q", prefix)
	case len(ids) > 1 && ids[0] != prefix:
		return nil, fmt.Errorf("%q starts the ids of several sessions: %s", prefix, strings.Join(ids, ", "))
	}
	for _, session := range sessions {
		if session.ID == ids[0] || session.Had(ids[0]) {
			named = append(named, session)
		}
	}
	return named, nil
}

// Own returns the session that this process runs in, and whether there is one.
func (s Surveyor) Own() (model.Session, bool) {
	table := s.Table()
	self := table.Get(os.Getpid())
	if self == nil {
		return model.Session{}, false
	}
	claim, found := table.ClaimOn(self)
	return claim.Session, found
}
