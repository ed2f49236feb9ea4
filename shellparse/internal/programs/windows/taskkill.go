package windows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

// notFound is taskkill's status when nothing matches.
const notFound engine.Status = 128

// A selection is what a killing program was asked to end.
type selection struct {
	pids, images []string
	filters      []filter
	tree         bool
}

func taskkill(c engine.Call) engine.Result {
	o := parseSwitches(c.Args, "pid", "im", "fi", "s", "u", "p")
	filters, valid := parseFilters(o.Values("fi"))
	switch {
	case o.Has("?", "help") || !aimsHere(c, o, "s"):
		return engine.Unmodelled()
	case !valid || o.Invalid != "" && !o.Has("pid", "im", "fi"):
		return engine.Exit(engine.Failure)
	}
	lacksOthers(c, o, "pid,im,fi,s,u,p,f,t")
	s := selection{pids: o.Values("pid"), images: o.Values("im"), filters: filters, tree: o.Has("t")}
	for _, operand := range o.Operands {
		switch {
		case o.Has("pid") || !engine.Known(operand):
			s.pids = append(s.pids, operand)
		case o.Has("im"):
			s.images = append(s.images, operand)
		}
	}
	return s.terminate(c)
}

func tskill(c engine.Call) engine.Result {
	o := parseSwitches(c.Args)
	if len(o.Operands) == 0 || o.Has("?") || !aimsHere(c, o, "server") {
		return engine.Unmodelled()
	}
	lacksOthers(c, o, "server,id,a,v")
	return pidOrImage(o.Operands[0]).terminate(c)
}

func pskill(c engine.Call) engine.Result {
	o := parseSwitches(c.Args, "u", "p")
	if len(o.Operands) == 0 || strings.HasPrefix(o.Operands[0], `\\`) && !winsys.IsLocal(c.Context, o.Operands[0]) {
		return engine.Unmodelled()
	}
	lacksOthers(c, o, "t,u,p,nobanner,accepteula")
	s := pidOrImage(o.Operands[len(o.Operands)-1])
	s.tree = o.Has("t")
	return s.terminate(c)
}

func pidOrImage(operand string) selection {
	if _, err := strconv.Atoi(operand); err == nil {
		return selection{pids: []string{operand}}
	}
	return selection{images: []string{operand}}
}

func (s selection) terminate(c engine.Call) engine.Result {
	if !onWindows(c) {
		return s.terminateFromLinux(c)
	}
	view, status := c.Processes(), engine.Success
	report := func(hit engine.Hit) {
		hit.Action, hit.Words, hit.Matches = model.ActionTerminate, words(c), narrow(hit.Matches, s.filters)
		if s.tree {
			hit.Matches = view.WithRecordedChildren(hit.Matches)
		}
		hit.Matches = slices.DeleteFunc(hit.Matches, func(m topology.Match) bool { return m.PID() == c.Self.PID() })
		if found := c.Report(hit); status == engine.Success {
			status = found
		}
	}
	if len(s.pids) > 0 {
		report(byPIDs(c, view, s.pids))
	}
	for _, image := range s.images {
		matches := view.Where(`its image name matches "`+image+`"`, func(p *topology.Process) bool { return p.HasImage(image) })
		report(engine.Hit{By: model.ByName, Value: image, Matches: matches})
	}
	switch {
	case len(s.pids)+len(s.images) > 0:
	case len(s.filters) > 0:
		report(s.byFilters(view))
	default:
		return engine.Exit(engine.Failure)
	}
	if status == engine.Failure {
		status = notFound
	}
	return says(status)
}

func (s selection) byFilters(view topology.View) engine.Hit {
	var texts []string
	for _, f := range s.filters {
		texts = append(texts, f.text)
	}
	hit := engine.Hit{By: model.ByPattern, Value: strings.Join(texts, ", ")}
	if engine.Known(hit.Value) {
		hit.Matches = view.Where("", func(*topology.Process) bool { return true })
	}
	return hit
}

func byPIDs(c engine.Call, view topology.View, operands []string) engine.Hit {
	hit := engine.Hit{By: model.ByPID}
	var shown []string
	for _, operand := range operands {
		for _, word := range strings.FieldsFunc(operand, func(r rune) bool { return strings.ContainsRune(" \t\r\n,\"", r) }) {
			if pid, err := strconv.Atoi(word); err == nil && isMSYSPID(c, view.Get(pid)) {
				word = c.Own(engine.Unknown) + " (an MSYS PID: Windows numbers the process otherwise)"
			} else if err == nil {
				hit.Matches = append(hit.Matches, view.ByPID(pid)...)
			}
			shown = append(shown, word)
		}
	}
	hit.Value = strings.Join(shown, " ")
	return hit
}

// terminateFromLinux covers WSL, where only the processes that host it matter.
func (s selection) terminateFromLinux(c engine.Call) engine.Result {
	for _, f := range s.filters {
		if f.field == "imagename" && f.operator == "eq" {
			s.images = append(s.images, f.operand)
		}
	}
	if winsys.InWSL(c.Context) && slices.ContainsFunc(s.images, winsys.HostsWSL) {
		c.Report(winsys.WSLHit(c.Context, words(c)))
	}
	return engine.Unmodelled()
}

// A filter is one /FI of taskkill or tasklist.
type filter struct{ text, field, operator, operand string }

// parseFilters returns false if the real program would refuse one of them.
func parseFilters(texts []string) ([]filter, bool) {
	var filters []filter
	for _, text := range texts {
		fields := strings.Fields(strings.ToLower(text))
		if !engine.Known(text) {
			filters = append(filters, filter{text: text})
			continue
		}
		if len(fields) < 3 {
			return nil, false
		}
		filters = append(filters, filter{text, fields[0], fields[1], strings.Join(fields[2:], " ")})
	}
	return filters, true
}

// test is undecided for what the table does not hold, such as memory use.
func (f filter) test(p *topology.Process) engine.Status {
	var equal bool
	switch f.field {
	case "imagename":
		equal = topology.Wildcard(f.operand, p.ImageName()) || f.operator == "eq" && p.HasImage(f.operand)
	case "username":
		if p.User() == "" {
			return engine.Undecided
		}
		equal = topology.Wildcard(winsys.Account(f.operand), winsys.Account(p.User()))
	case "windowtitle":
		return f.testTitles(p)
	case "status": // only a window can fail to respond
		titles, known := p.Titles()
		if known && len(titles) == 0 && f.operator == "eq" && f.operand == "not responding" {
			return engine.Failure
		}
		return engine.Undecided
	case "pid":
		pid, err := strconv.Atoi(f.operand)
		return engine.StatusOf(err == nil && engine.Holds(f.operator, cmp.Compare(p.PID(), pid)))
	default:
		return engine.Undecided
	}
	return engine.StatusOf(equal == (f.operator == "eq" || f.operator == "=="))
}

// testTitles is undecided if a process's windows differ, since the real program looks at only one.
func (f filter) testTitles(p *topology.Process) engine.Status {
	titles, known := shownTitles(p)
	passes := func(title string) bool {
		return topology.Wildcard(f.operand, strings.Join(strings.Fields(title), " ")) == engine.Holds(f.operator, 0)
	}
	passing := len(titles) - len(slices.DeleteFunc(slices.Clone(titles), passes))
	if !known || passing > 0 && passing < len(titles) {
		return engine.Undecided
	}
	return engine.StatusOf(passing > 0)
}

// shownTitles has tasklist's word for a process without a window.
func shownTitles(p *topology.Process) ([]string, bool) {
	titles, known := p.Titles()
	if len(titles) == 0 {
		return []string{"N/A"}, known
	}
	return titles, known
}

// narrow keeps the matches that may pass every filter, and adds that to their reasons.
func narrow(matches []topology.Match, filters []filter) []topology.Match {
	var kept []topology.Match
next:
	for _, match := range matches {
		for _, f := range filters {
			reason := `it passes the filter "` + f.text + `"`
			switch f.test(match.Process) {
			case engine.Success:
			case engine.Undecided:
				reason = `the filter "` + f.text + `" cannot be checked and may let it through`
			default:
				continue next
			}
			match.Why = strings.TrimPrefix(match.Why+", and "+reason, ", and ")
		}
		kept = append(kept, match)
	}
	return kept
}
