package killers

import (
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
	signal, valid := signalOption(c.Context, options, "s", signal)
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
	for len(args) > 0 {
		switch {
		case args[0] == "--timeout" && len(args) > 2:
			signals = append(signals, args[2])
			args = args[3:]
		case strings.HasPrefix(args[0], "--timeout=") && len(args) > 1:
			signals = append(signals, args[1])
			args = args[2:]
		default:
			rest = append(rest, args[0])
			args = args[1:]
		}
	}
	return signals, rest
}
