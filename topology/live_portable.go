//go:build !linux

package topology

import (
	"context"

	"github.com/shirou/gopsutil/v4/common"
	"github.com/shirou/gopsutil/v4/process"
)

// portableSource reads the facts that gopsutil gives cheaply.
type portableSource struct {
	liveSource
}

// realProc keeps $HOST_PROC from pointing gopsutil at a made-up table.
func realProc() context.Context {
	return context.WithValue(context.Background(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: "/proc"})
}

func (*portableSource) pids() ([]int, error) {
	listed, err := process.PidsWithContext(realProc())
	pids := make([]int, len(listed))
	for i, pid := range listed {
		pids[i] = int(pid)
	}
	return pids, err
}

func (*portableSource) load(p *Process, what part) bool {
	ctx, r, live := realProc(), &p.record, &process.Process{Pid: int32(p.PID())}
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

// BirthOf returns the Birth of the process with a PID, or zero.
func BirthOf(pid int) int64 {
	if p := Live(Options{}).Get(pid); p != nil {
		return p.Birth()
	}
	return 0
}
