package topology

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

const maxSnapshotBytes = 64 << 20

// A Snapshot is a recorded table, in the form that is stored as JSON.
type Snapshot struct {
	Version   int               `json:"version"`
	OS        string            `json:"os"`
	Host      int               `json:"host"`
	Time      time.Time         `json:"time,omitzero"`
	Hostname  string            `json:"hostname,omitempty"`
	Project   string            `json:"project,omitempty"` // the runtime's work tree
	Env       map[string]string `json:"env,omitempty"`
	Processes []record          `json:"processes"`
	Daemons   answers           `json:"daemons,omitzero"`
}

// Load reads a snapshot.
func Load(r io.Reader, options Options) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxSnapshotBytes))
	if err != nil {
		return nil, err
	}
	var snapshot Snapshot
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &snapshot); err != nil {
		return nil, fmt.Errorf("not a snapshot: %w", err)
	}
	if options.RuntimePID == 0 {
		options.RuntimePID = snapshot.Host
	}
	records, err := snapshot.index(options.RuntimePID)
	if err != nil {
		return nil, err
	}
	t := &Table{options: options, source: records, os: snapshot.OS, now: snapshot.Time, recorded: &snapshot}
	t.asked.answers = snapshot.Daemons
	if t.now.IsZero() {
		newest := slices.MaxFunc(snapshot.Processes, func(a, b record) int { return a.Started.Compare(b.Started) })
		t.now = newest.Started.Add(time.Minute)
	}
	return t, nil
}

func (s *Snapshot) index(runtime int) (recordedSource, error) {
	if s.Version != model.Version {
		return nil, fmt.Errorf("the snapshot has version %d, and this guardctl reads version %d", s.Version, model.Version)
	}
	if s.OS != Linux && s.OS != Darwin && s.OS != Windows {
		return nil, fmt.Errorf("the snapshot's os is %q, not linux, darwin or windows", s.OS)
	}
	if runtime == 0 {
		return nil, errors.New("the snapshot names no host process")
	}
	records := recordedSource{}
	for i, r := range s.Processes {
		if records[r.PID] != nil {
			return nil, fmt.Errorf("the snapshot lists PID %d twice", r.PID)
		}
		records[r.PID] = &s.Processes[i]
	}
	if records[runtime] == nil {
		return nil, fmt.Errorf("the runtime, PID %d, is not among the snapshot's processes", runtime)
	}
	return records, nil
}

// Snapshot records the table. Of the environment it keeps only variables that steer matching, never secrets.
func (t *Table) Snapshot() Snapshot {
	snapshot := Snapshot{
		Version: model.Version, OS: t.os, Host: t.Runtime().PID(), Time: t.Now(), Hostname: t.Hostname(), Env: map[string]string{},
	}
	snapshot.Daemons = t.asked.answers
	snapshot.Project = t.ProjectOf(t.Runtime().Cwd())
	for _, name := range []string{"HOME", "USER", "SHELL", "PATH", "TMUX", "TMUX_PANE", "TMUX_TMPDIR", "STY", "WINDOW", "WSL_DISTRO_NAME", "XDG_SESSION_ID",
		"XDG_SESSION_TYPE", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "KUBERNETES_SERVICE_HOST", "POD_NAME", "POD_NAMESPACE", "NODE_NAME", "DOCKER_HOST"} {
		if value, ok := t.LookupEnv(name); ok {
			snapshot.Env[name] = value
		}
	}
	for _, p := range t.All() {
		if t.Get(p.PID()) == nil {
			continue
		}
		for _, what := range []part{partArgv, partUser, partExe, partCwd, partThreads, partSockets, partCgroup} {
			p.need(what)
		}
		role := t.Role(p)
		r := p.record
		r.Title = p.title()
		r.Role = role
		r.Owner = p.Owner()
		r.Env = nil
		r.Files = nil
		if r.Argv == nil {
			r.Argv = []string{}
		}
		if role == model.RoleRuntime {
			r.Mountinfo = p.mountinfo()
		}
		snapshot.Processes = append(snapshot.Processes, r)
	}
	return snapshot
}

type recordedSource map[int]*record

func (s recordedSource) pids() ([]int, error) {
	pids := make([]int, 0, len(s))
	for pid := range s {
		pids = append(pids, pid)
	}
	return pids, nil
}

func (s recordedSource) load(p *Process, _ part) bool {
	r := s[p.PID()]
	if r != nil {
		p.record, p.loaded = *r, allParts
	}
	return r != nil
}

func (s recordedSource) listeners(p *Process) []Socket { return p.Sockets() }

func (s recordedSource) threadOwner(tid int) int {
	for pid, r := range s {
		if slices.Contains(r.Threads, tid) {
			return pid
		}
	}
	return 0
}

func (recordedSource) missingID(fallback int) int { return fallback }

// feeds is never true: a snapshot records a helper's role instead.
func (recordedSource) feeds(_, _ *Process, _ int) bool { return false }
