package lookups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const maxColumnWidth = 4096

// A psColumn is one column of the listing.
type psColumn struct {
	name, header string
	width        int // negative for text that is aligned left; zero for as wide as a PID
}

// psColumns gives each spelling its column.
var psColumns = [...]struct {
	spellings string
	psColumn
}{
	{"pid %p", psColumn{"pid", "PID", 0}}, {"tgid", psColumn{"pid", "TGID", 0}}, {"ppid %P", psColumn{"ppid", "PPID", 0}},
	{"pgid %r", psColumn{"pgid", "PGID", 0}}, {"pgrp", psColumn{"pgid", "PGRP", 0}}, {"tpgid", psColumn{"tpgid", "TPGID", 0}},
	{"sid", psColumn{"sid", "SID", 0}}, {"sess session", psColumn{"sid", "SESS", 0}},
	{"tid", psColumn{"tid", "TID", 0}}, {"lwp", psColumn{"tid", "LWP", 0}}, {"spid", psColumn{"tid", "SPID", 0}},
	{"nlwp", psColumn{"nlwp", "NLWP", 4}}, {"thcount", psColumn{"nlwp", "THCNT", 5}},
	{"comm ucomm %c", psColumn{"comm", "COMMAND", -15}}, {"ucmd", psColumn{"comm", "CMD", -15}}, {"fname", psColumn{"fname", "COMMAND", -8}},
	{"args command %a", psColumn{"args", "COMMAND", -27}}, {"cmd", psColumn{"args", "CMD", -27}}, {"exe", psColumn{"exe", "EXE", -27}},
	{"user uname %U", psColumn{"user", "USER", -8}}, {"euser", psColumn{"user", "EUSER", -8}}, {"ruser", psColumn{"user", "RUSER", -8}},
	{"uid", psColumn{"uid", "UID", 5}}, {"euid", psColumn{"uid", "EUID", 5}}, {"ruid", psColumn{"ruid", "RUID", 5}},
	{"gid", psColumn{"gid", "GID", 5}}, {"rgid", psColumn{"gid", "RGID", 5}}, {"group", psColumn{"group", "GROUP", -8}},
	{"tty tt", psColumn{"tty", "TT", -8}}, {"tname", psColumn{"tty", "TTY", -8}},
	{"stat", psColumn{"stat", "STAT", -4}}, {"s state", psColumn{"s", "S", -1}},
	{"%cpu pcpu", psColumn{"%cpu", "%CPU", 4}}, {"c", psColumn{"c", "C", 2}}, {"%mem pmem", psColumn{"%mem", "%MEM", 4}},
	{"rss rssize", psColumn{"rss", "RSS", 5}}, {"rsz", psColumn{"rss", "RSZ", 5}}, {"vsz vsize", psColumn{"vsz", "VSZ", 6}},
	{"sz", psColumn{"sz", "SZ", 5}}, {"addr_sz", psColumn{"addr_sz", "ADDR SZ", 7}}, {"drs", psColumn{"vsz", "DRS", 5}},
	{"time cputime", psColumn{"time", "TIME", 8}}, {"bsdtime", psColumn{"bsdtime", "TIME", 6}}, {"times cputimes", psColumn{"times", "TIME", 8}},
	{"etime %t", psColumn{"etime", "ELAPSED", 11}}, {"etimes", psColumn{"etimes", "ELAPSED", 7}},
	{"start", psColumn{"start", "STARTED", 8}}, {"lstart", psColumn{"lstart", "STARTED", 24}}, {"bsdstart", psColumn{"bsdstart", "START", 6}},
	{"stime", psColumn{"stime", "STIME", -5}}, {"start_time", psColumn{"stime", "START", -5}},
	{"ni nice", psColumn{"ni", "NI", 3}}, {"pri", psColumn{"pri", "PRI", 3}}, {"priority", psColumn{"priority", "PRI", 3}},
	{"opri", psColumn{"opri", "PRI", 3}}, {"cls", psColumn{"cls", "CLS", 3}}, {"class", psColumn{"cls", "CLS", -3}}, {"cgroup", psColumn{"cgroup", "CGROUP", -27}},
	{"wchan", psColumn{"-", "WCHAN", -6}}, {"f flag flags", psColumn{"0", "F", 1}}, {"psr", psColumn{"0", "PSR", 3}},
	{"majflt", psColumn{"0", "MAJFL", 6}}, {"trs", psColumn{"0", "TRS", 5}},
}

// darwinColumn returns the columns in which macOS differs.
func darwinColumn(name string) (psColumn, bool) {
	switch name {
	case "comm":
		return psColumn{"argv0", "COMM", -16}, true
	case "ucomm":
		return psColumn{"comm", "UCOMM", -16}, true
	case "args":
		return psColumn{"args", "ARGS", -64}, true
	case "command":
		return psColumn{"args", "COMMAND", -16}, true
	case "time", "cputime":
		return psColumn{"time", "TIME", 9}, true
	case "tty":
		return psColumn{"tty", "TTY", -8}, true
	case "tt":
		return psColumn{"tty", "TT", 4}, true
	case "start":
		return psColumn{"clock", "STARTED", 7}, true
	case "stime":
		return psColumn{"clock", "STIME", 7}, true
	case "sess", "jobc", "cpu", "addr":
		return psColumn{"0", strings.ToUpper(name), 4}, true
	}
	return psColumn{}, false
}

func (r *psRun) column(name string) (psColumn, bool) {
	if column, ok := darwinColumn(name); ok && r.darwin {
		return column, true
	}
	for _, known := range psColumns {
		if !slices.Contains(strings.Fields(known.spellings), name) {
			continue
		}
		if r.darwin {
			known.width = cmp.Or(known.width, 5)
		}
		known.width = cmp.Or(known.width, r.limits.PIDDigits)
		return known.psColumn, true
	}
	return psColumn{}, false
}

func (r *psRun) chooseColumns() bool {
	for _, spec := range r.columnNames() {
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
	return true
}

func (r *psRun) render(matches []topology.Match) string {
	var out []byte
	limit := r.lineLimit()
	headed := slices.ContainsFunc(r.columns, func(column psColumn) bool { return column.header != "" })
	if r.header == engine.Success || r.header == engine.Undecided && headed && (r.darwin || !r.has("h")) {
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
	columns, _ := strconv.Atoi(r.c.Getenv("COLUMNS"))
	columns = cmp.Or(r.width, columns)
	switch wide := strings.Count(r.unix+r.letter, "w"); {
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
		case column.name == "user" || column.name == "group":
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
