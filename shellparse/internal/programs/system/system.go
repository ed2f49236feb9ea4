// Package system models the programs that tell a command who and where it is, and names those that run nothing.
package system

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "git", Given: git, Grammar: "+ C= c= git-dir= work-tree="},
	{Names: familiar, Run: engine.Opaque},
	{Names: "whoami,logname", Run: func(c engine.Call) engine.Result { return line(c.Self.User()) }},
	{Names: "id", Given: id, Grammar: "u,user n,name r,real"},
	{Names: "hostname", Run: hostname},
	{Names: "uname", Run: uname},
	{Names: "printenv", Run: printenv},
	{Names: "which", Run: which},
	{Names: "tty", Run: func(engine.Call) engine.Result { return engine.Skipped("not a tty\n") }},
	{Names: "yes", Run: yes},
}

// familiar lists programs that never run their operands. They are not taken
// for wrappers, and the commonest are here to spare a search of PATH.
const familiar = "go,gofmt,cargo,rustc,gcc,g++,cc,clang,cmake,java,javac,dotnet,pip,pip3," +
	"man,info,help,tldr,cheat,whatis,apropos,whereis,locate,plocate,mdfind,where," +
	"ag,ack,fd,fdfind,fzf,ugrep,zgrep,ast-grep,codesearch," +
	"less,more,bat,file,stat,nl,ldd,diff,cmp,tree,du,df,free,date,uptime,nproc," +
	"nano,emacs,code,open,chown,chgrp,logger,say,notify-send," +
	"apt,apt-get,apt-cache,apt-file,dpkg,dpkg-query,rpm,dnf,yum,apk,pacman,brew," +
	"gh,tar,zip,unzip,gzip,gunzip,md5sum,sha256sum,shellcheck,shfmt"

func yes(c engine.Call) engine.Result {
	return engine.Output(cmp.Or(strings.Join(c.Args, " "), "y") + "\n" + engine.Unknown)
}

func line(text string) engine.Result { return engine.Output(cmp.Or(text, engine.Unknown) + "\n") }

func id(c engine.Call, options engine.Options) engine.Result {
	switch {
	case len(options.Operands) > 0: // there may be no such user
		return engine.Unmodelled()
	case !options.Has("u") || options.Invalid != "":
	case options.Has("n"):
		return line(c.Self.User())
	case c.Self.IDs() != nil:
		return line(strconv.Itoa(c.Self.IDs().UID))
	}
	return line("")
}

func hostname(c engine.Call) engine.Result {
	switch strings.Join(c.Args, " ") {
	case "":
		return line(c.Processes().Hostname())
	case "-s", "--short":
		short, _, _ := strings.Cut(c.Processes().Hostname(), ".")
		return line(short)
	}
	return engine.Unmodelled()
}

func uname(c engine.Call) engine.Result {
	switch strings.Join(c.Args, " ") {
	case "-n":
		return line(c.Processes().Hostname())
	case "", "-s":
		return line(map[string]string{topology.Linux: "Linux", topology.Darwin: "Darwin", topology.Windows: "MINGW64_NT-10.0"}[c.OS()])
	}
	return line("")
}

func printenv(c engine.Call) engine.Result {
	if len(c.Args) == 0 {
		return engine.Output(c.ListEnv())
	}
	var result engine.Result
	for _, name := range c.Args {
		if value, set := c.Env.Lookup(name); set {
			result.Out = result.Out.Concat(value).Concat(engine.Text("\n"))
		} else {
			result.Status = engine.Failure
		}
	}
	return result
}

func which(c engine.Call) engine.Result {
	var result engine.Result
	for _, name := range engine.ParseOptions(c.Args, "").Operands {
		found := c.Which(name)
		result = engine.Result{Out: result.Out.Concat(found.Out), Status: result.Status.AllOf(found.Status)}
	}
	return result
}

// git is opaque, but for the project's root, by which scripts find each other, and the commands that it is told to run.
func git(c engine.Call, options engine.Options) engine.Result {
	args := append(options.Operands, "", "")
	for _, setting := range options.Values("c") {
		if command, ok := strings.CutPrefix(setting, "alias."+args[0]+"=!"); ok {
			c.Shell(command + " " + engine.Join(options.Operands[1:]))
		}
	}
	switch args[0] + " " + args[1] {
	case "rev-parse --show-toplevel":
		for dir := c.Abs(options.Value("C")); engine.Known(dir) && strings.Contains(dir, "/"); dir = dir[:strings.LastIndex(dir, "/")] {
			if c.Stat(dir+"/.git").Exists == engine.Success {
				return line(dir)
			}
		}
	case "bisect run":
		c.Run(options.Operands[2:])
	case "submodule foreach":
		c.Shell(strings.Join(engine.ParseOptions(options.Operands[2:], "+ recursive q,quiet").Operands, " "))
	}
	return engine.Unmodelled()
}
