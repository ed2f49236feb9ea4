package wrappers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func env(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ i,ignore-environment 0,null u,unset= C,chdir= S,split-string= P= a,argv0= v,debug "+
		"block-signal=? default-signal=? ignore-signal=? help version")
	if options.Has("help", "version") {
		return engine.Unmodelled()
	}
	args := append(splitQuoted(options.Value("S")), options.Operands...)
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
	child, argv := withAssignments(c.Context, args)
	if len(argv) > 0 {
		return child.Exec().Run(argv)
	}
	return engine.Output(child.ListEnv())
}

// withAssignments applies the NAME=VALUE words that come before a command.
func withAssignments(c engine.Context, args []string) (engine.Context, []string) {
	for len(args) > 0 {
		name, value, assigns := strings.Cut(args[0], "=")
		if !assigns {
			break
		}
		c, args = c.Setenv(name, engine.Text(value)), args[1:]
	}
	return c, args
}

func sudo(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ u,user= g,group= C,close-from= D,chdir= h,host= p,prompt= R,chroot= r,role= t,type= T,command-timeout= "+
		"U,other-user= E preserve-env=? s,shell i,login l,list v,validate e,edit K,remove-timestamp V,version help")
	if options.Has("l", "v", "e", "K", "V", "help") {
		return engine.Unmodelled()
	}
	child, argv := withAssignments(asUser(c.Context, options.Value("u")), options.Operands)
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

// namespaces runs the command unless it gets other PIDs, among which ours are not.
func namespaces(c engine.Call) engine.Result {
	var argv []string
	isolated := false
	switch c.Name {
	case "unshare":
		options := engine.ParseOptions(c.Args, "+ p,pid=? R,root= w,wd= S,setuid= G,setgid= propagation= setgroups= map-user= map-group=")
		isolated = slices.ContainsFunc(c.Args[:len(c.Args)-len(options.Operands)], func(arg string) bool {
			return strings.HasPrefix(arg, "--pid") || !strings.HasPrefix(arg, "--") && strings.HasPrefix(arg, "-") && strings.Contains(arg, "p")
		})
		argv = options.Operands
	case "nsenter":
		options := engine.ParseOptions(c.Args, "+ t,target= S,setuid= G,setgid= a,all p,pid")
		argv, isolated = options.Operands, options.Has("a", "p") && options.Value("t") != "1"
	case "bwrap":
		isolated = slices.Contains(c.Args, "--unshare-pid") || slices.Contains(c.Args, "--unshare-all")
		if !isolated {
			return c.RunFirstModelled(c.Args)
		}
	}
	if isolated {
		return engine.Unmodelled()
	}
	return c.Exec().Run(argv)
}

func watch(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "+ n,interval= q,equexit= d,differences=? x,exec")
	if options.Has("x") {
		c.Run(options.Operands)
	} else {
		c.Shell(strings.Join(options.Operands, " "))
	}
	return engine.Unmodelled()
}
