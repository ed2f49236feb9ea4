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
	case w.endsKeptShell(o) == "errexit":
		return call + " may fail, and `set -e` would then end " + keptShell + "."
	case o.has(model.RuleProtectedProcess) || o.has(model.RuleSweptHelper) || o.has(model.RuleSweptBystander):
		return fmt.Sprintf("%s would %s %s.", call, action(o.effect), w.victim(o.firstVictim()))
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
