package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/guard/internal/retry"
	"github.com/guardctl/guardctl/internal/model"
)

// tips say what to do about an objection, apart from killing the other matches.
func (w *writer) tips(o objection, offer Offer) []string {
	tips := []string{w.keptShellTip(o)}
	for _, t := range head(o.hit, maxRows) {
		tips = append(tips, w.portTip(t, offer))
	}
	if offer.Retry.Text == "" {
		for _, denial := range o.denials {
			tips = append(tips, ruleTip(denial.Rule, o))
		}
	}
	return slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
}

func (w *writer) keptShellTip(o objection) string {
	switch how := w.endsKeptShell(o); {
	case how == "exec":
		return "Run it without exec."
	case how == "errexit":
		return "Put set -e and its commands in a subshell: ( set -e; ... ). If an earlier command turned it on, start with set +e."
	case how != "exit":
		return ""
	case w.request.Dialect == model.PowerShell:
		return "Leave that out, or use return or throw."
	case w.request.Dialect == model.Cmd:
		return "Leave that out."
	}
	return "Leave that out, or run the command in a child shell: ( ... )."
}

func (w *writer) portTip(t model.Target, offer Offer) string {
	if _, port, ok := strings.Cut(t.Why, "it listens on port "); ok && !isSweptOnly(t.Role) {
		return fmt.Sprintf("Port %s belongs to process %d (%s), so it cannot be freed. Use another port.", leadingNumber(port), t.PID, w.whose(t))
	}
	if _, port, ok := strings.Cut(t.Why, "it is a client of port "); ok && offer.Retry.Text == "" {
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
	case model.RuleSweptBystander:
		if slices.ContainsFunc(o.hit, isOthersWork) {
			return "Someone else may depend on what this agent did not start. Stop it only if the user asked for that, and then by its PID."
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

func isOthersWork(t model.Target) bool { return roleName(t.Role) == "" && !t.Client }

// lastResort is the advice when there is nothing else to aim at.
func (o objection) lastResort() string {
	switch {
	case !isBuiltin(o.denials[0]):
		return ""
	case !retry.IsKill(o.effect):
		return "Aim at something that this agent started instead. If this process itself is meant, ask the user."
	case o.effect.Selector.Kind == model.ByPID:
		// What chose this one process may have passed over others, or be an old PID file.
		return "To stop another process, look it up and give its PID. If this process itself must stop, ask the user."
	}
	return "It matches nothing else, so what you meant to stop may be gone already. If this process itself must stop, ask the user."
}
