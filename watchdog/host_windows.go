package watchdog

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/topology"
)

const (
	// interruptWindow is how long after Ctrl+C an agent's end is put down to it.
	interruptWindow = 3 * time.Second

	shieldStep = 250 * time.Millisecond
)

// A host is this process as the parent of agents. They share its console, so Ctrl+C reaches them directly.
type host struct {
	options      Options
	tableOptions topology.Options
	terminal     *terminal
	signals      chan os.Signal
}

func newHost(o Options, tableOptions topology.Options) (*host, error) {
	h := &host{options: o, tableOptions: tableOptions, terminal: openTerminal(), signals: make(chan os.Signal, 4)}
	signal.Notify(h.signals, os.Interrupt, syscall.SIGTERM)
	if o.DenyTerminate {
		return h, denyTerminate(os.Getpid())
	}
	return h, nil
}

// An agent is one start of the watched program.
type agent struct {
	*host
	pid      int
	process  *os.Process
	job      job
	shielded map[int]bool
}

// start creates the agent suspended, so that it is in the job before it can start anything.
func (h *host) start(c command) (*agent, error) {
	j, err := newJob()
	if err != nil {
		return nil, err
	}
	c.sys.CreationFlags = windows.CREATE_SUSPENDED
	process, err := os.StartProcess(c.path, c.argv, &os.ProcAttr{
		Env:   agentEnv(),
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys:   &c.sys,
	})
	if err != nil {
		j.close()
		return nil, err
	}
	if err = j.add(process.Pid); err == nil && h.options.DenyTerminate {
		err = denyTerminate(process.Pid)
	}
	if err == nil {
		err = startThread(process.Pid)
	}
	if err != nil {
		j.close()
		return nil, errors.Join(err, process.Kill())
	}
	return &agent{host: h, pid: process.Pid, process: process, job: j, shielded: map[int]bool{process.Pid: true}}, nil
}

func (a *agent) wait() ending {
	exited := make(chan uint32, 1)
	go func() {
		state, _ := a.process.Wait()
		exited <- uint32(state.ExitCode())
	}()
	var interrupted time.Time
	for pause := shieldStep; ; pause = min(pause+shieldStep, 5*time.Second) {
		var look <-chan time.Time
		if a.options.DenyTerminate {
			look = time.After(pause)
		}
		select {
		case <-a.signals:
			interrupted = time.Now()
		case <-look:
			a.shieldRuntime()
		case status := <-exited:
			end := ending{status: int(status), requested: len(a.signals) > 0 || time.Since(interrupted) < interruptWindow}
			end.death.Status = new(end.status)
			outcome, summary := why.Judge(end.death, "windows")
			if outcome.IsDeath() && !end.requested {
				end.cause = summary
			}
			return end
		}
	}
}

// shieldRuntime extends the protection to a known runtime behind a launcher, and to the processes between.
func (a *agent) shieldRuntime() {
	table := topology.Live(a.tableOptions)
	launched := table.Get(a.pid)
	if launched == nil {
		return
	}
	runtime := table.RuntimeBehind(launched)
	for p := runtime; p != nil && !a.shielded[p.PID()]; p = p.Parent() {
		a.shielded[p.PID()] = true
		if err := denyTerminate(p.PID()); err != nil {
			say("%v", err)
		}
	}
}

// release leaves the agent's daemons alone, and returns the exit status.
func (a *agent) release(end ending) int {
	a.job.disband()
	return end.status
}

// members lists what is left in the job.
func (s *sweep) members(table *topology.Table) []*topology.Process {
	var run []*topology.Process
	for _, pid := range s.job.pids() {
		if p := table.Get(pid); p != nil && pid != s.pid {
			run = append(run, p)
		}
	}
	return run
}

// afterSweep lets go of what was spared, and of a watcher that could not break away from the job.
func (a *agent) afterSweep() { a.job.disband() }

// sleep waits between two agents. It returns false if the user asks to stop meanwhile.
func (h *host) sleep(pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-h.signals:
		return false
	}
}

// finish has nothing to do without a firewall.
func (a *agent) finish() {}
