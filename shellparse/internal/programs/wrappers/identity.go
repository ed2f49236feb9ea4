package wrappers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func env(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ i,ignore-environment 0,null u,unset= C,chdir= S,split-string= P= a,argv0= v,debug "+
		"block-signal=? default-signal=? ignore-signal=? help version")
	if options.Has("help", "version") {
		return engine.Unmodelled()
	}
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
	if options.Has("C") {
		c.Dir = c.Abs(options.Value("C"))
	}
	child, argv := c.WithAssignments(args)
	if len(argv) > 0 {
		return child.Exec().Run(argv)
	}
	return engine.Output(child.ListEnv())
}

func sudo(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ u,user= g,group= C,close-from= D,chdir= h,host= p,prompt= R,chroot= r,role= t,type= T,command-timeout= "+
		"U,other-user= a,auth-type= c,login-class= setenv= unit= property= description= slice= nice= background= machine= "+
		"E preserve-env=? s,shell i,login l,list v,validate e,edit K,remove-timestamp V,version help")
	if options.Has("l", "v", "e", "K", "V", "help") {
		return engine.Unmodelled()
	}
	child, argv := asUser(c.Context, options.Value("u")).WithAssignments(options.Operands)
	if options.Has("D") {
		child.Dir = c.Abs(options.Value("D"))
	}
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

func su(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "c,command,session-command= s,shell= g,group= G,supp-group= u,user= w,whitelist-environment= h,help V,version")
	operands := slices.DeleteFunc(options.Operands, func(operand string) bool { return operand == "-" })
	if options.Has("h", "V") {
		return engine.Unmodelled()
	}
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

func setsid(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ c,ctty f,fork w,wait")
	child := c.Context
	if options.Has("f") || c.Self.Group() == c.Self.PID() { // a group's leader cannot start a session
		child = c.Fork()
	}
	child.Self = child.Self.Detached()
	return child.Exec().Run(options.Operands)
}

// unshare, like nsenter and bwrap, runs the command unless it gets other PIDs, among which ours are not.
func unshare(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ p pid=? R,root= w,wd= S,setuid= G,setgid= l,load-interp= propagation= setgroups= "+
		"map-user= map-group= map-users= map-groups= monotonic= boottime= mount=?")
	if options.Has("p", "pid") {
		return engine.Unmodelled()
	}
	return c.Exec().Run(options.Operands)
}

func nsenter(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ t,target= S,setuid= G,setgid= W,wdns= N,net-socket= a,all p,pid=? n,net=? m,mount=? r,root=? w,wd=?")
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

func watch(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ n,interval= q,equexit= s,shotsdir= d,differences=? x,exec")
	if options.Has("x") {
		c.Run(options.Operands)
	} else {
		c.Shell(strings.Join(options.Operands, " "))
	}
	return engine.Unmodelled()
}
