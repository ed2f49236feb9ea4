package sessions

import (
	"context"
	"slices"

	"github.com/shirou/gopsutil/v4/common"
	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// Measure fills in the memory and the ports of the tasks. What cannot be read stays zero.
func Measure(ctx context.Context, sessions []Session) {
	if !slices.ContainsFunc(sessions, func(s Session) bool { return len(s.Tasks) > 0 }) {
		return
	}
	ctx = context.WithValue(ctx, common.EnvKey, common.EnvMap{common.HostProcEnvKey: "/proc"}) // and not $HOST_PROC
	listening := listeningPorts(ctx)
	for _, session := range sessions {
		for i := range session.Tasks {
			task := &session.Tasks[i]
			if memory, err := (&process.Process{Pid: int32(task.PID)}).MemoryInfoWithContext(ctx); err == nil {
				task.MemoryBytes = memory.RSS
			}
			task.Ports = append(task.Ports, slices.Compact(slices.Sorted(slices.Values(listening[task.PID])))...)
		}
	}
}

// listeningPorts asks once for the whole machine, since each question reads all its sockets.
func listeningPorts(ctx context.Context) map[int][]int {
	ports := map[int][]int{}
	connections, _ := net.ConnectionsWithContext(ctx, "tcp")
	for _, connection := range connections {
		if connection.Status == "LISTEN" {
			ports[int(connection.Pid)] = append(ports[int(connection.Pid)], int(connection.Laddr.Port))
		}
	}
	return ports
}
