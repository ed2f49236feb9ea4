// Package daemons models programs that ask a daemon to end processes: terminal
// multiplexers, service managers, container engines and the power commands.
//
// A request has an effect only on a positive match: the session, unit or
// container that it names must be known to hold a protected process.
package daemons

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/daemons/tmux"
)

// Lookup returns the model of a program, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "tmux":
		return tmux.Run
	case "screen":
		return screen
	case "systemctl":
		return systemctl
	case "service", "invoke-rc.d":
		return service
	case "loginctl":
		return loginctl
	case "docker", "podman", "nerdctl":
		return docker
	case "docker-compose", "podman-compose":
		return func(c engine.Call) engine.Result { return compose(c, c.Args) }
	case "pm2":
		return pm2
	case "supervisorctl":
		return supervisorctl
	case "launchctl":
		return launchctl
	case "osascript":
		return osascript
	case "shutdown":
		return shutdown
	case "reboot", "halt", "poweroff":
		return reboot
	case "init", "telinit":
		return telinit
	case "kexec":
		return kexec
	case "busctl", "dbus-send", "gdbus":
		return busCall
	}
	return nil
}

// harmless reports whether a signal was chosen, and is one that ends nothing.
func harmless(c engine.Call, signal string) bool {
	name, valid := c.ParseSignal(strings.TrimPrefix(signal, "-"))
	return valid && !engine.Harmful(name)
}
