package rego

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

func kill(signal string, roles ...model.Role) Input {
	effect := model.Effect{Action: model.ActionSignal, Signal: signal, Origin: model.Typed, Resolved: true}
	for i, role := range roles {
		target := model.Target{PID: 100 + i, Name: "node", Argv: []string{"node", "server.js"}, Role: role, Swept: true}
		effect.Targets = append(effect.Targets, target)
	}
	return Input{Effects: []model.Effect{effect}}
}

func ruleIDs(r Result) []string {
	var ids []string
	for _, d := range r.Denials {
		ids = append(ids, d.Rule)
	}
	return ids
}

func checkAndTest(t *testing.T, policy config.Policy) {
	t.Helper()
	if err := Check(policy, true); err != nil {
		t.Fatal(err)
	}
	results, err := Test(t.Context(), policy)
	if err != nil || len(results) == 0 {
		t.Fatalf("ran %d tests: %v", len(results), err)
	}
	for _, r := range results {
		if r.Err != nil {
			t.Errorf("%s: %v", r.Name, r.Err)
		}
	}
}

func TestBuiltinPolicyPassesStrictCheckAndItsTests(t *testing.T) { checkAndTest(t, Builtin()) }

// The Rego tests run on a fully checked compilation. This fires each rule on the trimmed one that hooks use.
func TestEveryRuleFiresAloneAndIsDescribedAndTested(t *testing.T) {
	action := func(a model.Action) Input { return Input{Effects: []model.Effect{{Action: a, Origin: model.Typed}}} }
	failure := func(in Input, kind model.FailureKind) Input {
		in.Failures = []model.Failure{{Kind: kind, Message: "why", NamesKill: true}}
		return in
	}
	ownShell := kill("TERM", model.RoleShell)
	ownShell.Effects[0].WorkFollows = true
	bystander := kill("TERM", model.RoleOther)
	bystander.Effects[0].Targets[0].Owner = model.OwnerPeer
	bystander.Effects[0].Targets[0].Sweep = 1
	inputs := map[string]Input{
		model.RuleSweptBystander:    bystander,
		model.RuleProtectedProcess:  kill(model.UnknownSignal, model.RoleTask, model.RoleRuntime),
		model.RuleSweptHelper:       kill("KILL", model.RoleHelper),
		model.RuleOwnShell:          ownShell,
		model.RuleUnknownTarget:     action(model.ActionTrace),
		model.RulePower:             action(model.ActionPower),
		model.RuleForkBomb:          action(model.ActionForkBomb),
		model.RuleTamper:            action(model.ActionTamper),
		model.RuleUncheckedKill:     failure(Input{}, model.FailSyntax),
		model.RuleBrokenGuard:       failure(kill("TERM"), model.FailProcesses),
		model.RuleOverLimit:         failure(Input{}, model.FailLimit),
		model.RuleTryAgain:          {Gaps: []model.Gap{{Cause: model.GapDeadline, Message: "why"}}},
		model.RuleUnreadableRequest: failure(Input{}, model.FailPayload),
	}
	rules, err := Rules(Builtin())
	if err != nil || len(rules) != len(inputs) {
		t.Fatalf("%d rules, want %d: %v", len(rules), len(inputs), err)
	}
	for _, r := range rules {
		result := New(nil).Judge(t.Context(), inputs[r.ID])
		if !slices.Equal(ruleIDs(result), []string{r.ID}) || strings.Contains(result.Denials[0].Message, "failed") {
			t.Errorf("%s: got %+v", r.ID, result.Denials)
		}
		if r.Title == "" || r.Description == "" {
			t.Errorf("%s has no METADATA", r.ID)
		}
		if embeddedSource(strings.TrimSuffix(r.Source.Path, ".rego")+"_test.rego").Text == "" {
			t.Errorf("%s has no tests", r.ID)
		}
	}
}

func TestDenialNamesItsEffectAndProcesses(t *testing.T) {
	in := kill("0", model.RoleRuntime)
	in.Effects = append(in.Effects, kill("TERM", model.RoleAncestor, model.RoleTask, model.RoleRuntime).Effects...)
	got := New(nil).Judge(t.Context(), in).Denials
	if len(got) != 1 || *got[0].Effect != 1 || !slices.Equal(got[0].PIDs, []int{100, 102}) {
		t.Errorf("got %+v", got)
	}
}

// fill sets every field, so that one added to the model and forgotten in the input is noticed.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("text")
	case reflect.Int:
		v.SetInt(4120)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Struct:
		if _, ok := v.Interface().(time.Time); ok {
			v.Set(reflect.ValueOf(time.Date(2026, 12, 1, 9, 0, 0, 5e6, time.UTC)))
			return
		}
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func TestInputIsTheJSONFormWithoutEnvironmentOrPorts(t *testing.T) {
	var in Input
	fill(reflect.ValueOf(&in).Elem())
	in.Effects[0].Targets[0].Ports = nil
	encoded, _ := json.Marshal(map[string]any{"version": 1, "request": in.Request, "effects": in.Effects, "gaps": in.Gaps, "failures": in.Failures,
		"settings": map[string]bool{"spare_bystanders": false}})
	in.Request.Env = map[string]string{"TOKEN": "secret"}
	if got, want := inputTerm(in), ast.MustParseTerm(string(encoded)); !got.Equal(want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func BenchmarkCompileBuiltin(b *testing.B) {
	for b.Loop() {
		if _, err := compileBuiltin("effects"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkJudge(b *testing.B) {
	for _, targets := range []int{2, 200, 2000} {
		in := kill("TERM", append(slices.Repeat([]model.Role{model.RoleOther}, targets-1), model.RoleRuntime)...)
		b.Run(fmt.Sprint(targets), func(b *testing.B) {
			for b.Loop() {
				New(nil).Judge(b.Context(), in)
			}
		})
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	rules, _ := Rules(Builtin())
	for _, r := range rules {
		if !strings.Contains(string(page), "\n| `"+r.ID+"` |") {
			t.Errorf("docs/policy.md has no row for %s", r.ID)
		}
	}

	// The page's own example works as it says.
	_, example, _ := strings.Cut(string(page), "```rego")
	example, _, _ = strings.Cut(example, "```")
	in := kill("HUP", model.RoleOther)
	in.Effects[0].Targets[0].Name = "nginx"
	if got := ruleIDs(New([]config.Policy{policy(config.User, example)}).Judge(t.Context(), in)); !slices.Equal(got, []string{"user/no_hup"}) {
		t.Errorf("the example was denied by %v", got)
	}
}
