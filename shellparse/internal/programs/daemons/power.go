package daemons

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/topology"
)

func powerOff(c core.Call) core.Result {
	if !isNamesake(c) {
		c.Report(core.Hit{Action: model.ActionPower, By: model.ByAll})
	}
	return core.Opaque()
}

// isNamesake tells a project's own ./init or build/shutdown from the system's.
func isNamesake(c core.Call) bool {
	word, _ := core.Shift(c.Self.Argv())
	if path.Base(word) != c.Name || !strings.Contains(word, "/") {
		return false
	}
	directory := path.Dir(c.Abs(word))
	return core.Known(directory) && (!strings.HasSuffix(directory, "bin") || !path.IsAbs(word) && path.Dir(directory) == c.Dir)
}

func shutdown(c core.Call) core.Result {
	o := core.ParseOptions(c.Args, "H,halt P,poweroff r,reboot h k c show no-wall help version a f F n o q s u t=")
	sleepsOrIncomplete := c.OS() == topology.Darwin && (o.Has("s") || len(o.Operands) == 0)
	if o.Has("c", "k", "show", "help", "version") || o.Invalid != "" || sleepsOrIncomplete {
		return core.Opaque()
	}
	return powerOff(c)
}

func reboot(c core.Call) core.Result {
	o := core.ParseOptions(c.Args, "halt p,poweroff reboot f,force w,wtmp-only d,no-wtmp n,no-sync no-wall help version h i l q u")
	if o.Has("w", "help", "version") || o.Invalid != "" {
		return core.Opaque()
	}
	return powerOff(c)
}

func telinit(c core.Call) core.Result {
	o := core.ParseOptions(c.Args, "t= e= no-wall help")
	if level, _ := core.Shift(o.Operands); !o.Has("help") && slices.Contains([]string{"0", "1", "6", "s", "S"}, level) {
		return powerOff(c)
	}
	return core.Opaque()
}

func kexec(c core.Call) core.Result {
	if core.ParseOptions(c.Args, "e,exec f,force").Has("e", "f") {
		return powerOff(c)
	}
	return core.Opaque()
}

// busCall knows the power methods of logind and systemd, whichever D-Bus client calls them.
func busCall(c core.Call) core.Result {
	toSystemd := slices.ContainsFunc(c.Args, func(arg string) bool {
		return arg == "/org/freedesktop/login1" || arg == "/org/freedesktop/systemd1"
	})
	powerMethod := slices.ContainsFunc(c.Args, func(arg string) bool {
		method := strings.TrimSuffix(arg[strings.LastIndex(arg, ".")+1:], "WithFlags")
		return slices.Contains([]string{"Reboot", "PowerOff", "Halt", "KExec", "SoftReboot", "ScheduleShutdown"}, method)
	})
	if toSystemd && powerMethod && !core.ParseOptions(c.Args, "H,host= M,machine=").Has("H", "M") {
		return powerOff(c)
	}
	return core.Opaque()
}
