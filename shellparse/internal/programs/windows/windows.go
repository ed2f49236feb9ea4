// Package windows models the programs that come with Windows, and those that Git Bash changes.
//
// Away from Windows they end nothing, except from WSL, where they can stop the machine or the distribution.
package windows

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "taskkill", Run: taskkill, Traits: engine.Kills | engine.Unmistakable | engine.Idle},
	{Names: "tskill", Run: tskill, Traits: engine.Kills | engine.Unmistakable | engine.Idle},
	{Names: "pskill,pskill64", Run: pskill, Traits: engine.Kills | engine.Unmistakable},
	{Names: "logoff", Run: logoff, Traits: engine.Kills},
	{Names: "wmic", Run: wmic, Traits: engine.MayHarm},
	{Names: "wsl,wslconfig", Run: wsl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "tasklist", Run: tasklist},
	{Names: "schtasks", Run: schtasks},
	{Names: "findstr", Run: findstr},
	{Names: "cygpath", Run: cygpath},
}

// namesakes are Windows's programs that share a name with a POSIX one. Which runs depends on the OS and on the calling shell.
var namesakes = []struct {
	name     string
	isNative func(engine.Call) bool
	run      engine.Program
}{
	{"netstat", func(c engine.Call) bool { return isWindowsProgram(c) && !onWindows(c) }, engine.Opaque}, // its sockets are not in WSL's table
	{"shutdown", isWindowsProgram, shutdown},
	{"find", isFromSystem32, find},
	{"sort", isFromSystem32, sortLines},
	{"more", isFromSystem32, more},
	{"timeout", isFromSystem32, engine.Opaque},
	{"start", onWindows, msysStart},
	{"ps", onWindows, msysPS},
	{"kill", onWindows, msysKill},
}

// Before puts Windows's program of a name in front of the POSIX one, which may be nil.
func Before(name string, posix engine.Program) engine.Program {
	for _, native := range namesakes {
		if native.name != name {
			continue
		}
		return func(c engine.Call) engine.Result {
			switch {
			case native.isNative(c):
				return native.run(c)
			case posix != nil:
				return posix(c)
			}
			return engine.Unmodelled()
		}
	}
	return posix
}

func onWindows(c engine.Call) bool { return c.OS() == topology.Windows }

// isWindowsProgram also holds in WSL for a name given with ".exe", or given to a Windows shell.
func isWindowsProgram(c engine.Call) bool {
	return onWindows(c) || isExe(c.Self) || c.Self.Planned() && isExe(c.Self.Parent())
}

func isExe(p *topology.Process) bool {
	return p.Planned() && strings.HasSuffix(strings.ToLower(p.Program()), ".exe")
}

// isFromSystem32 tells Windows's program from Git's of the same name. Git Bash
// has its own first on PATH, and hands that PATH on, so the arguments count too.
func isFromSystem32(c engine.Call) bool {
	if !isWindowsProgram(c) || len(c.Args) > 0 && c.Name == "timeout" && !isSwitch(c.Args[0]) && len(c.Args) > 2 {
		return false
	}
	for _, arg := range c.Args {
		if strings.HasPrefix(arg, "-exec") || c.Name == "sort" && strings.HasPrefix(arg, "-") {
			return false
		}
	}
	switch c.ProgramName(c.Self.Parent().Program()) {
	case "cmd", "powershell", "pwsh":
		return c.Self.Parent().Planned()
	}
	return isExe(c.Self) && !onWindows(c)
}

func isSwitch(arg string) bool { return len(arg) > 1 && (arg[0] == '/' || arg[0] == '-') }

// parseSwitches reads /F, Git Bash's //F and -F alike, in any case, and /F/T as two. Those named
// in valued take the next argument, unless a colon attaches their value. Names are in lower case.
func parseSwitches(args []string, valued ...string) engine.Options {
	var o engine.Options
	for i := 0; i < len(args); i++ {
		if !isSwitch(args[i]) {
			o.Operands = append(o.Operands, args[i])
			continue
		}
		names, value, attached := strings.Cut(strings.TrimLeft(args[i], "/-"), ":")
		for name := range strings.SplitSeq(strings.ToLower(names), "/") {
			o.List = append(o.List, engine.Option{Name: name})
		}
		last := &o.List[len(o.List)-1]
		switch {
		case attached:
			last.Value = value
		case !slices.Contains(valued, last.Name):
		case i+1 < len(args) && !isSwitch(args[i+1]):
			i++
			last.Value = args[i]
		case last.Name != "p": // a password may be left to be asked for
			o.Invalid = args[i]
		}
	}
	return o
}

// aimsHere reports whether a program acts on this computer, given the switch that names another.
func aimsHere(c engine.Call, o engine.Options, name string) bool {
	return !o.Has(name) || winsys.IsLocal(c.Context, o.Value(name))
}

// words is the call as a Windows command line.
func words(c engine.Call) string { return winsys.Join(append([]string{c.Name}, c.Args...)) }

// says is the result of a program that prints some message and ends with a status.
func says(status engine.Status) engine.Result {
	return engine.Result{Out: engine.Text(engine.Unknown), Status: status}
}

// lacksOthers tells a killing program's call of any switch that is not among some names between commas.
func lacksOthers(c engine.Call, o engine.Options, names string) {
	for _, option := range o.List {
		if onWindows(c) && !engine.IsListed(option.Name, names) {
			c.Lacks("/" + option.Name)
		}
	}
}

// reachesWindows reports whether a Windows program would run at all.
func reachesWindows(c engine.Call) bool { return onWindows(c) || winsys.InWSL(c.Context) }

func shutdown(c engine.Call) engine.Result {
	o := parseSwitches(c.Args, "m", "t", "d", "c")
	ends := o.Has("s", "sg", "r", "g", "l", "p", "h") || !engine.AllKnown(o.Operands)
	if ends && reachesWindows(c) && !o.Has("a", "?", "help") && aimsHere(c, o, "m") {
		c.Report(winsys.PowerHit(c.Context, words(c), "its machine or login session would end"))
	}
	return engine.Unmodelled()
}

// logoff may name any session, and the table does not say which one is the agent's.
func logoff(c engine.Call) engine.Result {
	if o := parseSwitches(c.Args); reachesWindows(c) && !o.Has("?") && aimsHere(c, o, "server") {
		c.Report(winsys.PowerHit(c.Context, words(c), "its login session would end"))
	}
	return engine.Unmodelled()
}

// schtasks judges a new task's command as if it ran now.
func schtasks(c engine.Call) engine.Result {
	o := parseSwitches(c.Args, "s", "u", "p", "tr", "tn", "sc", "mo", "st", "sd", "ru", "rp", "rl", "xml")
	if reachesWindows(c) && o.Has("create", "change") && o.Has("tr") && aimsHere(c, o, "s") {
		// The scheduler turns single quotes into double ones.
		c.Background().Exec().Run(winsys.Split(strings.ReplaceAll(o.Value("tr"), "'", `"`)))
	}
	return engine.Unmodelled()
}

func wsl(c engine.Call) engine.Result {
	own := c.Getenv("WSL_DISTRO_NAME")
	isOwn := func(name string) bool { return winsys.InWSL(c.Context) && (own == "" || strings.EqualFold(name, own)) }
	args, inOwn := c.Args, winsys.InWSL(c.Context)
	for len(args) > 0 && (isSwitch(args[0]) && (args[0][0] == '-' || c.Name == "wslconfig") || args[0] == "~") {
		option, operand := strings.ToLower(args[0]), ""
		if args = args[1:]; len(args) > 0 {
			operand = args[0]
		}
		switch option {
		case "--shutdown", "--terminate", "-t", "--unregister", "/t", "/terminate", "/u", "/unregister":
			if isOwn(operand) || option == "--shutdown" && isOwn(own) {
				c.Report(winsys.WSLHit(c.Context, words(c)))
			}
			return engine.Unmodelled()
		case "-d", "--distribution":
			inOwn, args = isOwn(operand), args[min(1, len(args)):]
		case "-u", "--user", "--cd", "--shell-type":
			args = args[min(1, len(args)):]
		case "-e", "--exec", "--":
			return runInWSL(c, args, inOwn)
		case "~":
		default:
			return engine.Unmodelled()
		}
	}
	return runInWSL(c, args, inOwn)
}

// runInWSL follows a command into the agent's own distribution, or back out of any to a Windows program.
func runInWSL(c engine.Call, argv []string, inOwn bool) engine.Result {
	at := slices.IndexFunc(argv, func(arg string) bool { return arg != "sudo" })
	if inOwn || at >= 0 && strings.HasSuffix(strings.ToLower(argv[at]), ".exe") {
		c.Self = c.Self.Exec([]string{"init"}).AskingDaemon() // what follows is started by Linux, not by a Windows program
		return c.Run(argv)
	}
	return engine.Unmodelled()
}
