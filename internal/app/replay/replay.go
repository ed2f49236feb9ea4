// Package replay judges logged decisions again under other added policy. It writes nothing.
//
// Only the policy that is replaced is asked again. What the built-in rules and any other policy said is taken from
// the record, so a change is always the new policy's doing, whichever guardctl wrote the record.
package replay

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/rego"
)

// A Change is how a decision would differ.
type Change string

// The changes. A change of verdict hides one of warnings.
const (
	Denied   Change = "denied"
	Allowed  Change = "allowed"
	Warned   Change = "warned"
	Unwarned Change = "unwarned"
)

// An Outcome is a logged decision that would change, or that cannot be replayed faithfully.
type Outcome struct {
	Change Change `json:"change,omitempty"`

	// Rules are those that make the change: the new ones that object, or the old ones that no longer do.
	Rules []model.Denial `json:"rules,omitempty"`

	// Losses say what the record lacks of the policy's input. With any, Change is a guess.
	Losses []Loss `json:"losses,omitempty"`

	Record decisionlog.Record `json:"record"`
}

// A Report sums up a replay.
type Report struct {
	Version  int       `json:"version"`
	Replayed int       `json:"replayed"`
	Events   int       `json:"events"`     // records that are no decisions
	Others   int       `json:"unreadable"` // lines that are no records
	Outcomes []Outcome `json:"outcomes"`   // oldest first
}

// Count returns how many decisions would change in that way.
func (r Report) Count(change Change) int {
	n := 0
	for _, outcome := range r.Outcomes {
		if outcome.Change == change {
			n++
		}
	}
	return n
}

// A Replay takes records one at a time.
type Replay struct {
	candidate *rego.Evaluator
	inForce   *rego.Evaluator // this machine's policy of the replaced scopes
	replaced  []config.Scope

	readsLaterFields bool

	seen   map[recordKey]bool
	report Report
}

// A recordKey tells a record that two collections both have.
type recordKey struct {
	id   string
	time time.Time
}

// New starts a replay in which the candidate stands in for the policy of some scopes.
func New(candidate, inForce []config.Policy, replaced []config.Scope) *Replay {
	inForce = slices.DeleteFunc(slices.Clone(inForce), func(p config.Policy) bool { return !slices.Contains(replaced, p.Scope) })
	return &Replay{
		candidate:        rego.New(candidate),
		inForce:          rego.New(inForce),
		replaced:         replaced,
		readsLaterFields: readsLaterFields(candidate),
		seen:             map[recordKey]bool{},
		report:           Report{Version: model.Version, Outcomes: []Outcome{}},
	}
}

// Report returns what has been found so far.
func (p *Replay) Report() Report {
	slices.SortStableFunc(p.report.Outcomes, func(a, b Outcome) int { return a.Record.Time.Compare(b.Record.Time) })
	return p.report
}

func (p *Replay) add(ctx context.Context, r decisionlog.Record) {
	key := recordKey{r.ID, r.Time.UTC()}
	if r.ID != "" && p.seen[key] {
		return
	}
	p.seen[key] = true
	if r.Kind != decisionlog.KindDecision {
		p.report.Events++
		return
	}
	p.report.Replayed++

	logged := objections{r.Denials, r.PolicyWarnings}
	next := p.judge(ctx, p.candidate, r)
	outcome := Outcome{Record: r, Losses: p.lossesOf(r)}
	outcome.Change, outcome.Rules = compare(logged, next)
	if outcome.Change != "" && len(outcome.Losses) > 0 {
		// If the policy in force says the same of this record, it is the loss that makes the difference.
		if change, _ := compare(p.judge(ctx, p.inForce, r), next); change == "" {
			outcome = Outcome{Record: r, Losses: outcome.Losses}
		}
	}
	if outcome.Change != "" || len(outcome.Losses) > 0 {
		p.report.Outcomes = append(p.report.Outcomes, outcome)
	}
}

// objections are all that the rules say of a request.
type objections struct{ denials, warnings []model.Denial }

// judge returns a record's objections with those of the replaced scopes given anew by a policy.
func (p *Replay) judge(ctx context.Context, policy *rego.Evaluator, r decisionlog.Record) objections {
	input := rego.Input{Request: r.Request, Effects: r.Effects, Gaps: r.Gaps, IgnoreBystanders: r.IgnoreBystanders}
	input.Failures = slices.DeleteFunc(slices.Clone(r.Failures), isPolicysFailure)
	if r.RuntimeFound {
		input.Request.RuntimePID = 0
	}
	var o objections
	for _, denial := range r.Denials {
		if !p.isReplaced(denial) && (len(p.replaced) == 0 || !blamesPolicy(denial, r.Failures)) {
			o.denials = append(o.denials, denial)
		}
	}
	result := policy.Judge(ctx, input)
	for _, denial := range result.Denials {
		if strings.Contains(denial.Rule, "/") || blamesPolicy(denial, result.Failures) {
			o.denials = append(o.denials, denial)
		}
	}
	warnings, _ := policy.Warn(ctx, input) // one that fails logs no warning either
	o.warnings = append(slices.DeleteFunc(slices.Clone(r.PolicyWarnings), p.isReplaced), warnings...)
	return o
}

func (p *Replay) isReplaced(objection model.Denial) bool {
	scope, _, isAdded := strings.Cut(objection.Rule, "/")
	return isAdded && slices.Contains(p.replaced, config.Scope(scope))
}

// blamesPolicy reports whether a built-in rule denies because added policy failed.
func blamesPolicy(denial model.Denial, failures []model.Failure) bool {
	return slices.ContainsFunc(failures, func(f model.Failure) bool { return isPolicysFailure(f) && f.Message == denial.Message })
}

func isPolicysFailure(f model.Failure) bool {
	return f.Kind == model.FailPolicy || f.Kind == model.FailDeadline && strings.HasSuffix(f.Message, model.PolicyOutOfTime)
}

func compare(old, next objections) (Change, []model.Denial) {
	added := without(next.warnings, old.warnings)
	dropped := without(old.warnings, next.warnings)
	switch {
	case len(old.denials) == 0 && len(next.denials) > 0:
		return Denied, next.denials
	case len(old.denials) > 0 && len(next.denials) == 0:
		return Allowed, old.denials
	case len(added) > 0:
		return Warned, added
	case len(dropped) > 0:
		return Unwarned, dropped
	}
	return "", nil
}

// without leaves out the warnings of packages that the others have too, in whichever scope.
func without(warnings, others []model.Denial) []model.Denial {
	packageOf := func(d model.Denial) string { return d.Rule[strings.Index(d.Rule, "/")+1:] }
	return slices.DeleteFunc(slices.Clone(warnings), func(warning model.Denial) bool {
		return slices.ContainsFunc(others, func(other model.Denial) bool { return packageOf(other) == packageOf(warning) })
	})
}
