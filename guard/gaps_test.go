package guard

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
)

// guardhook allows what Harmless says is, and never asks the rules.
func TestHarmlessFindingsAreExactlyThoseThatTheRulesAllow(t *testing.T) {
	f := newFixture(t, "linux", nil)
	var all []inspect.Findings
	for _, namesKill := range []bool{false, true} {
		for _, cause := range []model.GapCause{"budget", "size", "syntax", "option", "limit", "deadline", "crash", "new"} {
			for _, origin := range []model.Origin{model.Typed, model.OnDisk} {
				all = append(all, inspect.Findings{Gaps: []Gap{{Cause: cause, Origin: origin, NamesKill: namesKill}}})
			}
		}
		for _, kind := range []model.FailureKind{"syntax", "crash", "deadline", "limit", "payload"} {
			all = append(all, inspect.Findings{Failures: []Failure{{Kind: kind, NamesKill: namesKill}}})
		}
	}
	for _, found := range all {
		if d := f.decide(t.Context(), found); d.Denied() == found.Harmless() || len(d.Denials) > 1 || d.ID == "" {
			t.Errorf("%+v %+v: denials %+v, logged as %q", found.Gaps, found.Failures, d.Denials, d.ID)
		}
	}
}

func TestTheReasonForAGapSaysWhereAndWhatToDo(t *testing.T) {
	f := newFixture(t, "linux", nil)
	for cause, want := range map[model.GapCause]string{
		model.GapBudget:   "kill it by number, or split the command",
		model.GapSyntax:   "Fix the syntax",
		model.GapLimit:    "Split it",
		model.GapDeadline: "try again",
	} {
		gap := Gap{Cause: cause, Message: "why", Origin: model.Typed, Route: []Step{{Via: "bash", File: "stop.sh", Line: 3}}, NamesKill: true}
		reason := f.decide(t.Context(), inspect.Findings{Gaps: []Gap{gap}}).Reason
		if !strings.Contains(reason, want) || !strings.Contains(reason, "(stop.sh, line 3): why.") {
			t.Errorf("%s: %s", cause, reason)
		}
	}
}

func TestGapsAreLoggedWithoutSecretsAndKillsFirst(t *testing.T) {
	f := newFixture(t, "linux", nil)
	var gaps []Gap
	for i := range 100 {
		gaps = append(gaps, Gap{Cause: model.GapBudget, Message: fmt.Sprint("API_TOKEN=hunter2 ", i), NamesKill: i == 99})
	}
	f.decide(t.Context(), inspect.Findings{Gaps: gaps})
	text, err := os.ReadFile(f.path("state/log.jsonl"))
	if record := f.records()[0]; err != nil || strings.Contains(string(text), "hunter2") || !record.Gaps[0].NamesKill || !record.Shortened {
		t.Errorf("%v: %s", err, text)
	}
}

func TestAddedPolicyJudgesGaps(t *testing.T) {
	f := newFixture(t, "linux", map[string]string{"user/policy/a.rego": "package a\ndeny if input.gaps[_].cause == \"size\""})
	for cause, want := range map[model.GapCause]string{model.GapSize: "user/a", model.GapBudget: ""} {
		if d := f.decide(t.Context(), inspect.Findings{Gaps: []Gap{{Cause: cause}}}); firstRule(d) != want {
			t.Errorf("%s: %+v", cause, d.Denials)
		}
	}
}

func TestACallerThatStopsWaitingIsToldToTryAgain(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	f := newFixture(t, "linux", map[string]string{"user/policy/a.rego": "package a\ndeny if input.effects[_].signal == \"HUP\""})
	if d := f.Check(ended, Request{Text: strings.Repeat(ordinaryCommand+"\n", 5000)}); firstRule(d) != model.RuleTryAgain {
		t.Errorf("in the analysis: %+v", d.Denials)
	}
	found := f.inspector.Inspect(t.Context(), Request{Text: "kill 4377"})
	if d := f.decide(ended, found); firstRule(d) != model.RuleTryAgain {
		t.Errorf("in added policy: %+v", d.Denials)
	}
}
