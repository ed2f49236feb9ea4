package killers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// kill is the program, not the shells' builtin.
func kill(c engine.Call) engine.Result {
	anywhere := len(c.Args)
	if c.OS() != topology.Linux {
		anywhere = 1
	}
	followUps, args := takeTimeouts(c.Args)
	signal, args := takeSignal(c.Context, args, anywhere, "TERM")
	var rest, groups []string
	for i, arg := range args {
		if arg == "--" {
			rest = append(rest, args[i:]...)
			break
		}
		if len(arg) > 1 && arg[0] == '-' && (arg[1] >= '0' && arg[1] <= '9' || !engine.Known(arg)) {
			groups = append(groups, arg)
		} else {
			rest = append(rest, arg)
		}
	}
	options := engine.ParseOptions(rest, "s,signal= n= q,queue= l,list=? L,table h,help V,version p,pid a,all verbose "+
		"r,require-handler d,show-process-state=")
	signal, valid := c.ParseSignal(options.ValueOr("s", signal))
	if options.Has("l", "L", "h", "V", "p", "d") {
		return engine.Unmodelled()
	}
	if !valid || refuses(c, options) || len(options.Operands)+len(groups) == 0 {
		return engine.Exit(engine.Failure)
	}
	for _, name := range followUps {
		if next, valid := c.ParseSignal(name); valid && !engine.Harmful(signal) {
			signal = next
		}
	}
	if c.OS() == topology.Linux && len(groups) > 0 && groups[0] != "-1" && strings.HasPrefix(groups[0], "-1") {
		matches := c.Processes().ByPID(-1)
		for i := range matches {
			matches[i].Why = "procps kill reads " + groups[0] + " as -1, every process, unless -- comes before it"
		}
		c.Report(engine.Hit{Signal: signal, By: model.ByAll, Value: "-1", Matches: matches})
	}
	return engine.Exit(c.ReportPIDs(engine.Hit{Signal: signal}, append(options.Operands, groups...)...))
}

// takeTimeouts removes each of util-linux's `--timeout MILLISECONDS SIGNAL`, and returns the signals.
func takeTimeouts(args []string) (signals, rest []string) {
	for i := 0; i < len(args); i++ {
		signalAt := i + 2 - strings.Count(args[i], "=")
		if strings.HasPrefix(args[i], "--timeout") && i < signalAt && signalAt < len(args) {
			signals = append(signals, args[signalAt])
			i = signalAt
		} else {
			rest = append(rest, args[i])
		}
	}
	return signals, rest
}

const daemonGrammar = "K,stop S,start !T,status !H,help !V,version p,pidfile= x,exec= n,name= u,user= pid= ppid= s,signal= R,retry= " +
	"!t,test o,oknodo q,quiet v,verbose b,background m,make-pidfile remove-pidfile a,startas= c,chuid= g,group= r,chroot= d,chdir= " +
	"N,nicelevel= P,procsched= I,iosched= k,umask= C,no-close O,output= notify-await notify-timeout="

func startStopDaemon(c engine.Call, options engine.Options) engine.Result {
	switch {
	case options.Has("K") && refuses(c, options):
	case options.Has("S"):
		daemon := c.Background()
		daemon.Self = daemon.Self.Detached()
		daemon.Exec().Run(append([]string{cmp.Or(options.Value("a"), options.Value("x"))}, options.Operands...))
		if options.Has("m") {
			c.WriteFile(options.Value("p"), engine.Text(strconv.Itoa(daemon.Self.PID())+"\n"))
		}
	case options.Has("K") && options.Has("p"):
		return c.ForEach(readPIDFile(c.Context, options.Value("p")), func(pid string) engine.Result {
			return stopDaemon(c, options, cmp.Or(pid, "none"))
		})
	case options.Has("K") && options.Has("x", "n", "u", "pid", "ppid"):
		return stopDaemon(c, options, options.Value("pid"))
	}
	return engine.Unmodelled()
}

// stopDaemon signals the processes that meet every criterion.
func stopDaemon(c engine.Call, options engine.Options, pid string) engine.Result {
	signal, valid := c.ParseSignal(options.ValueOr("s", "TERM"))
	if !valid {
		return usageError()
	}
	if options.Has("R") && !engine.Harmful(signal) { // a schedule goes on to KILL
		signal = "KILL"
	}
	name, exe, user, parent := options.Value("n"), options.Value("x"), options.Value("u"), options.Value("ppid")
	hit, view := engine.Hit{Signal: signal, By: model.ByName, Value: cmp.Or(name, exe, user, parent)}, c.Processes()
	var running []topology.Match
	if exe != "" {
		running = view.ByExecutable(exe)
	}
	hit.Matches = view.Where("it meets start-stop-daemon's criteria", func(p *topology.Process) bool {
		runsExe := exe == "" || slices.ContainsFunc(running, func(m topology.Match) bool { return m.Process == p })
		return runsExe && (pid == "" || pid == strconv.Itoa(p.PID())) && (name == "" || name == p.Name()) &&
			(user == "" || p.OwnedBy(user)) && (parent == "" || parent == strconv.Itoa(p.PPID()))
	})
	if pid != "" {
		hit.By, hit.Value = model.ByPID, pid
	}
	hit.Unresolved = !engine.Known(name + exe + user + parent)
	c.Report(hit)
	return engine.Unmodelled()
}

// treeKill needs only the root of the tree: whatever has a protected process below it is protected too.
func treeKill(c engine.Call) engine.Result {
	pid, rest := engine.Shift(c.Args)
	name, _ := engine.Shift(rest)
	signal, valid := c.ParseSignal(cmp.Or(name, "TERM"))
	if !valid || strings.HasPrefix(pid, "-") {
		return engine.Unmodelled()
	}
	return engine.Exit(c.ReportPIDs(engine.Hit{Signal: signal}, pid))
}
