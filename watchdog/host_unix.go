//go:build unix

package watchdog

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/topology"
)

// A host is this process as the parent of agents. They stay in its process group, so the terminal
// and the user's shell treat both as one job.
type host struct {
	options      Options
	tableOptions topology.Options
	terminal     *terminal

	signals  chan os.Signal // to pass on
	children chan os.Signal

	supervisors map[int]bool // of this run's firewalls

	// hasStrangers says that some descendants are not the agent's: this process is an init, or came with children.
	hasStrangers bool
}

func newHost(o Options, tableOptions topology.Options) (*host, error) {
	h := &host{
		options: o, tableOptions: tableOptions, terminal: openTerminal(),
		signals: make(chan os.Signal, 16), children: make(chan os.Signal, 1), supervisors: map[int]bool{},
	}
	_, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
	h.hasStrangers = os.Getpid() == 1 || !errors.Is(err, unix.ECHILD)

	signal.Notify(h.children, unix.SIGCHLD)
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE) // a closed stderr must not cut the clean-up short
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH, unix.SIGCONT} {
		if !signal.Ignored(s) { // the agent should inherit what nohup did
			signal.Notify(h.signals, s)
		}
	}
	return h, adoptOrphans()
}

// startPlain starts an agent without a firewall.
func (h *host) startPlain(c command) (*agent, error) {
	tieToWatchdog(&c.sys)
	pid, err := syscall.ForkExec(c.path, c.argv, &syscall.ProcAttr{Env: agentEnv(), Files: []uintptr{0, 1, 2}, Sys: &c.sys})
	return &agent{host: h, pid: pid, runtimeSignal: func() syscall.Signal { return 0 }}, err
}

// reap collects every child that has changed state, and shows each to observe.
func (h *host) reap(observe func(pid int, status unix.WaitStatus)) {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG|unix.WUNTRACED|unix.WCONTINUED, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if pid <= 0 {
			return
		}
		if status.Exited() || status.Signaled() {
			delete(h.supervisors, pid)
		}
		if observe != nil {
			observe(pid, status)
		}
	}
}

// sleep waits between two agents. It returns false if the user asks to stop meanwhile.
func (h *host) sleep(pause time.Duration) bool {
	for over := time.After(pause); ; {
		select {
		case <-over:
			return true
		case s := <-h.signals:
			switch s {
			case unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM:
				return false
			case unix.SIGTSTP:
				suspend(unix.SIGTSTP)
			}
		}
	}
}
