// Package wrappers models programs whose job is to run another.
package wrappers

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "env", Run: env},
	{Names: "sudo,doas,pkexec", Run: sudo},
	{Names: "run0", Run: sudo, Traits: engine.AsksDaemon},
	{Names: "su,runuser", Run: su},
	{Names: "setsid", Run: setsid},
	{Names: "xargs,gxargs", Run: xargs},
	{Names: "parallel", Run: parallel},
	{Names: "find,gfind", Run: find},
	{Names: "watch", Run: watch},
	{Names: "script", Run: script},
	{Names: "unshare", Run: unshare},
	{Names: "nsenter", Run: nsenter},
	{Names: "bwrap", Run: bwrap},
}

// Lookup finds the wrappers that a grammar describes.
func Lookup(name string) engine.Program {
	for i := range plain {
		if engine.IsListed(name, plain[i].names) {
			return plain[i].run
		}
	}
	return nil
}

// A wrapper runs what follows its options and a fixed number of operands.
type wrapper struct {
	names    string // between commas
	grammar  string // every option that takes a value, and any whose name begins like one of those
	operands int
	optional bool   // one more operand may come first: a number, or an architecture
	forks    bool   // it stays as the command's parent
	inert    string // the options, between commas, with which it runs nothing
	script   string // an option whose value is a shell command
}

var plain = []wrapper{
	{names: "nohup,busybox,toybox,eatmydata,catchsegv,unbuffer,chronic,ifne,linux32,linux64,winpty"},
	{names: "nice,gnice", grammar: "n,adjustment="},
	{names: "stdbuf,gstdbuf", grammar: "i,input= o,output= e,error="},
	{names: "ionice", grammar: "c,class= n,classdata= p,pid= P,pgid= u,uid=", inert: "p,P,u"},
	{names: "timeout,gtimeout", grammar: "s,signal= k,kill-after=", operands: 1, forks: true},
	{names: "time,gtime", grammar: "f,format= o,output=", forks: true},
	{names: "taskset", grammar: "p,pid", operands: 1, inert: "p"},
	{names: "chrt", grammar: "p,pid m,max T,sched-runtime= P,sched-period= D,sched-deadline=", inert: "p,m", optional: true},
	{names: "chroot", grammar: "userspec= groups= u= g= G=", operands: 1},
	{names: "gosu,su-exec,setuidgid,envdir", operands: 1},
	{names: "setarch", optional: true},
	{names: "faketime", grammar: "p= date-prog=", operands: 1},
	{names: "fakeroot", grammar: "l,lib= f,faked= s= i= b,fd-base="},
	{names: "torsocks", grammar: "u,user= p,pass= a,address= P,port="},
	{names: "flock", grammar: "w,timeout,wait= E,conflict-exit-code= c,command=", operands: 1, forks: true, script: "c"},
	{names: "sg", grammar: "c=", operands: 1, script: "c"},
	{names: "setpriv", inert: "d", grammar: "d,dump reuid= regid= ruid= euid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= " +
		"pdeathsig= securebits= selinux-label= apparmor-profile= landlock-access= landlock-rule="},
	{names: "caffeinate", grammar: "t= w=", forks: true},
	{names: "sandbox-exec", grammar: "f= n= p= D="},
	{names: "sshpass", grammar: "p= f= d= P= e=?", forks: true},
	{names: "gsudo", grammar: "u,user= i,integrity= loglevel=", forks: true},
	{names: "tini", grammar: "p= e=", forks: true},
	{names: "dumb-init", grammar: "r,rewrite=", forks: true},
	{names: "dbus-run-session", grammar: "config-file= dbus-daemon=", forks: true},
	{names: "valgrind", forks: true},
	{names: "ltrace", grammar: "a,align= A= D,debug= e= F,config= l,library= n,indent= o,output= p= s= u= w,where= x=", forks: true},
	{names: "rlwrap", forks: true, grammar: "a,always-readline=? b,break-chars= C,command-name= D,history-no-dupes= e,extra-char-after-completion= " +
		"f,file= g,forget-matching= H,history-filename= l,logfile= m,multi-line=? M,multi-line-ext= O,only-cook= p,prompt-colour=? " +
		"P,pre-given= q,quote-characters= s,histsize= S,substitute-prompt= t,set-term-name= w,wait-before-prompt= z,filter="},
	{names: "proxychains,proxychains4", grammar: "f=", forks: true},
	{names: "systemd-inhibit", grammar: "what= who= why= mode= list", forks: true, inert: "list"},
	{names: "systemd-cat", grammar: "t,identifier= p,priority= stderr-priority= level-prefix= namespace=", forks: true},
	{names: "xvfb-run", grammar: "e,error-file= f,auth-file= n,server-num= p,xauth-protocol= s,server-args= w,wait=", forks: true},
	{names: "numactl", grammar: "C,physcpubind= N,cpunodebind= m,membind= i,interleave= p,preferred= P,preferred-many="},
	{names: "daemonize", grammar: "c= e= E= o= p= u= l=", forks: true},
	{names: "arch"},
}

func (w wrapper) run(c engine.Call) engine.Result {
	grammar := "+ help version " + w.grammar
	options := engine.ParseOptions(c.Args, grammar)
	argv := options.Operands[min(w.operands, len(options.Operands)):]
	if w.optional && len(argv) > 1 && (engine.IsDigits(argv[0]) || c.Name == "setarch" && c.Args[0] == argv[0]) {
		argv = engine.ParseOptions(argv[1:], grammar).Operands
	}
	if w.script != "" && !options.Has(w.script) { // it may follow the operand
		options = engine.ParseOptions(argv, grammar)
	}
	switch {
	case w.script != "" && options.Has(w.script):
		return c.Shell(options.Value(w.script))
	case len(argv) == 0 || options.Has("help", "version") || options.Has(strings.Split(w.inert, ",")...):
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
