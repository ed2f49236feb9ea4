// Package deferred models programs that have a command run later or by way of
// another process: at, cron, systemd-run and ssh.
//
// What would run on this machine is analysed now, against today's processes.
// Another host or device is not ours.
package deferred

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// Lookup returns the model of a program, or nil.
func Lookup(name string) engine.Program {
	switch name {
	case "at", "batch":
		return at
	case "crontab":
		return crontab
	case "systemd-run":
		return systemdRun
	case "ssh":
		return ssh
	case "sshpass":
		return func(c engine.Call) engine.Result {
			return c.Run(engine.ParseOptions(c.Args, "+ p= f= d= P= e=? v").Operands)
		}
	case "kubectl", "oc", "adb", "mosh", "vagrant", "multipass", "lxc", "incus", "limactl", "colima", "minikube",
		"ansible", "pssh", "pdsh", "gcloud", "fly", "flyctl", "heroku":
		return elsewhere
	}
	return nil
}

// elsewhere keeps a program that runs its operands on another machine from being taken for a wrapper.
func elsewhere(engine.Call) engine.Result { return engine.Unmodelled() }

// atHome returns c as a new login finds things.
func atHome(c engine.Context) engine.Context {
	if c = c.FreshEnv(); c.Getenv("HOME") != "" {
		c.Dir = c.Abs(c.Getenv("HOME"))
	}
	return c
}
