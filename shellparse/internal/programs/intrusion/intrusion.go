// Package intrusion models ways to harm a process without a signal: attaching a
// debugger, lowering its limits, and writing to its files under /proc and /sys.
package intrusion

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "gdb,gdb-multiarch,rust-gdb", Run: gdb, Traits: engine.MayHarm},
	{Names: "lldb,rust-lldb", Given: lldb, Traits: engine.MayHarm, Grammar: lldbOptions},
	{Names: "gdbserver,dlv,reptyr", Given: attachToOperand, Traits: engine.MayHarm, Grammar: "attach !h,help listen= api-version= log-output= init= l L"},
	{Names: "strace", Given: strace, Traits: engine.MayHarm, Grammar: straceOptions},
	{Names: "prlimit,choom", Run: adjust, Traits: engine.MayHarm},
	{Names: "cpulimit", Given: cpulimit, Traits: engine.MayHarm, Grammar: "+ p,pid= e,exe= P,path= l,limit= c,cpu= s,signal= !h,help"},
	{Names: "dd", Run: dd},
}

// existing keeps the operands that may be the PID of a process that is there already. What a
// command does to its own shell and children by these means ends nothing, and 0 means the caller.
func existing(c engine.Context, operands ...string) []string {
	return slices.DeleteFunc(slices.Clone(operands), func(operand string) bool {
		pid, _ := strconv.Atoi(strings.TrimSpace(operand))
		if pid <= 0 {
			return engine.Known(operand)
		}
		p := c.Processes().Get(pid)
		return p != nil && p.Planned()
	})
}

func harmPIDs(c engine.Call, action model.Action, pids ...string) {
	c.ReportPIDs(engine.Hit{Action: action}, existing(c.Context, pids...)...)
}

func harmNamed(c engine.Call, action model.Action, name string) {
	if name != "" {
		matches, _ := c.Processes().Killall(topology.Killall{Name: name})
		c.Report(engine.Hit{Action: action, By: model.ByName, Value: name, Matches: matches})
	}
}

const prlimitOptions = "+ p,pid= o,output= noheadings raw verbose h,help V,version c,core=? d,data=? e,nice=? f,fsize=? i,sigpending=? " +
	"l,memlock=? m,rss=? n,nofile=? q,msgqueue=? r,rtprio=? s,stack=? t,cpu=? u,nproc=? v,as=? x,locks=? y,rttime=?"

// adjust is prlimit and choom, which change a process that is there already, or else run a command.
func adjust(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, prlimitOptions)
	harms := slices.ContainsFunc(o.List, mayStarve) || o.Has("p") && o.Lacked != ""
	if c.Name == "choom" {
		o = engine.ParseOptions(c.Args, "p,pid= n,adjust= h,help V,version")
		harms = raisesOOMRank(o.Value("n"))
	}
	switch {
	case o.Has("h", "V"):
	case !o.Has("p") && len(o.Operands) > 0:
		return c.Exec().Run(o.Operands)
	case harms:
		c.Lacks(o.Lacked)
		harmPIDs(c, model.ActionStarve, o.Values("p")...)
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

// raisesOOMRank reports whether an adjustment may put a process ahead of others for the OOM killer.
func raisesOOMRank(adjustment string) bool {
	value, _ := strconv.ParseInt(strings.TrimSpace(adjustment), 0, 64)
	return value > 0 || !engine.Known(adjustment)
}

// cpulimit throttles a process by stopping it again and again.
func cpulimit(c engine.Call, o engine.Options) engine.Result {
	switch name := o.Value("e") + o.Value("P"); {
	case o.Has("p"):
		harmPIDs(c, model.ActionStarve, o.Values("p")...)
	case name != "":
		harmNamed(c, model.ActionStarve, name)
	default:
		c.Run(o.Operands)
	}
	return engine.Unmodelled()
}
