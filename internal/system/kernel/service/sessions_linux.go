package service

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// The bounds on each user.
const (
	maxSessions    = 512
	maxGuards      = 8192 // protected processes, summed over the sessions
	maxRefusals    = 256  // that nobody has fetched; past that the oldest go
	maxEnded       = 64   // sessions that are remembered for their last signals
	maxSignals     = 8    // of each session
	maxConnections = 256
)

// An enforcer is the part of bpf.Kernel that sessions need.
type enforcer interface {
	Protect(bpf.Pair, bpf.Role) error
	Release(bpf.Pair)
	SessionsOf(pidfd int) (bpf.Sessions, error)
	SetSessions(pidfd int, sessions bpf.Sessions) error
	TakeEvents() []bpf.Event
}

// A registry is all that the service knows.
type registry struct {
	mechanism string
	self      process

	sync.Mutex
	enforcer enforcer
	sessions map[bpf.ID]*session // the live ones

	accounts sync.Map // by uid; it has its own lock, so that connections are accepted while a request is served
}

// An account has what one user's bounds apply to.
type account struct {
	// turn is held while a request is served, so that a busy user takes one place in the queue for the registry.
	turn        sync.Mutex
	connections chan struct{}

	sessions, guards int
	ended            []*session
	refusals         []refusal
}

type session struct {
	id        bpf.ID
	viewer    viewer
	account   *account
	protected map[bpf.ID]kernel.Process
	signals   []kernel.Event

	enrolled, listed time.Time // the first and the last time that its processes were named
}

// roles gives each of the kernel's roles its name.
var roles = map[bpf.Role]model.Role{
	bpf.Runtime:   model.RoleRuntime,
	bpf.Ancestor:  model.RoleAncestor,
	bpf.Companion: model.RoleCompanion,
	bpf.Declared:  model.RoleDeclared,
	bpf.Shell:     model.RoleShell,
}

func newRegistry(e enforcer, mechanism string) *registry {
	self, _ := readProcess(os.Getpid())
	return &registry{mechanism: mechanism, self: self, enforcer: e, sessions: map[bpf.ID]*session{}}
}

func (r *registry) accountOf(p process) *account {
	found, _ := r.accounts.LoadOrStore(p.payer(), &account{connections: make(chan struct{}, maxConnections)})
	return found.(*account)
}

func (s *session) runtime() kernel.Process { return s.protected[s.id] }

// isCurrent asks for the list ever more seldom: companions come soon after the runtime, and declared processes at any time.
func (s *session) isCurrent() bool {
	return time.Since(s.listed) < min(s.listed.Sub(s.enrolled), time.Minute)
}

func (r *registry) enrol(caller process, request kernel.Request) error {
	line := append([]process{caller}, caller.ancestors()...)
	at := slices.IndexFunc(line, func(p process) bool { return p.viewer == caller.viewer && p.localPID == request.Runtime.PID })
	if at < 0 {
		return fmt.Errorf("PID %d is not a process of the caller's user above the caller", request.Runtime.PID)
	}
	runtime := line[at]
	if runtime.isManager() {
		return fmt.Errorf("%q is a login or service manager, and no agent", runtime.name)
	}
	s, isKnown := r.sessions[runtime.id]
	if !isKnown {
		var err error
		s, err = r.begin(runtime)
		if err != nil {
			return err
		}
		defer r.spread(s.id)
	}
	if s.viewer != caller.viewer {
		return errors.New("the runtime has changed its user")
	}
	s.listed = time.Now()
	if s.enrolled.IsZero() {
		s.enrolled = s.listed
	}
	r.releaseDead(s)
	return errors.Join(r.protect(s, bpf.Ancestor, line[at+1:]...), r.protect(s, bpf.Companion, r.self), r.protectListed(s, request.Protected))
}

func (r *registry) begin(runtime process) (*session, error) {
	account := r.accountOf(runtime)
	if account.sessions >= maxSessions {
		return nil, fmt.Errorf("this user has %d sessions already", maxSessions)
	}
	pidfd, err := openPidfd(runtime.id)
	if err != nil {
		return nil, err
	}
	s := &session{id: runtime.id, viewer: runtime.viewer, account: account, protected: map[bpf.ID]kernel.Process{}}
	if err := r.protect(s, bpf.Runtime, runtime); err != nil {
		unix.Close(pidfd)
		return nil, err
	}
	r.sessions[s.id] = s
	account.sessions++
	go func() {
		handle := os.NewFile(uintptr(pidfd), "pidfd")
		_ = procfs.AwaitExit(handle) // without a way to wait, the session is better let go than kept for ever
		handle.Close()
		r.end(s)
	}()
	return s, nil
}

// end frees what the session left running: its tasks keep their marks, which then match nothing.
func (r *registry) end(s *session) {
	r.Lock()
	defer r.Unlock()
	r.fileEvents()
	runtime := s.runtime()
	for id := range s.protected {
		r.release(s, id)
	}
	s.protected = map[bpf.ID]kernel.Process{s.id: runtime}
	delete(r.sessions, s.id)
	s.account.sessions--
	s.account.ended = appendBounded(s.account.ended, s, maxEnded)
}

func (r *registry) protectListed(s *session, listed []kernel.Process) error {
	var pids []int
	for _, p := range listed {
		pids = append(pids, p.PID)
	}
	own := s.viewer.own(pids)
	for _, named := range listed {
		p, isOwn := own[named.PID]
		if !isOwn {
			continue
		}
		role := roleNamed(named.Role)
		err := r.protect(s, role, p)
		if err == nil && role != bpf.Declared {
			err = r.protect(s, bpf.Ancestor, p.ancestors()...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func roleNamed(name model.Role) bpf.Role {
	for role, its := range roles {
		if its == name {
			return role
		}
	}
	return bpf.Companion
}

// protect leaves a process the role that it was given first.
func (r *registry) protect(s *session, role bpf.Role, processes ...process) error {
	for _, p := range processes {
		if _, isProtected := s.protected[p.id]; isProtected {
			continue
		}
		if s.account.guards >= maxGuards {
			return fmt.Errorf("this user's sessions protect %d processes already", maxGuards)
		}
		if err := r.enforcer.Protect(bpf.Pair{Session: s.id, Process: p.id}, role); err != nil {
			return err
		}
		described := s.viewer.describe(p.id, p.name)
		described.Role = roles[role]
		s.protected[p.id] = described
		s.account.guards++
	}
	return nil
}

func (r *registry) release(s *session, id bpf.ID) {
	r.enforcer.Release(bpf.Pair{Session: s.id, Process: id})
	delete(s.protected, id)
	s.account.guards--
}

func (r *registry) releaseDead(s *session) {
	for id := range s.protected {
		_, isAlive := readAlive(id)
		if !isAlive && id != s.id {
			r.release(s, id)
		}
	}
}

// resume covers again the sessions of an earlier service that are still alive, and counts them.
func (r *registry) resume(pairs map[bpf.Pair]bpf.Role) int {
	r.Lock()
	defer r.Unlock()
	for pair := range pairs {
		runtime, isAlive := readAlive(pair.Session)
		if isAlive && pair.Process == pair.Session {
			_, _ = r.begin(runtime) // its next hook call tries again
		}
	}
	for pair, role := range pairs {
		s := r.sessions[pair.Session]
		p, isAlive := readAlive(pair.Process)
		if s != nil && isAlive && r.protect(s, role, p) == nil {
			continue
		}
		r.enforcer.Release(pair)
	}
	for _, s := range r.sessions {
		_ = r.protect(s, bpf.Companion, r.self)
	}
	r.spread(everyProcess)
	return len(r.sessions)
}

func appendBounded[T any](list []T, item T, limit int) []T {
	return append(slices.Delete(list, 0, max(0, len(list)+1-limit)), item)
}
