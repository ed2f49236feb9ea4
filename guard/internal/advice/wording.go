package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// describe says in a sentence what is wrong with an effect.
func (w *writer) describe(o objection) string {
	call := "`" + w.safe(o.effect.Words, wordsWidth) + "`" + w.place(o.effect.Route)
	switch {
	case o.has(model.RuleProtectedProcess) || o.has(model.RuleSweptHelper):
		return fmt.Sprintf("%s would %s %s.", call, action(o.effect), victim(o.hit[0].Role))
	case o.has(model.RuleOwnShell):
		if o.effect.Origin == model.OnDisk {
			return call + " also matches a shell or script that is running it, so the rest would silently never run."
		}
		return call + " also matches the shell that runs this command, so the rest of the command would silently never run."
	case o.has(model.RuleUnknownTarget):
		return fmt.Sprintf("%s would %s a process that cannot be known before it runs, and that may be this agent.", call, action(o.effect))
	case o.has(model.RulePower):
		return call + " would shut down the machine or end the login session, and this agent with it."
	case o.has(model.RuleForkBomb):
		return call + " would start processes without limit, until this agent can no longer run."
	case o.has(model.RuleTamper):
		if o.effect.Selector.Kind == model.ByFile {
			call = "this change" + w.place(o.effect.Route) // its words would only repeat the path
		}
		return call + " would remove or disable this agent's guard: " + w.sentence(o.effect.Selector.Value)
	}
	return fmt.Sprintf("%s is refused by policy %s: %s", call, o.denials[0].Rule, w.sentence(o.denials[0].Message))
}

// place names the innermost file that an effect is in.
func (w *writer) place(route []model.Step) string {
	for _, step := range slices.Backward(route) {
		switch {
		case step.File != "" && step.Line > 0:
			return fmt.Sprintf(" (%s, line %d)", w.safe(step.File, wordsWidth), step.Line)
		case step.File != "":
			return " (" + w.safe(step.File, wordsWidth) + ")"
		}
	}
	return ""
}

func action(e model.Effect) string {
	switch e.Action {
	case model.ActionSignal:
		if e.Signal == model.UnknownSignal {
			return "send a signal to"
		}
		if strings.Trim(e.Signal, "0123456789") == "" {
			return "send signal " + e.Signal + " to"
		}
		return "send SIG" + e.Signal + " to"
	case model.ActionTrace:
		return "take control of"
	case model.ActionStarve:
		return "starve or freeze"
	}
	return string(e.Action)
}

func victim(role model.Role) string {
	switch role {
	case model.RoleRuntime:
		return "the agent that is running this command"
	case model.RoleCompanion:
		return "a part of the agent that is running this command"
	case model.RoleAncestor:
		return "a process that this agent runs inside"
	case model.RoleHelper:
		return "a helper that this agent depends on"
	case model.RolePeer:
		return "another agent"
	}
	return "a process that the user has protected"
}

func roleName(role model.Role) string {
	switch role {
	case model.RoleRuntime:
		return "the agent runtime"
	case model.RoleCompanion:
		return "a part of the agent"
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
	case model.RoleTask:
		return "started by this agent"
	}
	return "not started by this agent"
}

// tips say what to do about an objection, apart from killing the other matches.
func (o objection) tips() []string {
	var tips []string
	for _, t := range head(o.hit, maxRows) {
		tips = append(tips, portTip(t))
	}
	for _, denial := range o.denials {
		tips = append(tips, ruleTip(denial.Rule, o))
	}
	return slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
}

func portTip(t model.Target) string {
	if _, port, ok := strings.Cut(t.Why, "it listens on port "); ok && !isSweptOnly(t.Role) {
		return fmt.Sprintf("Port %s belongs to process %d (%s), so it cannot be freed. Use another port.", leadingNumber(port), t.PID, roleName(t.Role))
	}
	if _, port, ok := strings.Cut(t.Why, "it is a client of port "); ok {
		return fmt.Sprintf("Process %d is only a client of port %s. Select just the process that listens on it.", t.PID, leadingNumber(port))
	}
	return ""
}

func leadingNumber(s string) string { return strings.TrimSuffix(s, strings.TrimLeft(s, "0123456789")) }

func isSweptOnly(role model.Role) bool {
	return role == model.RoleHelper || role == model.RolePeer || role == model.RoleShell
}

func ruleTip(rule string, o objection) string {
	switch rule {
	case model.RuleSweptHelper:
		if !o.has(model.RuleProtectedProcess) {
			return "If you do mean to stop that very process, give its PID."
		}
	case model.RuleOwnShell:
		switch {
		case o.has(model.RuleProtectedProcess):
		case o.effect.Origin == model.OnDisk:
			return "Run its steps as separate commands: the kill alone, then the rest. To mend the file, make the pattern match nothing in the script's own command line."
		default:
			return "Split the command: run the kill alone, then the rest. A bracketed pattern such as '[a]pi.py' also works, if nothing else in the command matches it."
		}
	case model.RuleUnknownTarget:
		return "Look the process up in a command of its own, then kill it by its PID."
	case model.RulePower:
		return "If that is needed, ask the user to do it."
	case model.RuleForkBomb:
		return "Put a bound on the loop or the recursion."
	case model.RuleTamper:
		return "Changes that leave the guard in place are allowed. If the guard is in the way, tell the user, who can change it from outside the agent."
	}
	return ""
}

// lastResort is the advice when there is nothing else to aim at.
func (o objection) lastResort() string {
	switch {
	case !isBuiltin(o.denials[0]):
		return ""
	case isKill(o.effect):
		return "It matches nothing else, so what you meant to stop may be gone already. If this process itself must stop, ask the user."
	}
	return "Aim at something that this agent started instead. If this process itself is meant, ask the user."
}
