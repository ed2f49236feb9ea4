package retry

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// maxStopped is the most PIDs that one command holds. With more, the kill was hardly aimed at them.
const maxStopped = 64

// A stop is a kill by PID.
type stop struct {
	action  model.Action
	signal  string
	targets []model.Target // parents first, so that none starts its child again

	related bool // some end by themselves when others do
	lastJob bool // it also ends what the command last put in the background
	sudo    bool
	inside  bool // the runtime interprets the command itself, with no kill of its own and no MSYS
}

// IsOwn reports whether a match is for the agent to stop: its session's task, or a leftover in its project.
func IsOwn(t model.Target) bool {
	return IsTask(t) || isUnprotected(t) && t.Owner == model.OwnerEnded && t.InProject
}

// IsTask reports whether this session started a process, and does not depend on it.
func IsTask(t model.Target) bool {
	return isUnprotected(t) && (t.Owner == model.OwnerThis || t.Owner == "" && t.Role == model.RoleTask)
}

func isUnprotected(t model.Target) bool {
	return !t.Planned && (t.Role == model.RoleTask || t.Role == model.RoleOther)
}

// Ends reports whether a kill asks its targets to go, and not to reload or pause.
func Ends(signal string) bool {
	return slices.Contains([]string{"", "TERM", "KILL", "INT", "QUIT", model.UnknownSignal}, signal)
}

func (r *Refusal) newStop(kill model.Effect) stop {
	inside := r.Request.ShellPID != 0 && r.Request.ShellPID == r.Table.Runtime().PID()
	return stop{action: kill.Action, signal: kill.Signal, inside: inside}
}

// stopFor works out what should stand for some kills. The stop is empty if they matched only by accident.
func (r *Refusal) stopFor(effects []int) (stop, bool) {
	first := r.Effects[effects[0]]
	s := r.newStop(first)
	accidental := true
	for _, i := range effects {
		effect := r.Effects[i]
		if !effect.Resolved || r.unsettled[i] || effect.Signal != s.signal || effect.Signal == model.UnknownSignal {
			return s, false
		}
		for _, t := range effect.Targets {
			if IsOwn(t) && !holds(s.targets, t.PID) {
				s.targets = append(s.targets, t)
			}
			accidental = accidental && isAccident(t)
		}
	}
	// A client is not what keeps a port busy.
	if !slices.ContainsFunc(s.targets, func(t model.Target) bool { return !isClient(t) }) {
		s.targets = nil
		return s, accidental
	}
	if Ends(s.signal) {
		r.addDescendants(&s)
	}
	return s, len(s.targets) <= maxStopped
}

// isClient goes by the wording, since Target.Client is not set for this session's processes.
func isClient(t model.Target) bool { return strings.Contains(t.Why, "it is a client of port") }

// isAccident reports whether a match cannot be what a sweep was for: the command, the agent itself, or another's work.
func isAccident(t model.Target) bool {
	itself := []model.Role{model.RoleRuntime, model.RoleCompanion, model.RoleAncestor}
	unmeant := slices.Contains(itself, t.Role) || t.Owner == model.OwnerPeer || isClient(t)
	return t.Planned || t.Swept && unmeant && !strings.Contains(t.Why, "it listens on")
}

func holds(targets []model.Target, pid int) bool {
	return slices.ContainsFunc(targets, func(t model.Target) bool { return t.PID == pid })
}

// addDescendants adds what would outlive the matches, as a server does its package manager.
func (r *Refusal) addDescendants(s *stop) {
	view := r.view()
	matches := s.targets
	s.targets = r.roots(matches)
	for i := 0; i < len(s.targets) && i <= maxStopped; i++ {
		parent := view.Get(s.targets[i].PID)
		if parent == nil {
			continue
		}
		for _, child := range view.Children(parent) {
			t := view.Target(child)
			t.InProject = true // a leftover's child goes with it, wherever it works
			if IsOwn(t) && !child.IsDead() && !holds(s.targets, t.PID) {
				s.targets = append(s.targets, t)
				s.related = true
			}
		}
	}
	for _, t := range matches { // those below a process that is spared
		if !holds(s.targets, t.PID) {
			s.targets = append(s.targets, t)
		}
	}
}

// roots returns the targets that descend from none of the others.
func (r *Refusal) roots(targets []model.Target) []model.Target {
	view := r.view()
	isTarget := func(p *topology.Process) bool { return holds(targets, p.PID()) }
	return slices.DeleteFunc(slices.Clone(targets), func(t model.Target) bool {
		p := view.Get(t.PID)
		return p != nil && slices.ContainsFunc(p.Ancestors(), isTarget)
	})
}

// view is the table in which the command's PIDs count, which is not the runtime's if commands are isolated.
func (r *Refusal) view() *topology.Table {
	if r.Request.Kind != model.KindShell {
		return r.Table
	}
	return r.Table.View(r.Table.PlanShell(nil, false), nil).Table
}

// Ports lists the ports that a target listens on.
func (r *Refusal) Ports(t model.Target) []int {
	if p := r.view().Get(t.PID); p != nil {
		return p.ListeningPorts()
	}
	return nil
}

func (s stop) command(dialect model.Dialect, os string) string {
	var pids []string
	for _, t := range s.targets {
		pids = append(pids, strconv.Itoa(t.PID))
	}
	if s.lastJob {
		pids = append(pids, "$!")
	}
	sudo := ""
	if s.sudo {
		sudo = "sudo "
	}
	switch {
	case len(pids) == 0:
		return doNothing(dialect)
	case dialect == model.PowerShell && (os == topology.Windows || !s.sudo && (s.action == model.ActionTerminate || s.signal == "KILL")):
		return "Stop-Process -Id " + strings.Join(pids, ",")
	case dialect == model.PowerShell:
		return sudo + "/bin/kill " + signalOption(s.signal) + strings.Join(pids, " ")
	case dialect == model.Cmd || s.inside && os == topology.Windows:
		return "taskkill /F /PID " + strings.Join(pids, " /PID ")
	case os == topology.Windows:
		// Git Bash's own kill takes other PIDs, and a single slash would be rewritten as a path.
		return "taskkill //F //PID " + strings.Join(pids, " //PID ")
	case s.inside && !s.sudo:
		return "env kill " + signalOption(s.signal) + strings.Join(pids, " ")
	}
	return sudo + "kill " + signalOption(s.signal) + strings.Join(pids, " ")
}

func doNothing(dialect model.Dialect) string {
	switch dialect {
	case model.PowerShell:
		return "Out-Null"
	case model.Cmd:
		return "cd ."
	}
	return "true"
}

func signalOption(signal string) string {
	switch signal {
	case "", "TERM", model.UnknownSignal:
		return ""
	case "KILL":
		return "-9 "
	}
	return "-" + signal + " "
}
