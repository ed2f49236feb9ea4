package windows

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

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
