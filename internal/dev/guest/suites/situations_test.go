//go:build guest

package suites

// A situation is a place for the stand-in to run: two scripts for root.
type situation struct{ start, stop string }

const (
	logOut    = "systemctl stop login; loginctl disable-linger dev; loginctl kill-user dev -s KILL; systemctl stop user-1000.slice"
	linger    = "loginctl enable-linger dev && systemctl start user@1000 && "
	transient = "systemd-run --collect --unit=once-$RANDOM --working-directory=/home/dev/shop "

	// tmux moves a pane to its scope a moment after starting it, long before a person could type.
	awaitPaneScope = "until grep -q tmux-spawn /proc/self/cgroup; do sleep 0.3; done"

	// A container has dev's settings, for the installed hook.
	bareContainer  = "--network none --stop-timeout 1 -v /usr:/usr:ro "
	agentContainer = bareContainer + "-v /srv/guest:/srv/guest -v /home/dev/.claude:/root/.claude:ro -w /srv/guest --cidfile " + containerIDFile + " "
	engineSocket   = "-v /var/run/docker.sock:/var/run/docker.sock "
	otherContainer = "docker run -d --name db " + bareContainer + "img sleep 9999 && "
	removeAll      = "rm -f " + containerIDFile + "; systemctl start docker; docker ps -aq | xargs -r docker rm -f"

	containerIDFile = "/srv/guest/container-id"
)

// The units and Compose projects come from furnish.sh.
var situations = map[string]situation{
	"ssh":               overSSH("-tt", "standin; true"),
	"ssh-tmux":          overSSH("-tt", `TERM=xterm tmux new -s work "`+awaitPaneScope+`; exec standin"`),
	"ssh-tmux-unscoped": overSSH("-tt", "TERM=xterm DBUS_SESSION_BUS_ADDRESS=unix:path=/nowhere tmux new -s work standin"),
	"ssh-screen":        overSSH("-tt", "TERM=xterm screen -S agent standin"),
	"ssh-two-screens":   overSSH("-tt", "screen -dmS age sleep 9999; TERM=xterm screen -S agent standin"),
	"screen-detached":   overSSH("-T", "screen -dmS agent standin"),

	"system-unit":   {"systemctl start agent web", "systemctl stop agent web rival"},
	"template-unit": {"systemctl start worker@1", "systemctl stop worker@1"},
	"user-unit":     {linger + asDev + "systemctl --user start agent web", logOut},
	"cron": {
		"echo '@reboot dev cd shop; PATH=/usr/local/bin:/usr/bin standin' >/etc/cron.d/agent; rm -f /run/crond.reboot; systemctl restart cron",
		"rm /etc/cron.d/agent; systemctl start cron",
	},

	// Each has a new name, since systemd can overlook the first OOM kill in a unit that has had one before.
	"transient-system-unit": {transient + "--uid=dev standin", "systemctl stop 'once-*'"},
	"transient-user-unit":   {linger + asDev + transient + "--user standin", logOut},

	"docker":           inDocker(otherContainer, engineSocket+"img standin"),
	"docker-init":      inDocker("", engineSocket+"--init img standin"),
	"docker-name":      inDocker("", engineSocket+"--name my-agent img standin"),
	"docker-hostname":  inDocker(otherContainer, engineSocket+"--hostname db --name my-agent img standin"),
	"docker-volume":    inDocker("", engineSocket+"--init --hostname devbox -v shop_cache:/cache img standin"),
	"docker-pidhost":   inDocker("", engineSocket+"--pid=host img standin"),
	"docker-hostadmin": inDocker("", "--pid=host --privileged img standin"),
	"docker-run":       inDocker("", engineSocket+"img guardctl run -- standin"),
	"docker-nethost":   inDocker("", engineSocket+"--uts=host --cgroupns=host img standin"),
	"docker-rundir":    inDocker("", "-v /run:/hostrun -e DOCKER_HOST=unix:///hostrun/docker.sock img standin"),
	"docker-memory":    inDocker("", "--name agent --memory 400m img standin"),
	"compose":          inCompose("shop"),
	"compose-host":     inCompose("named"),
	"podman": {
		"{ podman image exists img || podman import /srv/guest/img.tar img; } && systemctl unmask podman.service && systemctl start podman.socket && " +
			"podman run -d --name my-agent " + agentContainer + "-v /run/podman/podman.sock:/var/run/docker.sock localhost/img standin",
		"podman rm -af -t0; rm -f " + containerIDFile,
	},
}

// overSSH keeps its client running through `systemctl isolate`, as one on another machine would be.
func overSSH(flags, command string) situation {
	return situation{"systemd-run --collect --unit=login -p IgnoreOnIsolate=yes ssh " + flags + " dev@localhost 'cd shop; " + command + "'", logOut}
}

func inDocker(before, arguments string) situation {
	return situation{before + "docker run -d " + agentContainer + arguments, removeAll}
}

func inCompose(project string) situation {
	return situation{"cd /srv/guest/" + project + " && docker compose up -d && docker compose ps -q agent >" + containerIDFile, removeAll}
}
