package intrusion

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const prlimitOptions = "+ p,pid= o,output= noheadings raw verbose h,help V,version c,core=? d,data=? e,nice=? f,fsize=? i,sigpending=? " +
	"l,memlock=? m,rss=? n,nofile=? q,msgqueue=? r,rtprio=? s,stack=? t,cpu=? u,nproc=? v,as=? x,locks=? y,rttime=?"

func prlimit(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, prlimitOptions)
	switch {
	case o.Has("h", "V"):
	case !o.Has("p") && len(o.Operands) > 0:
		return c.Exec().Run(o.Operands)
	case slices.ContainsFunc(o.List, mayStarve) || o.Has("p") && o.Lacked != "":
		c.Lacks(o.Lacked)
		c.ReportPIDs(engine.Hit{Action: model.ActionStarve}, existing(c.Context, o.Values("p")...)...)
	}
	return engine.Unmodelled()
}

// mayStarve holds for a finite limit on something that a process needs in order to go on.
func mayStarve(limit engine.Option) bool {
	return len(limit.Name) == 1 && strings.Contains("dfinstuvy", limit.Name) &&
		slices.ContainsFunc(strings.Split(strings.TrimPrefix(limit.Value, "="), ":"), func(bound string) bool {
			return bound != "" && bound != "unlimited" && bound != "-1"
		})
}

func choom(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "p,pid= n,adjust= h,help V,version")
	switch {
	case o.Has("h", "V"):
	case !o.Has("p") && len(o.Operands) > 0:
		return c.Exec().Run(o.Operands)
	case raisesOOMRank(o.Value("n")):
		c.Lacks(o.Lacked)
		c.ReportPIDs(engine.Hit{Action: model.ActionStarve}, existing(c.Context, o.Values("p")...)...)
	}
	return engine.Unmodelled()
}

// raisesOOMRank reports whether an adjustment may put a process ahead of others for the OOM killer.
func raisesOOMRank(adjustment string) bool {
	value, _ := strconv.ParseInt(strings.TrimSpace(adjustment), 0, 64)
	return value > 0 || !engine.Known(adjustment)
}

// cpulimit throttles a process by stopping it again and again.
func cpulimit(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ p,pid= e,exe= P,path= l,limit= c,cpu= s,signal= h,help")
	switch name := o.Value("e") + o.Value("P"); {
	case o.Has("h"):
	case o.Has("p"):
		c.ReportPIDs(engine.Hit{Action: model.ActionStarve}, existing(c.Context, o.Values("p")...)...)
	case name != "":
		matches, _ := c.Processes().Killall(topology.Killall{Name: name})
		c.Report(engine.Hit{Action: model.ActionStarve, By: model.ByName, Value: name, Matches: matches})
	default:
		c.Run(o.Operands)
	}
	return engine.Unmodelled()
}
