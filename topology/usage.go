package topology

import (
	"cmp"
	"slices"
	"time"
)

// Usage is what ps shows of a process's resources.
type Usage struct {
	CPUMillis   int64 `json:"cpu_ms,omitempty"`
	ResidentKiB int64 `json:"resident_kib,omitempty"`
	VirtualKiB  int64 `json:"virtual_kib,omitempty"`
	Nice        int   `json:"nice,omitempty"`
	Threads     int   `json:"threads,omitempty"`
	Foreground  int   `json:"foreground,omitempty"` // the process group that has its terminal
}

// Usage returns the process's resources. Where none are on record it has those of a small idle program, and false.
func (p *Process) Usage() (usage Usage, measured bool) {
	if usage = p.need(partStat).Usage; usage.Threads > 0 {
		return usage, true
	}
	return Usage{ResidentKiB: 4096, VirtualKiB: 16384, Threads: max(1, len(p.record.Threads))}, false
}

// Limits are the facts about a machine that shape what ps prints.
type Limits struct {
	MemoryKiB int64
	PIDDigits int
	Booted    time.Time
}

// Limits describes this machine, or a typical one for a snapshot.
func (t *Table) Limits() Limits {
	var limits Limits
	if source, ok := t.source.(interface{ limits() Limits }); ok {
		limits = source.limits()
	} else if first := t.Get(1); first != nil {
		limits.Booted = first.Started()
	}
	limits.MemoryKiB, limits.PIDDigits = cmp.Or(limits.MemoryKiB, 16<<20), cmp.Or(limits.PIDDigits, 7)
	return limits
}

// HasJobs reports whether the command has started anything that runs beside the viewer.
func (v View) HasJobs() bool {
	own := 0
	for p := v.Self; p != nil && p.planned; p = p.parent {
		own++
	}
	return len(v.planned) > own
}

// MachineSockets lists the sockets that pass a test, whoever holds them, if that can be told without
// a look at each process. A caller that learns of none is spared the sweep. They have no descriptors.
func (t *Table) MachineSockets(test func(Socket) bool) (sockets []Socket, ok bool) {
	source, ok := t.source.(interface{ machineSockets() []Socket })
	if !ok {
		return nil, false
	}
	return slices.DeleteFunc(source.machineSockets(), func(s Socket) bool { return !test(s) }), true
}
