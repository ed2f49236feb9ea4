// Package watchdog runs an agent and cleans up if it is killed: it says what happened, restores the
// terminal, ends the orphans and can start the agent again. On Linux it also puts the agent's whole
// tree inside a signal firewall.
//
// The watchdog itself prevents nothing. The firewall does not stop requests to outside daemons such as
// tmux or systemd, writes to /proc or to cgroup files, or code that runs inside the runtime.
//
// It serves guardctl's own commands. A runtime that embeds the guard uses package guard, and watchdog/isolation.
package watchdog

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/topology"
)

// The wait before a restart doubles each time, because a resumed agent tends to repeat the fatal command.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
)

// Options say what to run, and how.
type Options struct {
	Command []string

	// Restarts is how often a killed agent is started again. Resume is the shell command for that; when empty, Command is.
	Restarts int
	Resume   string

	NoFirewall    bool
	DenyTerminate bool // Windows only
	Profiles      []model.Profile
}

// Run watches an agent on this process's standard streams, and returns the exit status that stands for its end.
// An error means that it could not be started. Run takes over the process's signals and children for good.
func Run(o Options) (status int, err error) {
	o.Command = withFirewallOptions(o)
	next, resume, err := o.commands()
	if err != nil {
		return 0, err
	}
	runtime.LockOSThread() // on Linux the agent ends when the thread that started it does
	settings := config.Load(config.Dirs())
	h, err := newHost(o, topology.Options{RuntimePID: os.Getpid(), Profiles: o.Profiles, Declared: settings.Protect})
	if err != nil {
		return 0, err
	}
	for _, notice := range append(notices(o), configNotices(settings)...) {
		say("%s", notice)
	}
	for restarts := 0; ; restarts++ {
		began := time.Now()
		a, err := h.start(next)
		if err != nil {
			return 0, fmt.Errorf("cannot start %s: %w", next.name, err)
		}
		agent := model.Target{PID: a.pid, Started: began, Name: next.name, Argv: next.argv, Role: model.RoleRuntime}
		end := a.wait()
		if end.cause == "" {
			a.finish()
			return a.release(end), nil
		}
		orphans := a.endOrphans()
		h.terminal.restore()
		a.finish()
		reportKill(agent, end, orphans)
		if end.requested || o.Restarts == 0 {
			return end.status, nil
		}
		if restarts == o.Restarts {
			reportGivingUp(agent, restarts)
			return end.status, nil
		}
		pause := backOff(restarts)
		reportRestart(agent, resume, restarts+1, o.Restarts, pause)
		if !h.sleep(pause) {
			return end.status, nil
		}
		next = resume
	}
}

// commands checks the options, so that a mistake in Resume shows now and not after a crash.
func (o Options) commands() (first, resume command, err error) {
	switch {
	case len(o.Command) == 0:
		return first, resume, errors.New("no agent is named")
	case o.Restarts < 0:
		return first, resume, errors.New("the number of restarts cannot be negative")
	case o.Resume != "" && o.Restarts == 0:
		return first, resume, errors.New("a command to resume is of no use without restarts")
	case o.DenyTerminate && runtime.GOOS != "windows":
		return first, resume, errors.New("only Windows can deny the right to terminate")
	}
	if first, err = programCommand(o.Command); err != nil || o.Resume == "" {
		return first, first, err
	}
	resume, err = shellCommand(o.Resume)
	return first, resume, err
}

func backOff(restarts int) time.Duration {
	return min(firstPause<<min(restarts, 10), longestPause)
}

// An ending is how the agent came to stop.
type ending struct {
	status int

	// cause completes "the agent ...", as in "was killed by SIGKILL". It is empty unless the agent was killed.
	cause  string
	signal string // without "SIG", if known

	// requested says that the watchdog was itself told to stop.
	requested bool

	// interrupted says that Ctrl+C killed the agent.
	interrupted bool
}
