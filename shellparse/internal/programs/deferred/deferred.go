// Package deferred models programs that have a command run later or by way of
// another process: at, cron, systemd-run and ssh.
//
// What would run on this machine is analysed now, against today's processes.
// Another host or device is not ours.
package deferred

import "github.com/guardctl/guardctl/shellparse/internal/engine"

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "at,batch", Run: at, Traits: engine.AsksDaemon},
	{Names: "crontab", Run: crontab, Traits: engine.AsksDaemon},
	{Names: "systemd-run", Run: systemdRun, Traits: engine.AsksDaemon},
	{Names: "ssh", Run: ssh, Traits: engine.AsksDaemon},
	{Names: "kubectl,oc,adb,mosh,vagrant,multipass,lxc,incus,limactl,colima,minikube", Run: elsewhere},
	{Names: "ansible,pssh,pdsh,gcloud,fly,flyctl,heroku", Run: elsewhere},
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
