package killers

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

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
