package topology

import (
	"cmp"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/text/posixre"
)

// A Grep is the selection of pgrep and pkill. Every criterion that is set must hold.
type Grep struct {
	Patterns                []string // extended regular expressions, of which one must match
	Full, Exact, IgnoreCase bool
	Invert, Newest, Oldest  bool
	SkipAncestors           bool

	PIDs, Parents, Groups, Sessions []int // group or session 0 is the viewer's own
	Users, RealUsers, RealGroups    []string
	TTYs, Cgroups                   []string
	States                          string
	OlderThan                       time.Duration
}

// Grep selects as the OS's pgrep does. The error is one of posixre's.
func (v View) Grep(g Grep) ([]Match, error) {
	patterns, err := g.compile()
	if err != nil {
		return nil, err
	}
	skipped := map[int]bool{v.Self.PID(): true}
	if g.SkipAncestors {
		for _, a := range v.Self.Ancestors() {
			skipped[a.PID()] = true
		}
	}
	matches := v.Where(g.why(), func(p *Process) bool {
		if skipped[p.PID()] { // Apple's pkill drops its ancestors before it inverts, and so takes them back
			return g.Invert && v.os == Darwin && p.PID() != v.Self.PID()
		}
		return g.Invert != (v.meets(g, p) && v.matchesPattern(g, patterns, p))
	})
	if len(matches) > 0 && (g.Newest || g.Oldest) {
		slices.SortStableFunc(matches, func(a, b Match) int { return a.Started().Compare(b.Started()) })
		if g.Newest {
			return matches[len(matches)-1:], nil
		}
		return matches[:1], nil
	}
	return matches, nil
}

func (g Grep) compile() ([]*regexp.Regexp, error) {
	flags := posixre.Extended
	if g.IgnoreCase {
		flags |= posixre.IgnoreCase
	}
	var patterns []*regexp.Regexp
	for _, pattern := range g.Patterns {
		if g.Exact {
			pattern = "^(" + pattern + ")$"
		}
		re, err := posixre.Compile(pattern, flags)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, re)
	}
	return patterns, nil
}

func (v View) matchesPattern(g Grep, patterns []*regexp.Regexp, p *Process) bool {
	var text string
	switch {
	case len(patterns) == 0:
		return true
	case g.Full:
		if text = p.CommandLine(); text == "" {
			text = p.Name()
		}
	case v.os == Darwin:
		text = p.Program()
	default:
		text = p.Name()
	}
	return slices.ContainsFunc(patterns, func(re *regexp.Regexp) bool { return re.MatchString(text) })
}

func (v View) meets(g Grep, p *Process) bool {
	return anyOrNone(g.PIDs, func(pid int) bool { return pid == p.PID() }) &&
		anyOrNone(g.Parents, func(pid int) bool { return pid == p.PPID() }) &&
		anyOrNone(g.Groups, func(id int) bool { return p.Group() == cmp.Or(id, v.Self.Group()) }) &&
		anyOrNone(g.Sessions, func(id int) bool { return p.Session() == cmp.Or(id, v.Self.Session()) }) &&
		anyOrNone(g.Users, p.OwnedBy) &&
		anyOrNone(g.RealUsers, p.reallyOwnedBy) &&
		anyOrNone(g.RealGroups, p.inUnixGroup) &&
		anyOrNone(g.TTYs, p.onTerminal) &&
		anyOrNone(g.Cgroups, func(group string) bool { return strings.Contains(p.Cgroup(), "0::"+group+"\n") }) &&
		(g.States == "" || strings.Contains(g.States, p.State())) &&
		(g.OlderThan == 0 || v.Now().Sub(p.Started()) >= g.OlderThan)
}

func anyOrNone[T any](wanted []T, test func(T) bool) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, test)
}

func (p *Process) onTerminal(name string) bool {
	name = strings.TrimPrefix(name, "/dev/")
	return name == cmp.Or(p.TTY(), "?") || "tty"+name == p.TTY()
}

func (p *Process) reallyOwnedBy(name string) bool {
	ids := p.IDs()
	if ids == nil || ids.RealUID == ids.UID {
		return p.OwnedBy(name)
	}
	if account, err := user.Lookup(name); err == nil {
		name = account.Uid
	}
	return name == strconv.Itoa(ids.RealUID)
}

func (p *Process) inUnixGroup(name string) bool {
	ids := p.IDs()
	if ids == nil {
		return true
	}
	if group, err := user.LookupGroup(name); err == nil {
		name = group.Gid
	}
	return name == strconv.Itoa(ids.GID)
}

func (g Grep) why() string {
	subject, verb := "its name", " matches "
	if g.Full {
		subject = "its command line"
	}
	if g.Invert {
		verb = " does not match "
	}
	switch {
	case len(g.Patterns) > 0 && len(g.Parents)+len(g.Groups)+len(g.Sessions)+len(g.TTYs)+len(g.Cgroups) > 0:
		return subject + verb + quoted(strings.Join(g.Patterns, "|")) + ", and it meets the other criteria"
	case len(g.Patterns) > 0:
		return subject + verb + quoted(strings.Join(g.Patterns, "|"))
	case g.Invert:
		return "it is not among those excepted"
	case len(g.PIDs) > 0:
		return "the PID file names it"
	case len(g.Parents) > 0:
		return "its parent was given"
	case len(g.Groups) > 0:
		return "it is in that process group"
	case len(g.Sessions) > 0:
		return "it is in that session"
	case len(g.TTYs) > 0:
		return "it runs on that terminal"
	case len(g.Users)+len(g.RealUsers) > 0:
		return "it belongs to that user"
	}
	return "it meets the criteria"
}

// quoted leaves backslashes alone, so that a pattern reads as it was typed.
func quoted(text string) string { return `"` + text + `"` }
