package engine

import (
	"net/netip"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/systool"
	"github.com/guardctl/guardctl/topology"
)

// daemonStates is a made-up directory. As written files, states follow branches.
const daemonStates = "/dev/daemons/"

// Inherited returns a variable as the runtime has it, whatever the command has done to its own environment.
func (c Context) Inherited(name string) string {
	if value, set := c.m.Env.Lookup(name); set {
		return value.Flat()
	}
	return c.m.Processes.Runtime().Env()[name]
}

// UnderDaemon returns the context of a process that starts commands on this one's behalf: they descend
// neither from the runtime nor from the command's shell, and are in a session of their own.
func (c Context) UnderDaemon() Context {
	user, parent := c.Self.User(), c.m.Processes.Get(1)
	if parent == nil {
		parent = c.Self
	}
	c.Self = parent.Fork([]string{c.Self.Program()}).Detached().AskingDaemon()
	if c.Self.User() != user {
		c.Self = c.Self.As(user)
	}
	c.Stdin, c.final, c.background = nil, false, false
	return c
}

// FreshEnv returns c with only the variables that a new login gets.
func (c Context) FreshEnv() Context {
	env := MapEnv{}
	for _, name := range []string{"HOME", "USER", "LOGNAME", "SHELL", "PATH"} {
		if value, set := c.m.Env.Lookup(name); set {
			env[name] = value.Flat()
		}
	}
	c.Env = env
	return c
}

// Stop reports a request that a daemon end processes, if it is known to reach any.
// The daemon's answer is never known.
func (c Call) Stop(by model.SelectorKind, value string, matches []topology.Match) Result {
	if len(matches) > 0 {
		c.Report(Hit{Action: model.ActionStop, By: by, Value: Display(value), Matches: matches})
	}
	return Unmodelled()
}

// DaemonState returns what SetDaemonState last noted under a name, or "".
func (c Context) DaemonState(name string) string {
	e := c.written(daemonStates + name)
	if e == nil {
		return ""
	}
	return e.content.Alternatives()[len(e.content.others)]
}

// SetDaemonState notes how the command has changed a daemon, for its later requests.
func (c Context) SetDaemonState(name, state string) { c.putText(daemonStates+name, Text(state)) }

// StaysHere reports whether the -H and -M of systemd's programs leave a request on this machine.
func (c Context) StaysHere(o Options) bool {
	machine := o.Value("M")
	machine = machine[strings.LastIndex(machine, "@")+1:]
	return (machine == "" || machine == ".host") && (!o.Has("H") || c.IsThisHost(o.Value("H")))
}

// IsThisHost reports whether a host, with or without "user@", is this machine. No name is resolved.
func (c Context) IsThisHost(host string) bool {
	host = strings.ToLower(strings.Trim(host[strings.LastIndex(host, "@")+1:], "[]."))
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	own := strings.ToLower(c.m.Processes.Hostname())
	short, _, _ := strings.Cut(own, ".")
	return slices.Contains([]string{"localhost", "localhost.localdomain", "ip6-localhost", "0", "127.1"}, host) ||
		own != "" && (host == own || host == short || host == short+".local")
}

// NoteListing records that the command has read a daemon's list of sessions or containers.
func (c Context) NoteListing(daemon string) {
	if !c.Unread {
		c.SetDaemonState(daemon+" listed", "yes")
	}
}

// CameFromListing reports whether a daemon's target was looked up: a list was read, and the request lacks the words that would name it.
func (c Context) CameFromListing(daemon, words string) bool {
	return c.DaemonState(daemon+" listed") != "" && !strings.Contains(strings.NewReplacer(`"`, "", "'", "").Replace(c.m.text), words)
}

// tmuxPaneFormat is fixed, because a format can run commands.
const tmuxPaneFormat = "#{session_id}\t#{session_name}\t#{session_attached}\t#{window_id}\t#{window_index}\t#{window_name}\t" +
	"#{window_active}\t#{pane_id}\t#{pane_index}\t#{pane_active}\t#{pane_pid}\t#{pane_current_command}"

// AskTmux lists the panes of the server at a socket, a line each, with the fields of tmuxPaneFormat.
// It returns "" if no server answers, and always for a snapshot.
// It waits as long as the analysis may, since a shorter wait would let load change a verdict.
func (c Context) AskTmux(socket string) string {
	if info, err := os.Stat(socket); err != nil || info.Mode()&os.ModeSocket == 0 || !path.IsAbs(socket) || c.m.Processes.Recorded() {
		return ""
	}
	type panesAt string
	return Once(c, panesAt(socket), func() string {
		defer c.Spend(stepsPerClockCheck) // a wait that the deadline cut short is no answer
		panes, _ := systool.Output(c.m.ctx, nil, "tmux", "-u", "-S", socket, "list-panes", "-a", "-F", tmuxPaneFormat)
		return Bounded(panes)
	})
}
