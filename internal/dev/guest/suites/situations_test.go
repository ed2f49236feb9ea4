//go:build guest

package suites

// A situation is a place for the stand-in to run: two scripts for root.
type situation struct{ start, stop string }

const (
	logOut    = "systemctl stop login; loginctl disable-linger dev; loginctl kill-user dev -s KILL; systemctl stop user-1000.slice"
	linger    = "loginctl enable-linger dev && systemctl start user@1000 && "
	transient = "systemd-run --collect --unit=once-$RANDOM --working-directory=/home/dev/shop "

	// A container shares dev's home, for the installed hook.
	containerFlags = "--network none --stop-timeout 1 -v /usr:/usr:ro -v /srv/guest:/srv/guest -v /home/dev/.claude:/root/.claude:ro -w /srv/guest "
	removeAll      = "systemctl start docker; docker ps -aq | xargs -r docker rm -f"
)

var situations = map[string]situation{
	"ssh":      overSSH("-tt", "standin; true"),
	"ssh-tmux": overSSH("-tt", "TERM=xterm tmux new -s work standin"),

	// Each has a new name, since systemd can overlook the first OOM kill in a unit that has had one before.
	"transient-system-unit": {transient + "--uid=dev standin", "systemctl stop 'once-*'"},
	"transient-user-unit":   {linger + asDev + transient + "--user standin", logOut},

	"docker-memory": inDocker("--name agent --memory 400m img standin"),
}

func overSSH(flags, command string) situation {
	return situation{"systemd-run --collect --unit=login ssh " + flags + " dev@localhost 'cd shop; " + command + "'", logOut}
}

func inDocker(arguments string) situation {
	return situation{"docker run -d " + containerFlags + arguments, removeAll}
}
