package firewall

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// A judge asks the policy, once for each kind of effect.
type judge struct {
	evaluate func(model.Effect) []model.Denial
	known    map[question][]model.Denial
}

type question struct {
	action model.Action
	signal string
	kind   model.SelectorKind
	role   model.Role
}

// denials returns the policy's objections to an effect, one for each rule.
func (j *judge) denials(effect model.Effect) []model.Denial {
	var all []model.Denial
	for _, target := range effect.Targets {
		for _, denial := range j.about(effect, target) {
			at := slices.IndexFunc(all, func(d model.Denial) bool { return d.Rule == denial.Rule })
			if at < 0 {
				at, all = len(all), append(all, model.Denial{Rule: denial.Rule, Message: denial.Message, Effect: new(int)})
			}
			all[at].PIDs = append(all[at].PIDs, target.PID)
		}
	}
	return all
}

func (j *judge) about(effect model.Effect, target model.Target) []model.Denial {
	q := question{effect.Action, effect.Signal, effect.Selector.Kind, target.Role}
	denials, ok := j.known[q]
	if !ok {
		effect.Targets = []model.Target{target}
		denials = j.evaluate(effect)
		j.known[q] = denials
	}
	return denials
}

func effectOf(a attempt, at aim, targets []model.Target) model.Effect {
	selector := model.Selector{Kind: at.kind, Value: strconv.Itoa(at.id)}
	if at.kind == model.ByAll {
		selector.Value = "-1"
	}
	return model.Effect{
		Action: a.call.action(), Signal: a.signalName(), Words: a.String(), Origin: model.Typed,
		Selector: selector, Route: []model.Step{{Via: "system call"}}, Resolved: true, Targets: targets,
	}
}

// blockRecord says who tried what.
func blockRecord(sender model.Target, effect model.Effect, denials []model.Denial) decisionlog.Record {
	var hit []string
	for _, t := range effect.Targets {
		hit = append(hit, fmt.Sprintf("%s (PID %d, %s)", t.Name, t.PID, t.Role))
	}
	if hit == nil {
		hit = []string{"a process that could not be identified"}
	}
	return decisionlog.Record{
		Kind:     decisionlog.KindFirewall,
		Decision: model.Decision{Verdict: model.Deny, Effects: []model.Effect{effect}, Denials: denials},
		Event:    "blocked",
		Message:  fmt.Sprintf("%s (PID %d) aimed %s at %s", sender.Name, sender.PID, effect.Words, strings.Join(hit, ", ")),
		Process:  &sender,
	}
}

// noteOf tells the model of a refusal, which its program may have kept to itself.
func noteOf(block decisionlog.Record) string {
	return "guardctl refused a system call, because it could have ended this session or a process that the user protects: " + block.Message +
		". The call failed with EPERM and reached no process. Do not try another way. To stop your own tasks, signal each by its PID."
}

// repeats keeps a sender that tries in a loop from flooding the log.
type repeats struct {
	since time.Time
	seen  map[repeat]bool
}

type repeat struct {
	sender  int
	attempt string
}

// first reports whether this is the sender's first such attempt in the current second.
func (r *repeats) first(sender int, a attempt) bool {
	if time.Since(r.since) > time.Second {
		r.since, r.seen = time.Now(), map[repeat]bool{}
	}
	key := repeat{sender, a.String()}
	defer func() { r.seen[key] = true }()
	return !r.seen[key]
}
