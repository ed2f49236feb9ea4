package daemons

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const displayManagerUnits = "gdm,gdm3,sddm,lightdm,lxdm,greetd"

// endDesktopIf reports the end of the graphical session, if it ends and the runtime is part of it.
func endDesktopIf(c engine.Call, ends bool) engine.Result {
	if ends && c.Processes().Desktop() != "" {
		c.Stop(model.BySession, "desktop", c.Processes().TheRuntime("it runs in the desktop session that this ends"))
	}
	return engine.Unmodelled()
}

// logOut is a program that does nothing else. Where it asks first, the question times out to yes.
func logOut(c engine.Call) engine.Result {
	return endDesktopIf(c, !engine.ParseOptions(c.Args, "h,help version V s,suspend hibernate u,switch-user").Has("h", "version", "V", "s", "hibernate", "u"))
}

// askCompositor is the client of a window manager that is the whole session.
func askCompositor(c engine.Call) engine.Result {
	return endDesktopIf(c, engine.IsListed(strings.Join(engine.ParseOptions(c.Args, "t,type=").Operands, " "), "exit,dispatch exit,msg action quit"))
}

func gnomeShell(c engine.Call) engine.Result {
	return endDesktopIf(c, engine.ParseOptions(c.Args, "r,replace").Has("r") && c.Processes().Desktop() == topology.Wayland)
}

// initScript is a display manager's script in /etc/init.d.
func initScript(c engine.Call) engine.Result {
	c.Args = append([]string{c.Name}, c.Args...)
	return service(c)
}

// callsLogout knows the D-Bus methods by which GNOME's and KDE's sessions end.
func callsLogout(args []string) bool {
	toSession := slices.ContainsFunc(args, func(arg string) bool { return engine.IsListed(arg, "/org/gnome/SessionManager,/Shutdown,/KSMServer") })
	return toSession && slices.ContainsFunc(args, func(arg string) bool {
		method := arg[strings.LastIndex(arg, ".")+1:]
		return engine.IsListed(method, "Logout,Shutdown,Reboot,logout,logoutAndShutdown,logoutAndReboot")
	})
}

// holdsDesktop knows the units that end the graphical session whatever the process table shows.
func (m manager) holdsDesktop(unit string) bool {
	if m.uid == "" {
		return engine.IsListed(unit, "display-manager.service,dbus.service,dbus-broker.service")
	}
	return engine.IsListed(unit, "dbus.service,dbus-broker.service,graphical-session.target,org.gnome.Shell.target,plasma-workspace.target") ||
		strings.HasPrefix(unit, "gnome-session-manager@") ||
		strings.HasPrefix(unit, "gnome-session") && strings.HasSuffix(unit, ".target")
}
