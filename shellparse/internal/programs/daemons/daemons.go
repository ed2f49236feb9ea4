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

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "tmux", Run: tmux.Run, Traits: engine.MayHarm | engine.AsksDaemon, KillVerbs: "kill-server,kill-session,kill-window,kill-pane"},
	{Names: "screen", Run: screen, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "systemctl", Run: systemctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "service,invoke-rc.d", Run: service, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "loginctl", Run: loginctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "docker,podman,nerdctl", Run: docker, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "docker-compose,podman-compose", Run: standaloneCompose, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "pm2", Run: pm2, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "supervisorctl", Run: supervisorctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "launchctl", Run: launchctl, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "osascript", Run: osascript, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "shutdown", Run: shutdown, Traits: engine.Kills | engine.AsksDaemon},
	{Names: "reboot,poweroff,halt", Run: reboot, Traits: engine.Kills | engine.AsksDaemon},
	{Names: "init,telinit", Run: telinit, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "kexec", Run: kexec, Traits: engine.MayHarm | engine.AsksDaemon},
	{Names: "busctl,dbus-send,gdbus", Run: busCall, Traits: engine.MayHarm | engine.AsksDaemon},
}

// harmless reports whether a signal was chosen, and is one that ends nothing.
func harmless(c engine.Call, signal string) bool {
	name, valid := c.ParseSignal(strings.TrimPrefix(signal, "-"))
	return valid && !engine.Harmful(name)
}
