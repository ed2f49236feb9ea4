// Package wrappers models programs whose job is to run another.
package wrappers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "env", Given: env, Grammar: envOptions},
	{Names: "sudo,doas,pkexec", Given: sudo, Grammar: sudoOptions},
	{Names: "run0", Given: sudo, Grammar: sudoOptions, Traits: engine.AsksDaemon},
	{Names: "su,runuser", Given: su, Grammar: "c,command,session-command= s,shell= g,group= G,supp-group= u,user= w,whitelist-environment= !h,help !V,version"},
	{Names: "setsid", Given: setsid, Grammar: "+ c,ctty f,fork w,wait"},
	{Names: "xargs,gxargs", Given: xargs, Grammar: xargsGrammar},
	{Names: "parallel", Given: parallel, Grammar: parallelGrammar},
	{Names: "find,gfind", Run: find},
	{Names: "watch", Given: watch, Grammar: "+ n,interval= q,equexit= s,shotsdir= d,differences=? x,exec"},
	{Names: "watchexec", Given: watch, Grammar: "+ w,watch= e,exts= f,filter= i,ignore= s,signal= d,debounce= E,env= shell= stop-signal= x,n !h,help"},
	{Names: "hyperfine", Given: hyperfine, Grammar: "c,cleanup,p,prepare,s,setup,C,conclude,reference= n,command-name= S,shell= L,parameter-list= export-json,export-csv,export-markdown,output,input= !h,help"},
	{Names: "script", Run: script},
	{Names: "nsenter", Given: nsenter, Grammar: "+ t,target= S,setuid= G,setgid= W,wdns= N,net-socket= a,all p,pid=? n,net=? m,mount=? r,root=? w,wd=?"},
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
	script   string // an option whose value is a shell command
}

var plain = []wrapper{
	{names: "nohup,busybox,toybox,eatmydata,catchsegv,unbuffer,chronic,ifne,linux32,linux64,winpty,arch"},
	{names: "nice,gnice", grammar: "n,adjustment="},
	{names: "stdbuf,gstdbuf", grammar: "i,input= o,output= e,error="},
	{names: "ionice", grammar: "c,class= n,classdata= !p,pid= !P,pgid= !u,uid="},
	{names: "timeout,gtimeout", grammar: "s,signal= k,kill-after=", operands: 1, forks: true},
	{names: "time,gtime", grammar: "f,format= o,output=", forks: true},
	{names: "taskset", grammar: "!p,pid", operands: 1},
	{names: "chrt", grammar: "!p,pid !m,max T,sched-runtime= P,sched-period= D,sched-deadline=", optional: true},
	{names: "chroot", grammar: "userspec= groups= u= g= G=", operands: 1},
	{names: "gosu,su-exec,setuidgid,envdir", operands: 1},
	{names: "setarch", optional: true},
	{names: "faketime", grammar: "p= date-prog=", operands: 1},
	{names: "fakeroot", grammar: "l,lib= f,faked= s= i= b,fd-base="},
	{names: "torsocks", grammar: "u,user= p,pass= a,address= P,port="},
	{names: "flock", grammar: "w,timeout,wait= E,conflict-exit-code= c,command=", operands: 1, forks: true, script: "c"},
	{names: "sg", grammar: "c=", operands: 1, script: "c"},
	{names: "setpriv", grammar: "!d,dump reuid= regid= ruid= euid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= " +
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
	{names: "systemd-inhibit", grammar: "what= who= why= mode= !list", forks: true},
	{names: "systemd-cat", grammar: "t,identifier= p,priority= stderr-priority= level-prefix= namespace=", forks: true},
	{names: "xvfb-run", grammar: "e,error-file= f,auth-file= n,server-num= p,xauth-protocol= s,server-args= w,wait=", forks: true},
	{names: "numactl", grammar: "C,physcpubind= N,cpunodebind= m,membind= i,interleave= p,preferred= P,preferred-many="},
	{names: "daemonize", grammar: "c= e= E= o= p= u= l=", forks: true},
	{names: "unshare", grammar: "!p !pid=? R,root= w,wd= S,setuid= G,setgid= l,load-interp= propagation= setgroups= " +
		"map-user= map-group= map-users= map-groups= monotonic= boottime= mount=?"},
}

func (w wrapper) run(c engine.Call) engine.Result {
	grammar := "+ !help !version " + w.grammar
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
	case len(argv) == 0 || options.Inert:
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

const envOptions = "+ i,ignore-environment 0,null u,unset= C,chdir= S,split-string= P= a,argv0= v,debug block-signal=? default-signal=? ignore-signal=? !help !version"

func env(c engine.Call, options engine.Options) engine.Result {
	args := append(engine.SplitWords(options.Value("S")), options.Operands...)
	if options.Has("i") || len(args) > 0 && args[0] == "-" {
		c.Env = engine.MapEnv{}
	}
	if len(args) > 0 && args[0] == "-" {
		args = args[1:]
	}
	for _, name := range options.Values("u") {
		c.Context = c.Unsetenv(name)
	}
	c.Dir = c.Abs(options.Value("C"))
	child, argv := c.WithAssignments(args)
	if len(argv) > 0 {
		return child.Exec().Run(argv)
	}
	return engine.Output(child.ListEnv())
}

const sudoOptions = "+ u,user= g,group= C,close-from= D,chdir= h,host= p,prompt= R,chroot= r,role= t,type= T,command-timeout= " +
	"U,other-user= a,auth-type= c,login-class= setenv= unit= property= description= slice= nice= background= machine= " +
	"E preserve-env=? s,shell i,login !l,list !v,validate !e,edit !K,remove-timestamp !V,version !help"

func sudo(c engine.Call, options engine.Options) engine.Result {
	child, argv := asUser(c.Context, options.Value("u")).WithAssignments(options.Operands)
	child.Dir = c.Abs(options.Value("D"))
	if len(argv) == 0 && options.Has("s", "i") {
		argv = []string{"bash"}
	}
	result := child.Run(argv)
	if c.Self.User() != "root" { // it may be refused
		result.Status = result.Status.Or(engine.Failure)
	}
	return result
}

func asUser(c engine.Context, user string) engine.Context {
	if user = strings.TrimPrefix(user, "#"); user == "0" || !engine.Known(user) {
		user = ""
	}
	c = c.Fork().Exec()
	c.Self = c.Self.As(cmp.Or(user, "root"))
	return c
}

func su(c engine.Call, options engine.Options) engine.Result {
	operands := slices.DeleteFunc(options.Operands, func(operand string) bool { return operand == "-" })
	if options.Has("u") {
		return asUser(c.Context, options.Value("u")).Run(operands)
	}
	user, argv := "", []string{"bash"}
	if options.Has("c") {
		argv = append(argv, "-c", options.Value("c"))
	}
	if len(operands) > 0 {
		user, argv = operands[0], append(argv, operands[1:]...)
	}
	return asUser(c.Context, user).Run(argv).Or(engine.Exit(engine.Failure))
}

func setsid(c engine.Call, options engine.Options) engine.Result {
	child := c.Context
	if options.Has("f") || c.Self.Group() == c.Self.PID() { // a group's leader cannot start a session
		child = c.Fork()
	}
	child.Self = child.Self.Detached()
	return child.Exec().Run(options.Operands)
}

// nsenter, like unshare and bwrap, runs the command unless it gets other PIDs, among which ours are not.
func nsenter(c engine.Call, options engine.Options) engine.Result {
	if options.Has("a", "p") && options.Value("t") != "1" {
		return engine.Unmodelled()
	}
	return c.Exec().Run(options.Operands)
}

func bwrap(c engine.Call) engine.Result {
	const (
		takeNone = "help,version,clearenv,new-session,die-with-parent,as-pid-1,share-net,disable-userns,assert-userns-disabled,level-prefix"
		takeTwo  = "setenv,bind,bind-try,dev-bind,dev-bind-try,ro-bind,ro-bind-try,bind-fd,ro-bind-fd,file,bind-data,ro-bind-data,symlink,chmod"
	)
	args := c.Args
	for len(args) > 0 && strings.HasPrefix(args[0], "--") {
		values := 1
		switch name := args[0][2:]; {
		case name == "unshare-pid" || name == "unshare-all":
			return engine.Unmodelled()
		case name == "":
			return c.Run(args[1:])
		case engine.IsListed(name, takeNone) || strings.HasPrefix(name, "unshare-"):
			values = 0
		case engine.IsListed(name, takeTwo):
			values = 2
		case name == "overlay":
			values = 3
		}
		args = args[min(1+values, len(args)):]
	}
	return c.Run(args).Or(engine.Unmodelled())
}

// script is util-linux's, which takes -c anywhere, or else BSD's, whose command follows the file.
func script(c engine.Call) engine.Result {
	grammar := "c,command= E,echo= I,log-in= O,log-out= B,log-io= T,log-timing= t,timing=? m,logging-format= o,output-limit="
	if c.OS() == topology.Darwin {
		grammar = "+ t= T="
	}
	options := engine.ParseOptions(c.Args, grammar)
	if options.Has("c") {
		return c.Shell(options.Value("c")).Or(engine.Unmodelled())
	}
	_, argv := engine.Shift(engine.ParseOptions(c.Args, "+ "+strings.TrimPrefix(grammar, "+ ")).Operands)
	return c.Run(argv).Or(engine.Unmodelled())
}

func watch(c engine.Call, options engine.Options) engine.Result {
	if options.Has("x") {
		c.Run(options.Operands)
	} else {
		c.Shell(strings.Join(options.Operands, " "))
	}
	return engine.Unmodelled()
}

// hyperfine hands each operand to a shell. One that is really an option's value, such as a count, finds no program.
func hyperfine(c engine.Call, options engine.Options) engine.Result {
	for _, command := range append(options.Values("c"), options.Operands...) {
		c.Shell(command)
	}
	return engine.Unmodelled()
}
