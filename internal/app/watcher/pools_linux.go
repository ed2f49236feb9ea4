package watcher

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/system/procfs"
)

const cgroupRoot = "/sys/fs/cgroup"

// cgroupOf returns the process's own memory cgroup, which may have no limit, and whether it has one at all.
func (m *linuxMachine) cgroupOf(pid int) (own pool, found bool) {
	text, _ := m.reader.Text(pid, "cgroup")
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3 || strings.Contains(fields[2], "/.."): // it is outside this cgroup namespace
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			return pool{fields[2], true}, true
		case fields[1] == "":
			own = pool{cgroup: fields[2]}
		}
	}
	return own, own != pool{}
}

// pools tries every level, since a container may have its own cgroup mounted as the root while /proc shows the host's path.
func (m *linuxMachine) pools(pid int) []pool {
	var pools []pool
	whole := m.gauge(pool{})
	p, found := m.cgroupOf(pid)
	for found {
		if limit := m.number(p, p.file("memory.max", "memory.limit_in_bytes")); limit > 0 && limit < whole.size {
			pools = append(pools, p)
		}
		found = p.cgroup != "/"
		p.cgroup = path.Dir(p.cgroup)
	}
	return append(pools, pool{})
}

func (m *linuxMachine) draws(pid int, from pool) bool {
	if from == (pool{}) {
		return true
	}
	own, _ := m.cgroupOf(pid)
	return strings.HasPrefix(own.cgroup+"/", strings.TrimSuffix(from.cgroup, "/")+"/")
}

func (m *linuxMachine) gauge(p pool) gauge {
	meminfo := procfs.Text(m.root + "/proc/meminfo")
	if p == (pool{}) {
		g := gauge{
			size:     sumOf(meminfo, "MemTotal:", "SwapTotal:") << 10,
			left:     sumOf(meminfo, "MemAvailable:", "SwapFree:") << 10,
			oomKills: sumOf(procfs.Text(m.root+"/proc/vmstat"), "oom_kill"),
		}
		held := excess(sumOf(meminfo, "AnonPages:", "Shmem:", "SwapTotal:"), sumOf(meminfo, "SwapFree:")) << 10
		g.overhead = excess(g.used(), held)
		return g
	}
	limit := m.number(p, p.file("memory.max", "memory.limit_in_bytes"))
	if limit == 0 {
		return gauge{}
	}
	droppable := sumOf(m.text(p, "memory.stat"), "active_file", "inactive_file", "slab_reclaimable")
	if p.isLegacy {
		droppable = sumOf(m.text(p, "memory.stat"), "total_active_file", "total_inactive_file")
	}
	used := excess(m.number(p, p.file("memory.current", "memory.usage_in_bytes")), droppable)
	swapped, swapLeft := m.swapOf(p, limit, sumOf(meminfo, "SwapFree:")<<10)
	return gauge{
		size:     limit + swapped + swapLeft,
		left:     excess(limit, used) + swapLeft,
		oomKills: sumOf(m.text(p, p.file("memory.events", "memory.oom_control")), "oom_kill"),
	}
}

// swapOf returns how much swap a cgroup has taken, and how much more it can.
func (m *linuxMachine) swapOf(p pool, limit, free uint64) (taken, left uint64) {
	text := strings.TrimSpace(m.text(p, p.file("memory.swap.max", "memory.memsw.limit_in_bytes")))
	allowed, err := strconv.ParseUint(text, 10, 64)
	taken = m.number(p, p.file("memory.swap.current", "memory.memsw.usage_in_bytes"))
	if p.isLegacy { // it counts memory and swap together
		allowed = excess(allowed, limit)
		taken = excess(taken, m.number(p, "memory.usage_in_bytes"))
	}
	if err != nil {
		return taken, free
	}
	return taken, min(free, excess(allowed, taken))
}

func excess(a, over uint64) uint64 { return a - min(a, over) }

// file chooses between the names that the two versions of cgroups have for a thing.
func (p pool) file(unified, legacy string) string {
	if p.isLegacy {
		return legacy
	}
	return unified
}

func (m *linuxMachine) text(p pool, file string) string {
	return procfs.Text(path.Join(m.root+cgroupRoot, p.file("", "memory"), p.cgroup, file))
}

// number is zero for "max", and for a file that is not there.
func (m *linuxMachine) number(p pool, file string) uint64 {
	value, _ := strconv.ParseUint(strings.TrimSpace(m.text(p, file)), 10, 64)
	return value
}
