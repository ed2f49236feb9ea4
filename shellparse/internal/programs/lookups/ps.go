package lookups

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A psRun is a request put to the process table.
type psRun struct {
	psRequest
	c       engine.Call
	view    topology.View
	limits  topology.Limits
	columns []psColumn
	guessed bool // the order rests on figures that are not on record
}

// A psRow is one line: a process, or one of its threads.
type psRow struct {
	*topology.Process
	thread int
	indent string
}

func ps(c engine.Call) engine.Result {
	return listProcesses(c, parsePS(c.Args, c.OS() == topology.Darwin, false))
}

// busyboxPS lists every process with its PID first, even for `ps aux`.
func busyboxPS(c engine.Call) engine.Result {
	return listProcesses(c, psRequest{Options: engine.ParseOptions(c.Args, "format,o= -e,a,A,d,e,f,l"), busybox: true})
}

func listProcesses(c engine.Call, request psRequest) engine.Result {
	switch {
	case request.Lacked != "":
		return engine.Unmodelled()
	case request.Invalid != "":
		return engine.Exit(engine.Failure)
	case c.Unread && len(request.lists) == 0:
		return unread()
	}
	r := &psRun{psRequest: request, c: c, view: c.Processes()}
	matches := r.selection()
	status := c.Finds(matches)
	if len(r.lists) == 0 && len(matches) > 0 {
		status = engine.Success
	}
	if c.Unread {
		return engine.Result{Out: engine.Text(engine.Unknown), Status: status}
	}
	r.limits = r.view.Limits()
	if !r.chooseColumns() || !r.sort(matches, r.sortKeys()) {
		return engine.Unmodelled()
	}
	r.noteListed(matches)
	return engine.Result{Out: report(c.Context, matches, processOf, r.render), Status: status}
}

func (r *psRun) selection() []topology.Match {
	simple := r.simpleSelection()
	var matches []topology.Match
	for _, p := range r.candidates(simple == nil && !r.Has("-N")) {
		at := slices.IndexFunc(r.lists, func(l psList) bool { return l.selects(p) })
		switch selected := at >= 0 || simple != nil && simple(p); {
		case selected == r.Has("-N"):
		case at >= 0:
			matches = append(matches, topology.Match{Process: p, Why: r.lists[at].why(p)})
		default:
			matches = append(matches, topology.Match{Process: p, Why: listedByPS})
		}
	}
	return slices.DeleteFunc(matches, func(m topology.Match) bool { return r.view.Get(m.PID()) == nil })
}

const listedByPS = "`ps` listed it, and the rest of the command kept its line"

// candidates spares the sweep when only PIDs are asked for.
func (r *psRun) candidates(listsOnly bool) []*topology.Process {
	if !listsOnly || slices.ContainsFunc(r.lists, func(l psList) bool { return l.by != "pid" }) {
		return r.view.All()
	}
	var processes []*topology.Process
	for _, list := range r.lists {
		for _, value := range list.values {
			pid, _ := strconv.Atoi(value)
			if p := r.view.Get(pid); p != nil {
				processes = append(processes, p)
			}
		}
	}
	slices.SortFunc(processes, func(a, b *topology.Process) int { return cmp.Compare(a.PID(), b.PID()) })
	return slices.Compact(processes)
}

// simpleSelection is the test that options without a list ask for, or nil if lists alone select.
func (r *psRun) simpleSelection() func(*topology.Process) bool {
	self := r.view.Self
	mine := func(p *topology.Process) bool { return p.User() == self.User() }
	switch {
	case r.Has("-e") || r.busybox:
		return func(*topology.Process) bool { return true }
	case r.Has("-a", "-d"):
		return func(p *topology.Process) bool { return p.Session() != p.PID() && (r.Has("-d") || terminalOf(p) != "") }
	case len(r.lists) > 0 && (r.darwin || !r.Has("a", "x")):
		return nil
	case r.bsd || r.darwin:
		return func(p *topology.Process) bool { return (r.Has("a") || mine(p)) && (r.Has("x") || terminalOf(p) != "") }
	}
	return func(p *topology.Process) bool { return terminalOf(p) == terminalOf(self) && mine(p) }
}

func (l psList) selects(p *topology.Process) bool {
	return slices.ContainsFunc(l.values, func(value string) bool {
		number, _ := strconv.Atoi(value)
		switch l.by {
		case "pid":
			return p.PID() == number
		case "ppid":
			return p.PPID() == number
		case "sid":
			return p.Session() == number
		case "pgid":
			return p.Group() == number
		case "gid":
			return idsOf(p).GID == number
		case "comm":
			return p.Name() == clip(value, 15) || p.Name() == value
		case "tty":
			name, terminal := strings.TrimPrefix(value, "/dev/"), terminalOf(p)
			return terminal == name || terminal == "tty"+name || terminal == "pts/"+name || terminal == "" && (name == "?" || name == "-")
		}
		return p.OwnedBy(value)
	})
}

func (l psList) why(p *topology.Process) string {
	switch l.by {
	case "comm":
		return `its name is "` + p.Name() + `"`
	case "ppid":
		return "it is a child of PID " + itoa(p.PPID())
	case "user":
		return "`ps` listed it among the processes of " + p.User()
	}
	return listedByPS
}

// noteListed records the PIDs that the columns give out. A look at a PID that the command already had gives out nothing new.
func (r *psRun) noteListed(matches []topology.Match) {
	shows := func(name string) bool {
		return slices.ContainsFunc(r.columns, func(column psColumn) bool { return column.name == name })
	}
	if shows("ppid") && (len(r.lists) > 0 || !shows("pid")) {
		for _, m := range matches {
			if parent := r.view.Get(m.PPID()); parent != nil {
				child := cmp.Or(when(m.Planned(), "the command's own "+m.Name()), "PID "+itoa(m.PID()))
				r.c.Listed([]topology.Match{{Process: parent, Why: "it is the parent of " + child}})
			}
		}
	}
	if shows("pid") && (len(r.lists) != 1 || r.Has("-N") || r.lists[0].by != "pid") {
		r.c.Listed(matches)
	}
}

// sortKeys include macOS's -m and -r.
func (r *psRun) sortKeys() []string {
	return engine.Items(when(r.Has("m"), "-rss,") + when(r.Has("r"), "-%cpu,") + strings.Join(r.Values("sort"), ","))
}

// sort reports whether the order can be told.
func (r *psRun) sort(matches []topology.Match, keys []string) bool {
	for _, key := range slices.Backward(keys) {
		column, ok := r.column(strings.TrimLeft(key, "+-"))
		if !ok {
			return false
		}
		direction := 1
		if key[0] == '-' {
			direction = -1
		}
		slices.SortStableFunc(matches, func(a, b topology.Match) int { return direction * r.compare(column, a.Process, b.Process) })
	}
	return !r.guessed
}

func (r *psRun) compare(column psColumn, a, b *topology.Process) int {
	if x, isFigure := r.figure(column.name, a); isFigure {
		y, _ := r.figure(column.name, b)
		return cmp.Compare(x, y)
	}
	x, y := r.cell(column, psRow{Process: a}), r.cell(column, psRow{Process: b})
	if engine.IsDigits(x) && engine.IsDigits(y) {
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	}
	return strings.Compare(x, y)
}

// figure is the number behind a column whose text does not sort.
func (r *psRun) figure(name string, p *topology.Process) (float64, bool) {
	usage, measured := p.Usage()
	var figure float64
	switch name {
	case "start", "lstart", "stime":
		return float64(p.Started().UnixMilli()), true
	case "etime", "etimes":
		return -float64(p.Started().UnixMilli()), true
	case "%cpu", "c":
		figure = r.cpuShare(p)
	case "%mem", "rss":
		figure = float64(usage.ResidentKiB)
	case "time", "bsdtime":
		figure = float64(usage.CPUMillis)
	default:
		return 0, false
	}
	r.guessed = r.guessed || !measured && !p.Planned() && !r.view.Recorded()
	return figure, true
}

func (r *psRun) rows(matches []topology.Match) []psRow {
	var rows []psRow
	for _, m := range matches {
		threads := []int{m.PID()}
		if r.Has("-L", "-T", "H") {
			threads = threadsOf(m.Process)
		}
		for _, thread := range threads {
			rows = append(rows, psRow{Process: m.Process, thread: thread})
		}
	}
	if r.Has("forest", "-H") {
		return r.forest(rows)
	}
	return rows
}

// forest orders rows by descent, and draws the branches.
func (r *psRun) forest(rows []psRow) []psRow {
	children, present := map[int][]psRow{}, map[int]bool{}
	if !r.Has("sort") {
		slices.SortStableFunc(rows, func(a, b psRow) int { return cmp.Compare(a.PPID(), b.PPID()) })
	}
	for _, row := range rows {
		children[row.PPID()], present[row.PID()] = append(children[row.PPID()], row), true
	}
	var ordered []psRow
	var visit func(row psRow, branch, trunk string)
	visit = func(row psRow, branch, trunk string) {
		row.indent = branch
		ordered = append(ordered, row)
		below := children[row.PID()]
		delete(children, row.PID())
		for i, child := range below {
			switch {
			case r.Has("-H"):
				visit(child, trunk+"  ", trunk+"  ")
			case row.PID() == 1:
				visit(child, "", "")
			case i == len(below)-1:
				visit(child, trunk+` \_ `, trunk+"    ")
			default:
				visit(child, trunk+` \_ `, trunk+" |  ")
			}
		}
	}
	for _, row := range slices.Backward(rows) {
		if !present[row.PPID()] {
			visit(row, "", "")
		}
	}
	return ordered
}
