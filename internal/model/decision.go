package model

import (
	"slices"
	"time"
)

// A Decision is the verdict on a request, with all that is needed to explain it later.
type Decision struct {
	Version int       `json:"version"`
	ID      string    `json:"id,omitempty"` // set when the decision is logged
	Time    time.Time `json:"time,omitzero"`
	Verdict Verdict   `json:"verdict,omitempty"`
	Request Request   `json:"request,omitzero"`

	Effects  []Effect  `json:"effects,omitzero"`
	Denials  []Denial  `json:"denials,omitempty"`
	Gaps     []Gap     `json:"gaps,omitempty"`
	Failures []Failure `json:"failures,omitempty"`

	// PolicyWarnings are what added policy warns of. They are logged, and deny nothing.
	PolicyWarnings []Denial `json:"policy_warnings,omitempty"`

	// Reason is a denial as written for the model.
	Reason string `json:"reason,omitempty"`

	// Suggestion is a command that stops only the agent's own matches, and that passes the guard.
	Suggestion string `json:"suggestion,omitempty"`

	// Retry is the whole command with only the refused kill replaced. It passes the guard too.
	Retry string `json:"retry,omitempty"`

	// Warnings are troubles that changed no verdict, such as a log that cannot be written.
	Warnings []string `json:"warnings,omitempty"`
}

// Denied reports whether the request must not go ahead.
func (d Decision) Denied() bool { return d.Verdict != Allow }

// Verdict is the outcome of a check.
type Verdict string

// The verdicts. Allow means no objection, never an approval.
const (
	Allow Verdict = "allow"
	Deny  Verdict = "deny"
)

// A Denial is one rule's objection.
type Denial struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Effect  *int   `json:"effect,omitempty"` // an index into Effects; nil for the request as a whole
	PIDs    []int  `json:"pids,omitempty"`   // the targets that the rule protects
}

// The ids of the built-in rules.
const (
	RuleProtectedProcess  = "protected-process"
	RuleSweptHelper       = "swept-helper"
	RuleSweptBystander    = "swept-bystander"
	RuleOwnShell          = "own-shell"
	RuleUnknownTarget     = "unknown-target"
	RulePower             = "power"
	RuleForkBomb          = "fork-bomb"
	RuleTamper            = "tamper"
	RuleUncheckedKill     = "unchecked-kill"
	RuleBrokenGuard       = "broken-guard"
	RuleOverLimit         = "over-limit"
	RuleTryAgain          = "try-again"
	RuleUnreadableRequest = "unreadable-request"
)

// SortTargets puts targets in the order a reader needs them: those whose PIDs are protected first,
// then by how close their role is to the runtime.
func SortTargets(targets []Target, protected []int) {
	roles := []Role{RoleRuntime, RoleCompanion, RoleAncestor, RoleDeclared, RoleHelper, RolePeer, RoleShell, RoleTask, RoleOther}
	isProtected := make(map[int]bool, len(protected))
	for _, pid := range protected {
		isProtected[pid] = true
	}
	rank := func(t Target) int {
		if isProtected[t.PID] {
			return slices.Index(roles, t.Role) - len(roles)
		}
		return slices.Index(roles, t.Role)
	}
	slices.SortStableFunc(targets, func(a, b Target) int { return rank(a) - rank(b) })
}
