package advice

import (
	"cmp"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
)

const keptShell = "the shell that this agent keeps between commands"

func (w *writer) isKeptShell(t model.Target) bool {
	if t.Planned { // a pane that is yet to open
		return t.Role == model.RoleCompanion
	}
	return w.request.ShellPID != 0 && t.PID == w.request.ShellPID && t.Role != model.RoleRuntime
}

// endsKeptShell returns how a command would itself end the shell that persists: "exit", "exec" or "errexit".
func (w *writer) endsKeptShell(o objection) string {
	if o.effect.Selector.Kind != model.ByCommand || !slices.ContainsFunc(o.hit, w.isKeptShell) {
		return ""
	}
	return o.effect.Selector.Value
}

// firstVictim is the target that a headline names. The command's own shell matters least.
func (o objection) firstVictim() model.Target {
	return o.hit[max(slices.IndexFunc(o.hit, func(t model.Target) bool { return !t.Planned }), 0)]
}

// victim completes "it would send SIGTERM to".
func (w *writer) victim(t model.Target) string {
	switch {
	case w.isKeptShell(t):
		return keptShell
	case t.Role == model.RoleRuntime:
		return "the agent that is running this command"
	case t.Role == model.RoleCompanion:
		return "a process that this agent depends on"
	case t.Role == model.RoleAncestor:
		return "a process that this agent runs inside"
	case t.Role == model.RoleHelper:
		return "a helper that this agent depends on"
	case t.Role == model.RolePeer:
		return "another agent"
	case t.Role == model.RoleDeclared:
		return "a process that the user has protected"
	case t.Owner == model.OwnerPeer:
		return "a process of another agent that is still at work"
	case t.Client:
		return "a process that is only a client of the port"
	}
	return "a process of the user's outside this project"
}

// whose says what a process is to the agent, or else who started it.
func (w *writer) whose(t model.Target) string {
	if w.isKeptShell(t) {
		return keptShell
	}
	return cmp.Or(roleName(t.Role), ownerName(t))
}

func roleName(role model.Role) string {
	switch role {
	case model.RoleRuntime:
		return "the agent runtime"
	case model.RoleCompanion:
		return "the agent depends on it"
	case model.RoleAncestor:
		return "an ancestor of the agent"
	case model.RoleDeclared:
		return "protected by configuration"
	case model.RoleHelper:
		return "a helper of the agent"
	case model.RolePeer:
		return "another agent"
	case model.RoleShell:
		return "this command's shell"
	}
	return ""
}

func ownerName(t model.Target) string {
	place := " outside this project"
	if t.InProject {
		place = " in this project"
	}
	switch {
	case t.Owner == model.OwnerPeer:
		return "started by another agent"
	case t.Owner == model.OwnerEnded:
		return "left over from an ended session" + place
	case t.Owner == model.OwnerNone:
		return "the user's," + place
	case t.Owner == model.OwnerThis || t.Role == model.RoleTask:
		return "started by this agent"
	}
	return "not started by this agent"
}
