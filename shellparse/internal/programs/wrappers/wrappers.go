// Package wrappers models programs whose job is to run another.
package wrappers

import (
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Lookup finds a program by name.
func Lookup(name string) engine.Program {
	switch name {
	case "env":
		return env
	case "sudo", "doas", "pkexec", "run0":
		return sudo
	case "su", "runuser":
		return su
	case "setsid":
		return setsid
	case "xargs":
		return xargs
	case "parallel":
		return parallel
	case "find":
		return find
	case "watch":
		return watch
	case "unshare", "nsenter", "bwrap":
		return namespaces
	}
	if w, ok := plain(name); ok {
		return w.run
	}
	return nil
}

// A wrapper runs what follows its options and a fixed number of operands.
type wrapper struct {
	grammar  string
	operands int
	forks    bool   // it stays as the command's parent
	inert    string // an option with which it runs nothing
	script   string // an option whose value is a shell command
}

func plain(name string) (wrapper, bool) {
	switch name {
	case "nohup", "busybox", "toybox", "eatmydata", "catchsegv", "unbuffer", "chronic", "ifne", "fakeroot", "torsocks", "linux32", "linux64", "winpty":
		return wrapper{}, true
	case "nice":
		return wrapper{grammar: "n,adjustment="}, true
	case "stdbuf":
		return wrapper{grammar: "i,input= o,output= e,error="}, true
	case "ionice":
		return wrapper{grammar: "c,class= n,classdata= p,pid= P,pgid= u,uid=", inert: "p"}, true
	case "timeout", "gtimeout":
		return wrapper{grammar: "s,signal= k,kill-after= preserve-status foreground v,verbose", operands: 1, forks: true}, true
	case "time", "gtime":
		return wrapper{grammar: "f,format= o,output=", forks: true}, true
	case "taskset":
		return wrapper{grammar: "a,all-tasks c,cpu-list p,pid", operands: 1, inert: "p"}, true
	case "chrt":
		return wrapper{grammar: "p,pid T,sched-runtime= P,sched-period= D,sched-deadline=", operands: 1, inert: "p"}, true
	case "chroot":
		return wrapper{grammar: "userspec= groups=", operands: 1}, true
	case "gosu", "su-exec", "setuidgid", "setarch", "faketime":
		return wrapper{operands: 1}, true
	case "flock":
		return wrapper{grammar: "w,timeout,wait= E,conflict-exit-code= c,command=", operands: 1, forks: true, script: "c"}, true
	case "script":
		return wrapper{grammar: "c,command= E,echo= I,log-in= O,log-out= T,log-timing= t,timing=?", operands: 1, forks: true, script: "c"}, true
	case "sg":
		return wrapper{grammar: "c=", operands: 1, script: "c"}, true
	case "setpriv":
		return wrapper{grammar: "reuid= regid= ruid= euid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= pdeathsig= d,dump", inert: "d"}, true
	case "caffeinate":
		return wrapper{grammar: "t= w=", forks: true}, true
	case "arch":
		return wrapper{}, true
	case "tini", "dumb-init", "dbus-run-session", "valgrind", "rlwrap", "proxychains", "proxychains4", "systemd-inhibit", "systemd-cat":
		return wrapper{grammar: "f=", forks: true}, true
	case "xvfb-run":
		return wrapper{grammar: "e,error-file= f,auth-file= n,server-num= p,xauth-protocol= s,server-args= w,wait=", forks: true}, true
	case "numactl":
		return wrapper{grammar: "C,physcpubind= N,cpunodebind= m,membind= i,interleave= p,preferred="}, true
	case "daemonize":
		return wrapper{grammar: "c= e= E= o= p= u= l=", forks: true}, true
	}
	return wrapper{}, false
}

func (w wrapper) run(c engine.Call) engine.Result {
	grammar := "+ help version " + w.grammar
	options := engine.ParseOptions(c.Args, grammar)
	argv := options.Operands[min(w.operands, len(options.Operands)):]
	if w.script != "" && !options.Has(w.script) { // it may follow the operand
		options = engine.ParseOptions(argv, grammar)
	}
	switch {
	case w.script != "" && options.Has(w.script):
		return c.Shell(options.Value(w.script))
	case len(argv) == 0 || options.Has("help", "version", w.inert):
		return engine.Unmodelled()
	case w.forks:
		result := c.Run(argv)
		if result.Status != engine.Success { // or it may have timed out, or never started
			return result
		}
		return result.Or(engine.Result{Out: result.Out, Status: engine.Failure})
	}
	return c.Exec().Run(argv)
}
