package topology

import (
	"slices"
	"strings"
)

// Names are as the kernel has them, so on Linux they end after 15 bytes.
const (
	displayManagers = "gdm gdm3 gdm-session-wor gdm-wayland-ses gdm-x-session sddm sddm-helper lightdm lxdm greetd"
	sessionManagers = "gnome-session gnome-session-b gnome-session-c gnome-session-i gnome-session-s ksmserver startplasma-way " +
		"startplasma-x11 xfce4-session lxsession lxqt-session mate-session cinnamon-sessio cosmic-session"
	compositors   = "gnome-shell kwin_wayland kwin_wayland_wr sway Hyprland niri river labwc wayfire weston cosmic-comp"
	x11Servers    = "Xorg X i3"
	messageBuses  = "dbus-daemon dbus-broker dbus-broker-lau"
	windowsLogins = "winlogon.exe csrss.exe wininit.exe lsass.exe services.exe smss.exe"

	// What runs below one of these outlives the desktop, or never was on it.
	detachers = "sshd sshd-session mosh-server tmux screen zellij"
)

// The kinds of desktop session.
const (
	Wayland = "wayland"
	X11     = "x11"
)

// runsLoginSession reports whether p's end logs the agent's user out.
func (t *Table) runsLoginSession(p *Process) bool {
	runtime, name := t.Runtime(), p.Name()
	switch {
	case t.os == Windows:
		return isOneOf(strings.ToLower(name), windowsLogins)
	case t.os == Darwin:
		return (name == "WindowServer" || name == "loginwindow" && p.User() == runtime.User()) && !t.isDetached()
	case isOneOf(name, displayManagers), isOneOf(name, sessionManagers):
	case isOneOf(name, compositors) && t.Desktop() == Wayland: // on X11 the shell restarts, and windows stay
	case isOneOf(name, x11Servers) && t.Desktop() == X11:
	case isOneOf(name, messageBuses):
		return t.Desktop() != "" && slices.ContainsFunc(p.Units(), func(unit Unit) bool {
			return isOneOf(unit.Pattern, "dbus.service dbus-broker.service") && (unit.Manager == "" || p.User() == runtime.User())
		})
	default:
		return false
	}
	// One that is younger than the runtime is nested, or another login's.
	return t.Desktop() != "" && !p.Started().After(runtime.Started()) && (p.User() == runtime.User() || p.User() == "root")
}

// loginProcesses lists those that run the login session. Without a desktop it looks at none.
func (t *Table) loginProcesses() (pids []int) {
	if t.os == Linux && t.Desktop() == "" {
		return nil
	}
	for _, p := range t.All() {
		if t.runsLoginSession(p) {
			pids = append(pids, p.PID())
		}
	}
	return pids
}

// Desktop is the kind of Linux desktop session that the agent would end with, or empty if there is none.
func (t *Table) Desktop() string {
	if t.os != Linux {
		return ""
	}
	kind := t.inherited("XDG_SESSION_TYPE")
	if kind != Wayland && kind != X11 || t.isDetached() {
		return ""
	}
	// A user's services are told of the desktop too. Only those that it launched are part of it.
	if units := t.Runtime().Units(); len(units) > 0 {
		own := units[len(units)-1].Pattern
		launched := strings.HasPrefix(own, "app-") || strings.HasPrefix(own, "dbus-") || strings.Contains(own, "terminal")
		if strings.HasSuffix(own, ".service") && !launched {
			return ""
		}
	}
	return kind
}

func (t *Table) isDetached() bool {
	return slices.ContainsFunc(t.Runtime().Ancestors(), func(p *Process) bool { return isOneOf(nameInTitle(p), detachers) })
}

// nameInTitle returns "tmux" for a process that calls itself "tmux: server".
func nameInTitle(p *Process) string {
	name, _, _ := strings.Cut(strings.ToLower(p.Name()), ":")
	return name
}

// inherited reads a variable as the runtime has it.
func (t *Table) inherited(name string) string {
	if value, set := t.LookupEnv(name); set {
		return value
	}
	return t.Runtime().Env()[name]
}
