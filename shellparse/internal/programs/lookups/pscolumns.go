package lookups

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const (
	maxColumnWidth = 4096
	pageKiB        = 4
)

// A psColumn is one column of the listing.
type psColumn struct {
	name, header string
	width        int // negative for text that is aligned left; zero for as wide as a PID
}

// A psSpelling gives a column its names, between commas.
type psSpelling struct {
	names string
	psColumn
}

var psColumns = []psSpelling{
	{"pid,%p", psColumn{"pid", "PID", 0}}, {"ppid,%P", psColumn{"ppid", "PPID", 0}},
	{"pgid,%r", psColumn{"pgid", "PGID", 0}}, {"pgrp", psColumn{"pgid", "PGRP", 0}}, {"tpgid", psColumn{"tpgid", "TPGID", 0}},
	{"sid", psColumn{"sid", "SID", 0}}, {"sess,session", psColumn{"sid", "SESS", 0}},
	{"tid", psColumn{"tid", "TID", 0}}, {"lwp", psColumn{"tid", "LWP", 0}}, {"nlwp", psColumn{"nlwp", "NLWP", 4}},
	{"spid", psColumn{"tid", "SPID", 0}}, {"tgid", psColumn{"pid", "TGID", 0}}, {"thcount", psColumn{"nlwp", "THCNT", 5}},
	{"comm,ucomm,%c", psColumn{"comm", "COMMAND", -15}}, {"ucmd", psColumn{"comm", "CMD", -15}},
	{"args,command,%a", psColumn{"args", "COMMAND", -27}}, {"cmd", psColumn{"args", "CMD", -27}}, {"exe", psColumn{"exe", "EXE", -27}},
	{"user,uname,%U", psColumn{"user", "USER", -8}}, {"euser", psColumn{"user", "EUSER", -8}}, {"ruser", psColumn{"user", "RUSER", -8}},
	{"uid", psColumn{"uid", "UID", 5}}, {"euid", psColumn{"uid", "EUID", 5}}, {"gid", psColumn{"gid", "GID", 5}},
	{"tty,tt", psColumn{"tty", "TT", -8}}, {"tname", psColumn{"tty", "TTY", -8}},
	{"stat", psColumn{"stat", "STAT", -4}}, {"s,state", psColumn{"s", "S", -1}},
	{"%cpu,pcpu", psColumn{"%cpu", "%CPU", 4}}, {"c", psColumn{"c", "C", 2}}, {"%mem,pmem", psColumn{"%mem", "%MEM", 4}},
	{"rss,rssize,rsz", psColumn{"rss", "RSS", 5}}, {"vsz,vsize", psColumn{"vsz", "VSZ", 6}}, {"sz", psColumn{"sz", "SZ", 5}},
	{"time,cputime", psColumn{"time", "TIME", 8}}, {"bsdtime", psColumn{"bsdtime", "TIME", 6}},
	{"etime,%t", psColumn{"etime", "ELAPSED", 11}}, {"etimes", psColumn{"etimes", "ELAPSED", 7}},
	{"start", psColumn{"start", "STARTED", 8}}, {"lstart", psColumn{"lstart", "STARTED", 24}},
	{"stime", psColumn{"stime", "STIME", -5}}, {"start_time", psColumn{"stime", "START", -5}},
	{"ni,nice", psColumn{"ni", "NI", 3}}, {"opri", psColumn{"opri", "PRI", 3}},
	{"pri", psColumn{"pri", "PRI", 3}}, {"priority", psColumn{"priority", "PRI", 3}}, {"psr", psColumn{"0", "PSR", 3}},
	{"ruid", psColumn{"ruid", "RUID", 5}}, {"rgid", psColumn{"gid", "RGID", 5}}, {"egid", psColumn{"gid", "EGID", 5}},
	{"group", psColumn{"user", "GROUP", -8}}, // most accounts have a group of their own name
	{"cls", psColumn{"TS", "CLS", 3}}, {"class", psColumn{"TS", "CLS", -3}}, {"cgroup", psColumn{"cgroup", "CGROUP", -27}},
	{"wchan", psColumn{"-", "WCHAN", -6}}, {"f,flag,flags", psColumn{"0", "F", 1}},
}

// darwinColumns are those in which macOS differs.
var darwinColumns = []psSpelling{
	{"comm", psColumn{"argv0", "COMM", -16}}, {"ucomm", psColumn{"comm", "UCOMM", -16}},
	{"args", psColumn{"args", "ARGS", -64}}, {"command", psColumn{"args", "COMMAND", -16}},
	{"tty", psColumn{"tty", "TTY", -8}}, {"tt", psColumn{"tty", "TT", 4}},
	{"time,cputime", psColumn{"time", "TIME", 9}}, {"start", psColumn{"clock", "STARTED", 7}}, {"stime", psColumn{"clock", "STIME", 7}},
	{"sess", psColumn{"0", "SESS", 4}}, {"cpu", psColumn{"0", "CPU", 4}}, {"jobc", psColumn{"0", "JOBC", 4}},
}

func (r *psRun) column(name string) (psColumn, bool) {
	spellings := psColumns
	pidWidth := r.limits.PIDDigits
	if r.darwin {
		spellings = slices.Concat(darwinColumns, psColumns)
		pidWidth = 5
	}
	for _, known := range spellings {
		if engine.IsListed(name, known.names) {
			known.width = cmp.Or(known.width, pidWidth)
			return known.psColumn, true
		}
	}
	return psColumn{}, false
}

func (r *psRun) chooseColumns() bool {
	for _, spec := range engine.Items(r.format()) {
		spec, header, renamed := strings.Cut(spec, "=")
		name, size, _ := strings.Cut(spec, ":")
		column, ok := r.column(name)
		if !ok {
			return false
		}
		if renamed {
			column.header = header
		}
		width := max(column.width, -column.width, len(column.header))
		if given, err := strconv.Atoi(size); err == nil {
			width = min(max(given, 1), maxColumnWidth)
		}
		if column.width < 0 {
			width = -width
		}
		column.width = width
		r.columns = append(r.columns, column)
	}
	return len(r.columns) > 0
}

func (r *psRun) render(matches []topology.Match) string {
	var out []byte
	limit := r.lineLimit()
	headed := slices.ContainsFunc(r.columns, func(column psColumn) bool { return column.header != "" })
	if headed && !r.Has("no-headers") {
		out = r.appendLine(out, limit, func(column psColumn) string { return column.header })
	}
	for _, row := range r.rows(matches) {
		if len(out) > engine.MaxValueBytes {
			return string(out) + engine.Unknown
		}
		out = r.appendLine(out, limit, func(column psColumn) string { return r.cell(column, row) })
	}
	return string(out)
}

// lineLimit is no limit at all unless one is asked for, since the output is not a terminal.
func (r *psRun) lineLimit() int {
	columns, _ := strconv.Atoi(cmp.Or(r.Value("width"), r.c.Getenv("COLUMNS")))
	switch wide := len(r.Values("w")); {
	case columns <= 0 || wide > 1:
		return engine.MaxValueBytes
	case wide == 1:
		return max(columns, 132)
	}
	return columns
}

// appendLine lays cells out as procps does: one that overflows pushes the next along, until some slack absorbs it.
func (r *psRun) appendLine(out []byte, limit int, cell func(psColumn) string) []byte {
	start, due := len(out), 0
	for i, column := range r.columns {
		text, width, pad := cell(column), max(column.width, -column.width), 0
		switch last := i == len(r.columns)-1; {
		case column.width > 0:
			pad = max(0, width-len(text))
		case last || len(text) <= width || text == column.header || column.name == "stat" || column.name == "tty":
		case column.name == "user":
			text = text[:width-1] + "+"
		default:
			text = text[:width]
		}
		for range max(due-(len(out)-start)+pad, min(i, 1)) {
			out = append(out, ' ')
		}
		out, due = append(out, text...), due+width+1
	}
	return append(out[:min(len(out), start+limit)], '\n')
}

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
	case "cgroup":
		return cmp.Or(strings.Join(strings.Fields(p.Cgroup()), ","), "-")
	case "exe":
		return printable(cmp.Or(p.Exe(), "-"))
	case "user":
		return p.User()
	case "uid":
		return itoa(idsOf(p).UID)
	case "ruid":
		return itoa(idsOf(p).RealUID)
	case "gid":
		return itoa(idsOf(p).GID)
	case "tty":
		return cmp.Or(terminalOf(p), when(r.darwin, "??"), "?")
	case "s":
		return r.state(p)
	case "stat":
		return r.state(p) + stateFlags(p)
	case "tpgid":
		return itoa(cmp.Or(usageOf(p).Foreground, -1))
	case "nlwp":
		return itoa(usageOf(p).Threads)
	case "%cpu":
		return tenths(r.cpuShare(p))
	case "c":
		return itoa(min(99, int(r.cpuShare(p))))
	case "%mem":
		return tenths(100 * float64(usageOf(p).ResidentKiB) / float64(r.limits.MemoryKiB))
	case "rss":
		return itoa(usageOf(p).ResidentKiB)
	case "vsz":
		return itoa(usageOf(p).VirtualKiB)
	case "sz":
		return itoa(usageOf(p).VirtualKiB / pageKiB)
	case "ni":
		return itoa(usageOf(p).Nice)
	case "opri":
		return itoa(80 + usageOf(p).Nice)
	case "priority":
		return itoa(20 + usageOf(p).Nice)
	case "pri":
		return itoa(19 - usageOf(p).Nice)
	case "0", "-", "TS":
		return column.name
	}
	return r.timeCell(column.name, p)
}

func (r *psRun) command(kind string, p *topology.Process) string {
	switch {
	case r.darwin && (kind == "comm" || r.Has("c")):
		return p.Program()
	case kind == "argv0" && len(p.Argv()) > 0:
		return p.Argv()[0]
	case kind != "args" || r.Has("c"):
		return p.Name() + when(p.State() == "Z", " <defunct>")
	case r.busybox && !strings.HasPrefix(strings.TrimPrefix(p.Program(), "-"), p.Name()):
		return "{" + p.Name() + "} " + p.CommandLine()
	case r.Has("env"):
		return strings.Join(append([]string{p.CommandLine()}, engine.Assignments(engine.MapEnv(p.Env()))...), " ")
	}
	return cmp.Or(p.CommandLine(), "("+p.Name()+")")
}

func (r *psRun) state(p *topology.Process) string {
	if p.PID() == r.view.Self.PID() {
		return "R"
	}
	return p.State()
}

func stateFlags(p *topology.Process) string {
	usage := usageOf(p)
	return when(usage.Nice < 0, "<") + when(usage.Nice > 0, "N") + when(p.Session() == p.PID(), "s") + when(usage.Threads > 1, "l") +
		when(usage.Foreground > 0 && usage.Foreground == p.Group(), "+")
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
	old := age > 24*60*60
	switch name {
	case "time":
		if r.darwin {
			return fmt.Sprintf("%d:%02d.00", cpu/60, cpu%60)
		}
		return duration(cpu, true)
	case "bsdtime":
		return fmt.Sprintf("%d:%02d", cpu/60, cpu%60)
	case "etime":
		return duration(age, false)
	case "etimes":
		return itoa(age)
	case "lstart":
		return started.Format(time.ANSIC)
	case "start":
		return started.Format(cmp.Or(when(old, "Jan 02"), time.TimeOnly))
	case "clock":
		return started.Format(cmp.Or(when(old, "2Jan06"), time.Kitchen))
	case "stime":
		return started.Format(cmp.Or(when(started.Year() != now.Year(), "2006"), when(started.YearDay() != now.YearDay(), "Jan02"), "15:04"))
	}
	return ""
}

// duration is [[DD-]hh:]mm:ss.
func duration(seconds int64, withHours bool) string {
	days := when(seconds >= 86400, itoa(seconds/86400)+"-")
	hours := when(withHours || seconds >= 3600, fmt.Sprintf("%02d:", seconds/3600%24))
	return days + hours + fmt.Sprintf("%02d:%02d", seconds/60%60, seconds%60)
}
