package main

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// ruleNoPolicy is the rule of a denial for which no policy could be asked.
const ruleNoPolicy = "guardctl-missing"

// refuseAlone denies what the built-in rules might have, had guardctl been there to ask them.
func refuseAlone(d model.Decision, cause error) model.Decision {
	message := "guardctl, which would judge it, cannot be run: " + termtext.Line(cause.Error())
	d.Verdict = model.Deny
	d.Denials = []model.Denial{{Rule: ruleNoPolicy, Message: message}}
	d.Reason = "Blocked: this call may affect processes, and " + message +
		".\nAsk the user to put guardctl in the same directory as guardhook. Other commands still work."
	return d
}
