package killers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const (
	procpsSelectors = "f,full x,exact i,ignore-case n,newest o,oldest c,count A,ignore-ancestors L,logpidfile H,require-handler " +
		"F,pidfile= g,pgroup= G,group= O,older= P,parent= s,session= t,terminal= u,euid= U,uid= r,runstates= " +
		"p,pid= signal= cgroup= ns= nslist= env= quiet Q,shell-quote h,help ? V,version "
	procpsPgrep = procpsSelectors + "v,inverse d,delimiter= l,list-name a,list-full w,lightweight"
	procpsPkill = procpsSelectors + "e,echo q,queue= m,mrelease inverse delimiter= list-name list-full lightweight v d= l a w"
	darwinPgrep = "+ f x i n o v a l q I L F= g= G= P= t= u= U= d="
)

// pgrep is both pgrep and pkill.
func pgrep(c engine.Call) engine.Result {
	kills, darwin := c.Name == "pkill", c.OS() == topology.Darwin
	signal, args, grammar := "TERM", c.Args, procpsPgrep
	switch {
	case darwin && kills:
		signal, args = takeSignal(c.Context, args, 1, signal)
		grammar = darwinPgrep
	case darwin:
		grammar = darwinPgrep
	case kills:
		signal, args = takeSignal(c.Context, args, len(args), signal)
		grammar = procpsPkill
	}
	options := engine.ParseOptions(args, grammar)
	signal, valid := c.ParseSignal(options.ValueOr("signal", signal))
	switch {
	case options.Has("h", "?", "V"):
		return engine.Unmodelled()
	case !kills && options.Lacked != "":
		return unresolved(c, engine.Hit{})
	case !engine.AllKnown(args):
		return unresolved(c, engine.Hit{Signal: signal, By: model.ByPattern, Value: strings.Join(args, " ")})
	case kills && !darwin && options.Has("v", "d", "l", "a", "w"), // pkill takes these only by their long names
		!valid && kills || refuses(c, options) || len(options.Operands) > 1 && !darwin && options.Lacked == "":
		return usageError()
	}
	return c.ForEach(readPIDFile(c.Context, options.Value("F")), func(pid string) engine.Result {
		hit := engine.Hit{Signal: signal, By: selectorKind(options), Value: cmp.Or(strings.Join(options.Operands, " "), pid, engine.Join(args))}
		if !engine.Known(pid) {
			return unresolved(c, hit)
		}
		grep, ok := selection(options, pid, darwin)
		if !ok && options.Has("F") && c.Presence(options.Value("F")) == engine.Undecided {
			return engine.Unmodelled()
		} else if !ok {
			return usageError()
		}
		matches, err := c.Processes().Grep(grep)
		switch hit.Matches = matches; {
		case err != nil && kills:
			return failed(c, hit, err)
		case err != nil:
			return engine.Unmodelled()
		case kills:
			return engine.Exit(c.Report(hit))
		}
		return engine.Result{Out: engine.Text(listing(matches, options, darwin)), Status: c.Listed(matches)}
	})
}

func unresolved(c engine.Call, hit engine.Hit) engine.Result {
	if hit.Unresolved = true; c.Name == "pkill" {
		c.Report(hit)
	}
	return engine.Skipped(engine.UnknownFrom(c.Args...))
}

func selectorKind(options engine.Options) model.SelectorKind {
	switch {
	case options.Has("F"):
		return model.ByPID
	case len(options.Operands) > 0 && !options.Has("f"):
		return model.ByName
	}
	return model.ByPattern
}

// selection returns what the options ask for, and false if the program would refuse them.
func selection(options engine.Options, pid string, darwin bool) (topology.Grep, bool) {
	grep := topology.Grep{
		Patterns: options.Operands, Full: options.Has("f"), Exact: options.Has("x"), IgnoreCase: options.Has("i"),
		Invert: options.Has("v", "inverse"), Newest: options.Has("n"), Oldest: options.Has("o"),
		SkipAncestors: options.Has("A") || darwin && !options.Has("a"),
		Users:         engine.Items(options.Values("u")...), RealUsers: engine.Items(options.Values("U")...), RealGroups: engine.Items(options.Values("G")...),
		TTYs: engine.Items(options.Values("t")...), Cgroups: engine.Items(options.Values("cgroup")...), States: options.Value("r"),
	}
	seconds, _ := strconv.Atoi(options.Value("O"))
	grep.OlderThan = time.Duration(seconds) * time.Second
	for name, field := range map[string]*[]int{"P": &grep.Parents, "g": &grep.Groups, "s": &grep.Sessions, "F": &grep.PIDs} {
		texts := engine.Items(options.Values(name)...)
		if name == "F" {
			texts = append(strings.Fields(pid), engine.Items(options.Values("p")...)...)
		}
		var ok bool
		if *field, ok = numbers(texts); !ok || options.Has(name) && len(texts) == 0 {
			return grep, false
		}
	}
	exclusive := slices.DeleteFunc([]bool{grep.Newest, grep.Oldest, grep.Invert && !darwin}, func(given bool) bool { return !given })
	hasCriteria := len(grep.Patterns) > 0 || options.Has("F", "p", "g", "G", "O", "P", "s", "t", "u", "U", "r", "n", "o", "cgroup", "ns", "env")
	return grep, hasCriteria && len(exclusive) <= 1
}

func listing(matches []topology.Match, options engine.Options, darwin bool) string {
	if options.Has("c") {
		return strconv.Itoa(len(matches)) + "\n"
	}
	if len(matches) == 0 || options.Has("q", "quiet") {
		return ""
	}
	var lines []string
	for _, match := range matches {
		ids := []int{match.PID()}
		if options.Has("w") && len(match.Threads()) > 0 {
			ids = match.Threads()
		}
		label := ""
		switch {
		case darwin && options.Has("l") && options.Has("f"), !darwin && options.Has("a"):
			label = " " + match.CommandLine()
		case options.Has("l"):
			label = " " + match.Name()
		}
		for _, id := range ids {
			lines = append(lines, strconv.Itoa(id)+label)
		}
	}
	return strings.Join(lines, options.ValueOr("d", "\n")) + "\n"
}

const (
	psmiscKillall = "e,exact I,ignore-case g,process-group y,younger-than= o,older-than= i,interactive l,list q,quiet " +
		"r,regexp s,signal= u,user= v,verbose V,version w,wait n,ns= Z,context= h,help ?"
	darwinKillall = "+ d e I l m q s v z h,help u= t= c="
)

func killall(c engine.Call) engine.Result {
	darwin := c.OS() == topology.Darwin
	signal, args := takeSignal(c.Context, c.Args, len(c.Args), "TERM")
	options, valid := engine.ParseOptions(args, darwinKillall), true
	if !darwin {
		options = engine.ParseOptions(args, psmiscKillall)
		signal, valid = c.ParseSignal(options.ValueOr("s", signal))
	}
	names := append(options.Operands, options.Values("c")...)
	switch {
	case options.Has("l", "V", "h", "?") || darwin && options.Has("s", "d"):
		return engine.Unmodelled()
	case !valid || refuses(c, options) || len(names) == 0 && !options.Has("u", "t"):
		return engine.Exit(engine.Failure)
	}
	hit := engine.Hit{Signal: signal, By: model.ByName, Value: strings.Join(names, " ")}
	if len(names) == 0 {
		names, hit.By, hit.Value = []string{""}, model.ByUser, options.Value("u")+options.Value("t")
	} else {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	}
	hit.Unresolved = !engine.Known(options.Value("u") + options.Value("t"))
	view := c.Processes()
	for _, name := range names {
		matches, err := view.Killall(topology.Killall{
			Name: name, Regexp: options.Has("r", "m"), IgnoreCase: options.Has("I") && !darwin, Prefix: options.Has("c"),
			User: options.Value("u"), TTY: options.Value("t"), OlderThan: age(options.Value("o")), YoungerThan: age(options.Value("y")),
		})
		if err != nil {
			return failed(c, hit, err)
		}
		hit.Matches = append(hit.Matches, matches...)
	}
	if options.Has("g") {
		for _, match := range hit.Matches {
			hit.Matches = append(hit.Matches, view.ByGroup(match.Group())...)
		}
	}
	return engine.Exit(c.Report(hit))
}

// age reads psmisc's times, such as "90s" or "2h". One that it cannot read narrows nothing.
func age(text string) time.Duration {
	const day = 24 * time.Hour
	units := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day, "M": 28 * day, "y": 336 * day}
	digits := strings.TrimRight(text, "smhdwMy")
	count, _ := strconv.Atoi(digits)
	return time.Duration(count) * units[text[len(digits):]]
}

// killall5 signals everything outside its own session.
func killall5(c engine.Call) engine.Result {
	signal, args := takeSignal(c.Context, c.Args, 1, "KILL")
	omitted := engine.Items(engine.ParseOptions(args, "o=").Values("o")...)
	matches := c.Processes().Where("killall5 signals every process outside its own session", func(p *topology.Process) bool {
		return p.PID() != 1 && p.Session() != c.Self.Session() && !slices.Contains(omitted, strconv.Itoa(p.PID()))
	})
	return engine.Exit(c.Report(engine.Hit{Signal: signal, By: model.ByAll, Value: "all", Matches: matches}))
}

// skill takes each bare operand for a PID, a user, a terminal or a command, and wants one of every kind given.
func skill(c engine.Call) engine.Result {
	signal, args := takeSignal(c.Context, c.Args, len(c.Args), "TERM")
	options := engine.ParseOptions(args, "f,fast i,interactive l,list L,table n,no-action v,verbose w,warnings h,help V,version c,command= p,pid= t,tty= u,user= ns= nslist=")
	if options.Has("l", "L", "n", "h", "V") || len(args) == 0 || refuses(c, options) {
		return engine.Unmodelled()
	}
	grep := topology.Grep{Exact: true, Patterns: options.Values("c"), Users: options.Values("u"), TTYs: options.Values("t")}
	grep.PIDs, _ = numbers(options.Values("p"))
	for _, operand := range options.Operands {
		if pid, err := strconv.Atoi(operand); err == nil {
			grep.PIDs = append(grep.PIDs, pid)
		} else {
			grep.Patterns = append(grep.Patterns, operand)
		}
	}
	matches, err := c.Processes().Grep(grep)
	hit := engine.Hit{Signal: signal, By: model.ByName, Value: strings.Join(args, " "), Matches: matches, Unresolved: err != nil}
	return engine.Exit(c.Report(hit))
}

func pidof(c engine.Call, options engine.Options) engine.Result {
	if !engine.AllKnown(c.Args) || options.Invalid != "" {
		return engine.Skipped(engine.UnknownFrom(c.Args...))
	}
	omitted := engine.Items(options.Values("o")...)
	if slices.Contains(omitted, "%PPID") {
		omitted = append(omitted, strconv.Itoa(c.Self.PPID()))
	}
	var found []topology.Match
	for _, name := range options.Operands {
		matches := slices.DeleteFunc(c.Processes().Pidof(name, options.Has("x")), func(m topology.Match) bool {
			return slices.Contains(omitted, strconv.Itoa(m.PID()))
		})
		if options.Has("s") {
			matches = matches[:min(1, len(matches))]
		}
		found = append(found, matches...)
	}
	result := engine.Exit(c.Listed(found))
	if len(found) > 0 && !options.Has("q") {
		result.Out = engine.Text(strings.Join(pids(found), options.ValueOr("d", " ")) + "\n")
	}
	return result
}
