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
	signal, args := takeSignal(c.Context, c.Args, anywhere, "TERM")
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
	options := engine.ParseOptions(rest, "s,signal= n= q,queue= l,list=? L,table h,help V,version p,pid a,all verbose")
	signal, valid := signalOption(c.Context, options, "s", signal)
	if options.Has("l", "L", "h", "V", "p") {
		return engine.Unmodelled()
	}
	if !valid || options.Invalid != "" || len(options.Operands)+len(groups) == 0 {
		return engine.Exit(engine.Failure)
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
