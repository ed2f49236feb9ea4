package daemons

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

func powerOff(c engine.Call) engine.Result {
	if !isNamesake(c) {
		c.Report(engine.Hit{Action: model.ActionPower, By: model.ByAll})
	}
	return engine.Unmodelled()
}

// isNamesake tells a project's own ./init or build/shutdown from the system's.
func isNamesake(c engine.Call) bool {
	word, _ := engine.Shift(c.Self.Argv())
	if path.Base(word) != c.Name || !strings.Contains(word, "/") {
		return false
	}
	directory := path.Dir(c.Abs(word))
	return engine.Known(directory) && (!strings.HasSuffix(directory, "bin") || !path.IsAbs(word) && path.Dir(directory) == c.Dir)
}

func shutdown(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "H,halt P,poweroff r,reboot h k c show no-wall help ? V,version a f F n o q s u t=")
	sleepsOrIncomplete := c.OS() == topology.Darwin && (o.Has("s") || len(o.Operands) == 0)
	if o.Has("c", "k", "show", "help", "?", "V") || sleepsOrIncomplete {
		return engine.Unmodelled()
	}
	return powerOff(c)
}

func reboot(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "halt p,poweroff reboot f,force w,wtmp-only d,no-wtmp n,no-sync no-wall help ? V,version h i l q u")
	if o.Has("w", "help", "?", "V") {
		return engine.Unmodelled()
	}
	return powerOff(c)
}

func telinit(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "t= e= no-wall help")
	if level, _ := engine.Shift(o.Operands); !o.Has("help") && slices.Contains([]string{"0", "1", "6", "s", "S"}, level) {
		return powerOff(c)
	}
	return engine.Unmodelled()
}

func kexec(c engine.Call) engine.Result {
	if engine.ParseOptions(c.Args, "e,exec f,force").Has("e", "f") {
		return powerOff(c)
	}
	return engine.Unmodelled()
}

// busCall knows the power methods of logind and systemd, whichever D-Bus client calls them.
func busCall(c engine.Call) engine.Result {
	toSystemd := slices.ContainsFunc(c.Args, func(arg string) bool {
		return arg == "/org/freedesktop/login1" || arg == "/org/freedesktop/systemd1"
	})
	powerMethod := slices.ContainsFunc(c.Args, func(arg string) bool {
		method := strings.TrimSuffix(arg[strings.LastIndex(arg, ".")+1:], "WithFlags")
		return slices.Contains([]string{"Reboot", "PowerOff", "Halt", "KExec", "SoftReboot", "ScheduleShutdown"}, method)
	})
	if toSystemd && powerMethod && !engine.ParseOptions(c.Args, "H,host= M,machine=").Has("H", "M") {
		return powerOff(c)
	}
	return engine.Unmodelled()
}
