package topology

import (
	"slices"
	"strconv"
	"strings"
)

// ImageName is the name by which Windows knows a process, with its extension.
func (p *Process) ImageName() string {
	name := p.Name()
	if p.planned && p.table.os == Windows && !strings.HasSuffix(strings.ToLower(name), ".exe") {
		return name + ".exe"
	}
	return name
}

// ProcessName is the name by which .NET, and so PowerShell, knows a process.
func (p *Process) ProcessName() string {
	name := p.Name()
	if p.table.os != Windows {
		// .NET completes a truncated name from the first two arguments.
		for i, arg := range p.argvIfTruncated() {
			if long := baseName(arg); i < 2 && strings.HasPrefix(long, name) {
				return long
			}
		}
		return name
	}
	if stem := len(name) - len(".exe"); stem > 0 && strings.EqualFold(name[stem:], ".exe") {
		return name[:stem]
	}
	return name
}

func (p *Process) argvIfTruncated() []string {
	if len(p.Name()) < commBytes {
		return nil
	}
	return p.Argv()
}

// Titles lists the titles of the process's windows. They are not known unless some process in the table has one.
func (p *Process) Titles() (titles []string, known bool) {
	if title := p.title(); title != "" {
		return strings.Split(title, "\n"), true
	}
	if live, ok := p.table.source.(windowLister); ok {
		return nil, len(live.titles()) > 0
	}
	recorded := p.table.recorded
	return nil, recorded != nil && slices.ContainsFunc(recorded.Processes, func(r record) bool { return r.Title != "" })
}

// title has a line for each window.
func (p *Process) title() string {
	if live, ok := p.table.source.(windowLister); ok {
		return strings.Join(live.titles()[p.PID()], "\n")
	}
	return p.need(partStat).Title
}

// A windowLister is a source that knows the titles of visible windows, by PID.
type windowLister interface{ titles() map[int][]string }

// HasImage reports whether a name with wildcards selects p, with or without ".exe" and in any case.
func (p *Process) HasImage(pattern string) bool {
	return Wildcard(pattern, p.ImageName()) || Wildcard(pattern, p.ProcessName())
}

// Wildcard reports whether all of text matches a pattern with "*" and "?", ignoring case.
func Wildcard(pattern, text string) bool {
	want, have := []rune(strings.ToLower(pattern)), []rune(strings.ToLower(text))
	w, h, star, resume := 0, 0, -1, 0
	for h < len(have) {
		switch {
		case w < len(want) && want[w] == '*':
			w++
			star, resume = w, h
		case w < len(want) && (want[w] == '?' || want[w] == have[h]):
			w, h = w+1, h+1
		case star >= 0:
			resume++
			w, h = star, resume
		default:
			return false
		}
	}
	return strings.Trim(string(want[w:]), "*") == ""
}

// WithRecordedChildren adds to roots everything below them by recorded parent
// PID. Unlike Descendants it follows a link to a parent younger than its child,
// since nothing says that `taskkill /T` notices a reused PID.
func (v View) WithRecordedChildren(roots []Match) []Match {
	children := map[int][]*Process{}
	for _, p := range v.All() {
		children[p.PPID()] = append(children[p.PPID()], p)
	}
	var tree []Match
	taken := map[int]bool{}
	add := func(m Match) {
		if !taken[m.PID()] {
			taken[m.PID()], tree = true, append(tree, m)
		}
	}
	for _, root := range roots {
		add(root)
	}
	for i := 0; i < len(tree); i++ {
		parent := tree[i].PID()
		for _, child := range children[parent] {
			why := "it is a child of PID " + strconv.Itoa(parent)
			if child.Parent() == nil {
				why = "its dead parent had PID " + strconv.Itoa(parent) + ", and /T may take it for a child of the process that has it now"
			}
			add(Match{child, why})
		}
	}
	return tree
}
