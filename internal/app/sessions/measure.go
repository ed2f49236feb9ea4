package sessions

import (
	"context"
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/common"
	"github.com/shirou/gopsutil/v4/net"
	"github.com/shirou/gopsutil/v4/process"
)

// Measure fills in the memory and the ports of the tasks. What cannot be read stays zero.
func Measure(ctx context.Context, sessions []Session) {
	if slices.ContainsFunc(sessions, func(s Session) bool { return len(s.Tasks) > 0 }) {
		StartMeasuring(ctx)(sessions)
	}
}

// StartMeasuring returns Measure, and meanwhile reads the machine's sockets, which takes as long as a survey.
func StartMeasuring(ctx context.Context) func([]Session) {
	ctx = context.WithValue(ctx, common.EnvKey, common.EnvMap{common.HostProcEnvKey: "/proc"}) // and not $HOST_PROC
	listening := sync.OnceValue(func() map[int][]int { return listeningPorts(ctx) })
	go listening()
	return func(sessions []Session) {
		for _, session := range sessions {
			for i := range session.Tasks {
				task := &session.Tasks[i]
				task.Ports = append(task.Ports, slices.Compact(slices.Sorted(slices.Values(listening()[task.PID])))...)
				if task.MemoryBytes == 0 {
					task.MemoryBytes = residentBytes(ctx, task.PID)
				}
			}
		}
	}
}

func residentBytes(ctx context.Context, pid int) uint64 {
	memory, err := (&process.Process{Pid: int32(pid)}).MemoryInfoWithContext(ctx)
	if err != nil {
		return 0
	}
	return memory.RSS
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
