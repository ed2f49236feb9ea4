package topology

import (
	"context"
	"os/user"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/common"
	"github.com/shirou/gopsutil/v4/process"
)

// portableSource reads the facts that gopsutil gives cheaply on every OS.
type portableSource struct {
	root  string // the directory that holds proc, if not the root
	users map[int]string
}

// realProc keeps $HOST_PROC from pointing gopsutil at a made-up table.
func (s *portableSource) realProc() context.Context {
	return context.WithValue(context.Background(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: s.root + "/proc"})
}

func (s *portableSource) pids() ([]int, error) {
	listed, err := process.PidsWithContext(s.realProc())
	pids := make([]int, len(listed))
	for i, pid := range listed {
		pids[i] = int(pid)
	}
	return pids, err
}

func (s *portableSource) load(p *Process, what part) bool {
	ctx, r, live := s.realProc(), &p.record, &process.Process{Pid: int32(p.PID())}
	var err error
	switch what {
	case partArgv:
		r.Argv, err = live.CmdlineSliceWithContext(ctx)
	case partExe:
		r.Exe, err = live.ExeWithContext(ctx)
	case partCwd:
		r.Cwd, err = live.CwdWithContext(ctx)
	case partEnv:
		var pairs []string
		pairs, err = live.EnvironWithContext(ctx)
		r.Env = envMap(pairs)
	}
	return err == nil
}

// missingID is zero, as the kernel shows for a group whose leader is outside the PID namespace.
func (*portableSource) missingID(int) int { return 0 }

func (s *portableSource) userName(uid int) string {
	name, ok := s.users[uid]
	if !ok {
		name = strconv.Itoa(uid)
		if account, err := user.LookupId(name); err == nil {
			name = account.Username
		}
		if s.users == nil {
			s.users = map[int]string{}
		}
		s.users[uid] = name
	}
	return name
}

func envMap(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}
