package lookups

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/topology"
)

// cell reads only what its column shows, so that a narrow listing stays cheap.
func (r *psRun) cell(column psColumn, row psRow) string {
	p := row.Process
	switch column.name {
	case "pid":
		return itoa(p.PID())
	case "tid":
		return itoa(row.thread)
	case "ppid":
		return itoa(p.PPID())
	case "pgid":
		return itoa(p.Group())
	case "sid":
		return itoa(p.Session())
	case "comm", "args", "argv0":
		return row.indent + printable(r.command(column.name, p))
	case "fname":
		return clip(printable(p.Name()), 8)
	case "exe":
		return printable(cmp.Or(p.Exe(), "-"))
	case "user":
		if r.has("n") {
			return itoa(idsOf(p).UID)
		}
		return p.User()
	case "group": // most accounts have a group of their own name
		return p.User()
	case "uid":
		return itoa(idsOf(p).UID)
	case "ruid":
		return itoa(idsOf(p).RealUID)
	case "gid":
		return itoa(idsOf(p).GID)
	case "tty":
		if r.darwin {
			return cmp.Or(terminalOf(p), "??")
		}
		return cmp.Or(terminalOf(p), "?")
	case "s":
		return r.state(p)
	case "stat":
		return r.state(p) + stateFlags(p)
	case "cgroup":
		return cmp.Or(strings.Join(strings.Fields(p.Cgroup()), ","), "-")
	case "cls":
		return "TS"
	case "0", "-":
		return column.name
	}
	return cmp.Or(r.usageCell(column.name, p), r.timeCell(column.name, p))
}

func (r *psRun) command(kind string, p *topology.Process) string {
	switch {
	case r.darwin && (kind == "comm" || r.has("c")):
		return p.Program()
	case kind == "argv0" && len(p.Argv()) > 0:
		return p.Argv()[0]
	case kind != "args" || r.has("c"):
		if p.State() == "Z" {
			return p.Name() + " <defunct>"
		}
		return p.Name()
	case r.busybox && !strings.HasPrefix(strings.TrimPrefix(p.Program(), "-"), p.Name()):
		return "{" + p.Name() + "} " + p.CommandLine()
	case r.has("E") || r.has("e") && r.bsd:
		return strings.Join(append([]string{p.CommandLine()}, environment(p)...), " ")
	}
	return cmp.Or(p.CommandLine(), "("+p.Name()+")")
}

func environment(p *topology.Process) []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p.Env())) {
		pairs = append(pairs, name+"="+p.Env()[name])
	}
	return pairs
}

func (r *psRun) state(p *topology.Process) string {
	if p.PID() == r.view.Self.PID() {
		return "R"
	}
	return p.State()
}

func stateFlags(p *topology.Process) string {
	usage, flags := usageOf(p), ""
	for i, set := range [...]bool{usage.Nice < 0, usage.Nice > 0, p.Session() == p.PID(), usage.Threads > 1, usage.Foreground > 0 && usage.Foreground == p.Group()} {
		if set {
			flags += "<Nsl+"[i : i+1]
		}
	}
	return flags
}

func (r *psRun) usageCell(name string, p *topology.Process) string {
	const pageKiB = 4
	switch usage := usageOf(p); name {
	case "tpgid":
		return itoa(cmp.Or(usage.Foreground, -1))
	case "nlwp":
		return itoa(usage.Threads)
	case "%cpu":
		return tenths(r.cpuShare(p))
	case "c":
		return itoa(min(99, int(r.cpuShare(p))))
	case "%mem":
		return tenths(100 * float64(usage.ResidentKiB) / float64(r.limits.MemoryKiB))
	case "rss":
		return itoa(usage.ResidentKiB)
	case "vsz":
		return itoa(usage.VirtualKiB)
	case "sz":
		return itoa(usage.VirtualKiB / pageKiB)
	case "addr_sz":
		return fmt.Sprintf("- %5d", usage.VirtualKiB/pageKiB)
	case "ni":
		return itoa(usage.Nice)
	case "pri":
		return itoa(19 - usage.Nice)
	case "priority":
		return itoa(20 + usage.Nice)
	case "opri":
		return itoa(80 + usage.Nice)
	}
	return ""
}

// tenths rounds down, as procps does.
func tenths(share float64) string {
	n := int(share * 10)
	if n > 999 {
		return itoa(n / 10)
	}
	return itoa(n/10) + "." + itoa(n%10)
}

// cpuShare is the percentage of its life that a process has spent running.
func (r *psRun) cpuShare(p *topology.Process) float64 {
	return 100 * float64(usageOf(p).CPUMillis) / float64(max(1, r.view.Now().Sub(p.Started()).Milliseconds()))
}

func (r *psRun) timeCell(name string, p *topology.Process) string {
	now, started := r.view.Now(), p.Started().In(r.view.Now().Location())
	age, cpu := max(0, int64(now.Sub(started).Seconds())), usageOf(p).CPUMillis/1000
	recent := func(today, earlier string) string {
		if age > 24*60*60 {
			return started.Format(earlier)
		}
		return started.Format(today)
	}
	switch name {
	case "time":
		if r.darwin {
			return fmt.Sprintf("%d:%02d.00", cpu/60, cpu%60)
		}
		return duration(cpu, true)
	case "bsdtime":
		return fmt.Sprintf("%d:%02d", cpu/60, cpu%60)
	case "times":
		return itoa(cpu)
	case "etime":
		return duration(age, false)
	case "etimes":
		return itoa(age)
	case "lstart":
		return started.Format(time.ANSIC)
	case "start":
		return recent(time.TimeOnly, "Jan 02")
	case "bsdstart":
		return recent("15:04", "Jan _2")
	case "clock":
		return recent(time.Kitchen, "2Jan06")
	case "stime":
		if started.Year() != now.Year() {
			return started.Format("2006")
		} else if started.YearDay() != now.YearDay() {
			return started.Format("Jan02")
		}
		return started.Format("15:04")
	}
	return ""
}

// duration is [[DD-]hh:]mm:ss.
func duration(seconds int64, withHours bool) string {
	text := fmt.Sprintf("%02d:%02d", seconds/60%60, seconds%60)
	if withHours || seconds >= 3600 {
		text = fmt.Sprintf("%02d:%s", seconds/3600%24, text)
	}
	if seconds >= 86400 {
		text = itoa(seconds/86400) + "-" + text
	}
	return text
}
