package advice

import (
	"fmt"

	"github.com/guardctl/guardctl/internal/model"
)

// describeGeneral words a denial of the request as a whole.
func (w *writer) describeGeneral(denial model.Denial, d model.Decision) (headline, tip string) {
	cause := w.sentence(denial.Message)
	gap := gapBehind(denial, d)
	place := w.place(gap.Route)
	switch denial.Rule {
	case model.RuleUncheckedKill:
		what, tip := uncheckedKill(gap.Cause)
		return "this may kill a process, and " + what + place + ": " + cause, tip
	case model.RuleTryAgain:
		return "this could not be checked in time, so try again" + place + ": " + cause,
			"The machine is overloaded, or a file is not answering. If this happens again, tell the user."
	case model.RuleOverLimit:
		return "this is past the limits of what can be checked" + place + ": " + cause,
			"Split it into smaller, flatter commands, and write long content with a file tool."
	case model.RuleUnreadableRequest:
		return "the guard cannot read this request: " + cause, "If this happens again, ask the user to run `guardctl doctor`."
	case model.RuleBrokenGuard:
		if failureBehind(denial, d).Kind == model.FailProcesses {
			return "this affects processes, and the process table cannot be read: " + cause,
				"Ask the user to run `guardctl doctor`. Other commands still work."
		}
		return "this affects processes, and the guard's own setup is broken: " + cause,
			"Ask the user to fix that file; `guardctl policy check` tests it. Other commands still work."
	}
	return fmt.Sprintf("policy %s refuses this: %s", denial.Rule, cause), ""
}

func uncheckedKill(cause model.GapCause) (what, tip string) {
	const byNumber = "Look the PID up in a command of its own and kill it by number, or split the command so that the kill stands alone."
	switch cause {
	case model.GapSyntax:
		return "it does not parse, so the target cannot be checked", "Fix the syntax and try again."
	case model.GapBudget:
		return "it does too much work to be followed as far as the kill", byNumber
	case model.GapSize:
		return "it is too large to read", byNumber
	case model.GapOption:
		return "it has an option that the guard does not know", byNumber
	}
	return "the check did not finish", byNumber
}

// gapBehind returns the gap that a denial quotes. Of several with one message, it is one that names a kill.
func gapBehind(denial model.Denial, d model.Decision) model.Gap {
	found := model.Gap{Cause: model.GapCause(failureBehind(denial, d).Kind)}
	for _, gap := range d.Gaps {
		if gap.Message == denial.Message && !found.NamesKill {
			found = gap
		}
	}
	return found
}

func failureBehind(denial model.Denial, d model.Decision) model.Failure {
	for _, failure := range d.Failures {
		if failure.Message == denial.Message {
			return failure
		}
	}
	return model.Failure{}
}
