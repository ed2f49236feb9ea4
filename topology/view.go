package topology

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A View is the table as one of the command's own processes finds it.
type View struct {
	*Table
	Self    *Process // the process that is looking
	planned []*Process
}

// A Match is a selected process, and the reason.
type Match struct {
	*Process
	Why string // completes "it is hit because"
}

// View returns what planned process self sees: the table, its own line of descent, and others that the command started.
func (t *Table) View(self *Process, others []*Process) View {
	view := View{Table: t.tableFor(self), Self: self}
	for p := self; p != nil && p.planned; p = p.parent {
		view.planned = append(view.planned, p)
	}
	view.planned = append(view.planned, others...)
	slices.SortStableFunc(view.planned, func(a, b *Process) int { return cmp.Compare(a.PID(), b.PID()) })
	view.planned = slices.CompactFunc(view.planned, func(a, b *Process) bool { return a.PID() == b.PID() })
	return view
}

// All lists the processes in PID order.
func (v View) All() []*Process {
	if v.hidden != nil {
		return slices.DeleteFunc(slices.Clone(v.Table.All()), func(p *Process) bool { return v.hidden[p.PID()] })
	}
	return slices.Concat(v.Table.All(), v.planned)
}

// Hide keeps some PIDs, and the command's own processes, out of every search until it is called with nil.
// That shows what a lookup that takes only its first match would have found next.
func (t *Table) Hide(pids map[int]bool) { t.hidden = pids }

// Get returns the process with a PID, or nil.
func (v View) Get(pid int) *Process {
	if at, found := slices.BinarySearchFunc(v.planned, pid, func(p *Process, pid int) int { return cmp.Compare(p.PID(), pid) }); found {
		return v.planned[at]
	}
	return v.Table.Get(pid)
}

// Where selects processes by any test. Those that vanished meanwhile are left out.
func (v View) Where(why string, test func(*Process) bool) []Match {
	var matches []Match
	for _, p := range v.All() {
		if test(p) && (p.planned || v.Table.Get(p.PID()) != nil) {
			matches = append(matches, Match{p, why})
		}
	}
	return matches
}

// ByPID selects what kill(2) reaches: a process or its thread, the caller's group for 0,
// everything for -1, and a group for any other negative number. Windows has only the first.
func (v View) ByPID(pid int) []Match {
	switch {
	case pid > 0:
		return v.single(pid)
	case v.os == Windows:
		return nil
	case pid == -1:
		return v.Where("-1 means every process", func(p *Process) bool { return p.PID() != 1 && p.PID() != v.Self.PID() })
	case pid == 0 && v.Self.Group() >= firstPlannedPID:
		return v.ByGroup(v.Self.Group())
	case pid == 0:
		return v.Where("it is in the command's own process group", func(p *Process) bool { return p.Group() == v.Self.Group() })
	}
	return v.ByGroup(-pid)
}

func (v View) single(pid int) []Match {
	matches := v.resolve(pid)
	if len(matches) > 0 && !matches[0].planned && matches[0].Process != v.Runtime() && slices.Index(v.leaving, matches[0].PID()) == 0 {
		return nil // the hook itself, which will be gone
	}
	return matches
}

func (v View) resolve(pid int) []Match {
	if p := v.Get(pid); p != nil {
		return []Match{{p, "its PID was given"}}
	}
	if v.os == Windows { // OpenProcess ignores the low two bits
		if p := v.Get(pid &^ 3); p != nil {
			return []Match{{p, "Windows reads " + strconv.Itoa(pid) + " as its PID"}}
		}
	}
	if p := v.Get(v.source.threadOwner(pid)); p != nil {
		return []Match{{p, strconv.Itoa(pid) + " is one of its threads"}}
	}
	if pid < firstPlannedPID && v.findKin().ancestors[pid] { // hidepid hides it, but a signal may still arrive
		return []Match{{v.entry(pid), "its PID was given"}}
	}
	return nil
}

// ByGroup selects the members of a process group.
func (v View) ByGroup(group int) []Match {
	why := "it is in process group " + strconv.Itoa(group)
	if group < firstPlannedPID {
		return v.Where(why, func(p *Process) bool { return p.Group() == group })
	}
	var matches []Match
	for _, p := range v.planned {
		if p.Group() == group {
			matches = append(matches, Match{p, why})
		}
	}
	return matches
}

// Descendants selects everything below a process.
func (v View) Descendants(root *Process) []Match {
	return v.Where("it descends from PID "+strconv.Itoa(root.PID()), func(p *Process) bool {
		return slices.ContainsFunc(p.Ancestors(), func(a *Process) bool { return a.PID() == root.PID() })
	})
}

// BySocket selects the holders of sockets that pass a test, saying for each how it uses the port.
func (v View) BySocket(test func(Socket) bool) []Match {
	var matches []Match
	for _, p := range v.All() {
		why := ""
		for _, s := range p.Sockets() {
			if test(s) && (why == "" || s.Listening()) {
				why = p.DescribeSocket(s)
			}
		}
		if why != "" {
			matches = append(matches, Match{p, why})
		}
	}
	return matches
}

// DescribeSocket says whether the process serves or merely uses a port.
func (p *Process) DescribeSocket(s Socket) string {
	if s.Listening() || slices.Contains(p.ListeningPorts(), s.LocalPort) {
		return "it listens on port " + strconv.Itoa(s.LocalPort)
	}
	return "it is a client of port " + strconv.Itoa(s.RemotePort)
}

// ByFile selects the processes that have a path open, run it, or work in it. With tree, anything below it counts too.
func (v View) ByFile(path string, tree bool) []Match {
	if real, err := filepath.EvalSymlinks(path); err == nil && !v.Recorded() {
		path = real
	}
	is := func(held string) bool {
		return held != "" && (held == path || tree && strings.HasPrefix(held, strings.TrimSuffix(path, "/")+"/"))
	}
	return v.Where("it uses "+path, func(p *Process) bool {
		return path == "/" || is(p.Cwd()) || is(p.Exe()) || slices.ContainsFunc(p.Files(), func(f OpenFile) bool { return is(f.Path) })
	})
}

// MaySignal reports whether the kernel would let the viewer signal p. Where that is unclear, it would.
func (v View) MaySignal(p *Process) bool {
	sender := v.Self.User()
	if v.os == Windows || sender == "root" || sender == "" || p.User() == "" || sender == p.User() {
		return true
	}
	mine, theirs := v.Self.IDs(), p.IDs()
	if mine == nil {
		return p.reallyOwnedBy(sender)
	}
	return mine.UID == 0 || theirs != nil && (theirs.RealUID == mine.UID || theirs.RealUID == mine.RealUID)
}

// OwnedBy reports whether the effective user has this name or number.
func (p *Process) OwnedBy(user string) bool {
	ids := p.IDs()
	return p.User() == user || ids != nil && strconv.Itoa(ids.UID) == user
}
