package killers

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const daemonGrammar = "K,stop S,start T,status H,help V,version p,pidfile= x,exec= n,name= u,user= pid= ppid= s,signal= R,retry= " +
	"t,test o,oknodo q,quiet v,verbose b,background m,make-pidfile remove-pidfile a,startas= c,chuid= g,group= r,chroot= d,chdir= " +
	"N,nicelevel= P,procsched= I,iosched= k,umask= C,no-close O,output= notify-await notify-timeout="

func startStopDaemon(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, daemonGrammar)
	if options.Has("t", "H", "V", "T") || options.Has("K") && refuses(c, options) {
		return engine.Unmodelled()
	}
	switch {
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
	signal, valid := signalOption(c.Context, options, "s", "TERM")
	if !valid {
		return usageError()
	}
	if options.Has("R") && !engine.Harmful(signal) { // a schedule goes on to KILL
		signal = "KILL"
	}
	name, exe, user, parent := options.Value("n"), options.Value("x"), options.Value("u"), options.Value("ppid")
	hit, view := engine.Hit{Signal: signal, By: model.ByName, Value: cmp.Or(name, exe, user, parent)}, c.Processes()
	hit.Matches = view.Where("it meets start-stop-daemon's criteria", func(p *topology.Process) bool {
		return (pid == "" || pid == strconv.Itoa(p.PID())) && (name == "" || name == p.Name()) &&
			(user == "" || p.OwnedBy(user)) && (parent == "" || parent == strconv.Itoa(p.PPID()))
	})
	if exe != "" {
		running := view.ByExecutable(exe)
		hit.Matches = slices.DeleteFunc(hit.Matches, func(m topology.Match) bool {
			return !slices.ContainsFunc(running, func(r topology.Match) bool { return r.Process == m.Process })
		})
	}
	if pid != "" {
		hit.By, hit.Value = model.ByPID, pid
	}
	hit.Unresolved = !engine.Known(name + exe + user + parent)
	c.Report(hit)
	return engine.Unmodelled()
}
