// Package daemons models programs that ask a daemon to end processes: terminal
// multiplexers, service managers, container engines and the power commands.
//
// A request has an effect only on a positive match: the session, unit or
// container that it names must be known to hold a protected process. Other
// agents count too when a request takes everything, or what a listing gave it.
package daemons

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/systemd"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/daemons/tmux"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "tmux", Run: tmux.Run, Traits: engine.MayHarm | engine.AsksDaemon, KillVerbs: "kill-server,kill-session,kill-window,kill-pane"},
	{Names: "screen", Run: screen, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "zellij", Run: zellij, Traits: engine.MayHarm | engine.AsksDaemon, KillVerbs: "kill-all-sessions"},
	{Names: "systemctl", Run: systemctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "service,invoke-rc.d", Run: service, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "loginctl", Run: loginctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: displayManagerUnits, Run: initScript, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "gnome-session-quit,cinnamon-session-quit,xfce4-session-logout", Run: logOut, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "swaymsg,i3-msg,hyprctl,niri", Run: askCompositor, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "gnome-shell", Run: gnomeShell, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "docker,podman,nerdctl", Run: dockerClient, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "docker-compose,podman-compose", Run: standaloneCompose, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "kubectl,oc", Run: kubectl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "pm2", Run: pm2, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "supervisorctl", Run: supervisorctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "launchctl", Run: launchctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "osascript", Run: osascript, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "shutdown", Run: shutdown, Traits: engine.Kills | engine.AsksDaemon},
	{Names: "reboot,poweroff,halt", Run: reboot, Traits: engine.Kills | engine.AsksDaemon},
	{Names: "init,telinit", Run: telinit, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "kexec", Run: kexec, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "busctl,dbus-send,gdbus,qdbus,qdbus6", Run: busCall, Traits: engine.MayHarm | engine.AsksDaemon},
}

// harmless reports whether a signal was chosen, and is one that ends nothing.
func harmless(c engine.Call, signal string) bool {
	name, valid := c.ParseSignal(strings.TrimPrefix(signal, "-"))
	return valid && !engine.Harmful(name)
}

// giveUpIfUnanswered has the agent try again when a daemon was too slow to say what a request would stop.
func giveUpIfUnanswered(c engine.Call) {
	if err := c.Processes().Unanswered(); err != nil {
		c.GiveUp(model.GapDeadline, err.Error(), "")
	}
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

// powerIf reports that the machine goes down, if it does.
func powerIf(c engine.Call, goesDown bool) engine.Result {
	if goesDown && !isNamesake(c) {
		c.Report(engine.Hit{Action: model.ActionPower, By: model.ByAll})
	}
	return engine.Unmodelled()
}

func shutdown(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "H,halt P,poweroff r,reboot h k c show no-wall help ? V,version a f F n o q s u t=")
	sleepsOrIncomplete := c.OS() == topology.Darwin && (o.Has("s") || len(o.Operands) == 0)
	return powerIf(c, !o.Has("c", "k", "show", "help", "?", "V") && !sleepsOrIncomplete)
}

func reboot(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "halt p,poweroff reboot f,force w,wtmp-only d,no-wtmp n,no-sync no-wall help ? V,version h i l q u")
	return powerIf(c, !o.Has("w", "help", "?", "V"))
}

func telinit(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "t= e= no-wall help")
	level, _ := engine.Shift(o.Operands)
	endDesktopIf(c, engine.IsListed(level, "2,3,4") && !isNamesake(c))
	return powerIf(c, !o.Has("help") && engine.IsListed(level, "0,1,6,s,S"))
}

func kexec(c engine.Call) engine.Result {
	return powerIf(c, engine.ParseOptions(c.Args, "e,exec f,force").Has("e", "f"))
}

// busCall knows the methods of logind and systemd that stop things, whichever D-Bus client calls them.
func busCall(c engine.Call) engine.Result {
	endDesktopIf(c, callsLogout(c.Args))
	toSystemd := slices.Contains(c.Args, "/org/freedesktop/login1") || slices.Contains(c.Args, "/org/freedesktop/systemd1")
	o := engine.ParseOptions(c.Args, "H,host= M,machine= user session system")
	if !toSystemd || o.Has("H", "M") {
		return engine.Unmodelled()
	}
	isUsers := o.Has("user", "session") || c.Name != "busctl" && !o.Has("system", "y")
	program, args := engine.Shift(systemd.CommandFor(c.Args, isUsers))
	c.Args = args
	switch program {
	case "systemctl":
		return systemctl(c)
	case "loginctl":
		return loginctl(c)
	}
	return engine.Unmodelled()
}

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
