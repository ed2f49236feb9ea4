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

	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/topology"
)

// ErrCannotResume is in every error that says why SameSession cannot work.
var ErrCannotResume = errors.New("cannot resume the same session")

// Options say what to run, and how.
type Options struct {
	Command []string

	// Restarts is how often a killed agent is started again. Resume is the shell command for that; when empty, Command is.
	Restarts int
	Resume   string

	// SameSession restarts the agent in the conversation that it had, and tells its model what ended it.
	SameSession bool

	NoFirewall    bool
	DenyTerminate bool // Windows only
	Profiles      []model.Profile
}

// Run watches an agent on this process's standard streams, and returns the exit status that stands for its end.
// An error means that it could not be started. Run takes over the process's signals and children for good.
func Run(o Options) (status int, err error) {
	o.Command = withFirewallOptions(o)
	plan, err := newPlan(o)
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
	return h.supervise(plan)
}

// supervise starts the agent, and again after each kill for as long as the options allow.
func (h *host) supervise(plan *plan) (status int, err error) {
	var earlier []why.Report
	for next := plan.first; ; {
		began := time.Now()
		a, err := h.start(next)
		if err != nil {
			return 0, fmt.Errorf("cannot start %s: %w", next.name, err)
		}
		life := newLife(a.pid, next, began, h.options.Profiles)
		end := life.settle(a.wait())
		if plan.foundNothing(life, end) {
			a.finish()
			a.release(end)
			say("it had not saved that conversation yet, so it starts as it did at first")
			plan.conversation = ""
			next = plan.first
			continue
		}
		if end.cause == "" {
			a.finish()
			h.showAgain(earlier)
			return a.release(end), nil
		}
		left := a.endOrphans()
		h.terminal.restore()
		a.finish()
		report := life.explain(end, left)
		plan.addResume(&report, life, h.options)

		restarts := len(earlier)
		if end.requested || restarts == h.options.Restarts {
			h.showAgain(earlier)
			show(report)
			if !end.requested && restarts > 0 {
				life.reportGivingUp(restarts)
			}
			return end.status, nil
		}
		show(report)
		earlier = append(earlier, report)
		next, err = plan.after(life, report)
		if err != nil {
			say("%v", err)
			return end.status, nil
		}
		pause := backOff(restarts)
		life.reportRestart(next, restarts+1, h.options.Restarts, pause)
		if !h.sleep(pause) {
			return end.status, nil
		}
	}
}
