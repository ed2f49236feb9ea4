package watcher

import (
	"time"

	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/windows"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// closeInherited has nothing to do: Go passes on only the standard handles.
func closeInherited() {}

// gauge reads the commit limit, memory and page files together, which is what an allocation fails against.
func (*sampledMachine) gauge(pool) gauge {
	commit, err := mem.NewExWindows().VirtualMemory()
	if err != nil {
		return gauge{}
	}
	return gauge{size: commit.PageFileTotal, left: commit.PageFileAvail}
}

// footprint is the private commit, which gopsutil calls VMS.
func (*sampledMachine) footprint(pid int) uint64 {
	info, err := (&process.Process{Pid: int32(pid)}).MemoryInfo()
	if err != nil {
		return 0
	}
	return info.VMS
}

func (*sampledMachine) awaitExit(id model.ProcessID, seen func(model.Death)) {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id.PID))
	if err != nil {
		go pollExit(id, seen)
		return
	}
	isSame := topology.BirthOf(id.PID) == id.Birth
	go func() {
		defer windows.CloseHandle(handle)
		var status uint32
		if !isSame || !hasExited(handle) || windows.GetExitCodeProcess(handle, &status) != nil {
			pollExit(id, seen)
			return
		}
		seen(model.Death{Time: time.Now(), Status: new(int(status))})
	}()
}

func hasExited(process windows.Handle) bool {
	event, _ := windows.WaitForSingleObject(process, windows.INFINITE)
	return event == windows.WAIT_OBJECT_0
}
