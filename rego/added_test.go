package rego

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

func policy(scope config.Scope, texts ...string) config.Policy {
	p := config.Policy{Scope: scope, Dir: string(scope)}
	for i, text := range texts {
		p.Sources = append(p.Sources, config.Source{Path: fmt.Sprintf("%s/%d.rego", scope, i), Text: text})
	}
	return p
}

const endless = `package slow
n := numbers.range(1, 1000)
deny contains "never" if { some a in n; some b in n; some c in n; a + b + c < 0 }`

func TestAddedPolicyCannotLiftADenial(t *testing.T) {
	machine := policy(config.Machine, "package site\nimport data.guardctl.lib\ndeny contains \"no\" if lib.harmful[_]")
	for name, text := range map[string]string{
		"redefines a rule":        "package guardctl.rules[\"protected-process\"]\ndeny := set()",
		"redefines all rules":     "package guardctl\nrules := {}",
		"widens the library":      "package guardctl.lib\nharmless(_) if true",
		"redefines the machine's": "package site\ndeny := set()",
		"says allow":              "package guardctl\nallow := true\ndeny := false",
		"does not parse":          "package (",
		"conflicts":               "package p\nx := 1 if input.version\nx := 2 if input.version\ndeny contains x",
		"never ends":              endless,
		"eats memory":             "package p\ndeny := count(numbers.range(1, 10000000000)) < 0",
		"nests without end":       "package p\ndeny := " + strings.Repeat("[", 200_000),
	} {
		t.Run(name, func(t *testing.T) {
			ids := ruleIDs(New([]config.Policy{policy(config.User, text), machine}).Judge(t.Context(), kill("TERM", model.RoleRuntime)))
			if !slices.Contains(ids, model.RuleProtectedProcess) || !slices.Contains(ids, "machine/site") {
				t.Errorf("denied by %v", ids)
			}
		})
	}
}

func TestBrokenPolicyIsLocatedAndDeniesOnlyHarm(t *testing.T) {
	// Without a deadline a backstop applies, which the race detector would reach before the limit on steps.
	unhurried, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	for _, c := range []struct{ text, want string }{
		{"package p\n\ndeny contains 1 if {\n\t1 +\n}", "user/0.rego:5: "},
		{"package p\r\n\r\ndeny contains x if true\r\n", "user/0.rego:3: var x is unsafe"},
		{"package p\ndeny contains http.send({\"url\": \"\", \"method\": \"get\"})", "user/0.rego:2: undefined function http.send"},
		{"package p\ndeny contains net.lookup_ip_addr(\"\")", "user/0.rego:2: undefined function net.lookup_ip_addr"},
		{"package p\ndeny contains opa.runtime()", "user/0.rego:2: undefined function opa.runtime"},
		{"package p\ndeny contains json.verify_schema({})", "user/0.rego:2: undefined function json.verify_schema"},
		{"package p\nx := 1 if input.version\nx := 2 if input.version\ndeny contains x", "user/0.rego:3: rule data.p.x produced conflicting values"},
		{endless, "user/0.rego:3: the policy ran past its "},
	} {
		e := New([]config.Policy{policy(config.User, c.text)})
		got := e.Judge(unhurried, kill("TERM", model.RoleTask))
		if !slices.Equal(ruleIDs(got), []string{model.RuleBrokenGuard}) || !strings.HasPrefix(got.Denials[0].Message, c.want) {
			t.Errorf("%q: got %+v, want %q", c.text, got.Denials, c.want)
		}
		if c.text == endless {
			continue
		}
		if probe := e.Judge(t.Context(), kill("0", model.RoleRuntime)); len(probe.Denials) > 0 || len(probe.Failures) != 1 {
			t.Errorf("%q: a probe got %+v", c.text, probe)
		}
		if quiet := e.Judge(t.Context(), Input{}); len(quiet.Denials)+len(quiet.Failures) > 0 {
			t.Errorf("%q: no effect got %+v", c.text, quiet)
		}
	}
}

func TestEveryShapeOfDeny(t *testing.T) {
	for rule, want := range map[string]string{
		`deny contains "no"`:                                        "no <nil> []",
		`deny contains {"msg": "no"}`:                               "no <nil> []",
		`deny contains {"message": "no", "effect": 0, "pids": [1]}`: "no 0 [1]",
		`deny contains {"message": 5, "effect": 9, "pids": "x"}`:    "the policy forbids it <nil> []",
		`deny["no"] if true`:                                        "no <nil> []",
		`deny := {"message": "no"}`:                                 "no <nil> []",
		`deny := ["no"]`:                                            "no <nil> []",
		`deny := "no"`:                                              "no <nil> []",
		`deny if true`:                                              "the policy forbids it <nil> []",
		`default deny := false`:                                     "",
		`deny contains "no" if false`:                               "",
	} {
		got := ""
		for _, d := range New([]config.Policy{policy(config.User, "package a.b\n"+rule)}).Judge(t.Context(), kill("TERM")).Denials {
			var effect any
			if d.Effect != nil {
				effect = *d.Effect
			}
			if got += fmt.Sprintf("%s %v %v", d.Message, effect, d.PIDs); d.Rule != "user/a.b" {
				t.Errorf("%s: rule %q: %s", rule, d.Rule, d.Message)
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestCheckNoticesAPolicyThatDoesNothing(t *testing.T) {
	if err := Check(policy(config.User, "package p\ndenny contains 1"), false); err == nil || !strings.Contains(err.Error(), "no package defines deny") {
		t.Errorf("got %v", err)
	}
}

func TestExamples(t *testing.T) {
	checkAndTest(t, config.ReadPolicy(config.User, "../docs/examples", true))

	e := New([]config.Policy{config.ReadPolicy(config.User, "../docs/examples", false)})
	database := kill("KILL", model.RoleTask)
	database.Effects[0].Targets[0].Name = "postgres"
	for want, in := range map[string]Input{
		"":                        kill("KILL", model.RoleTask),
		"user/own_tasks_only":     kill("TERM", model.RoleTask, model.RoleOther),
		"user/graceful_databases": database,
	} {
		if got := strings.Join(ruleIDs(e.Judge(t.Context(), in)), " "); got != want {
			t.Errorf("denied by %q, want %q", got, want)
		}
	}
}

func TestBlankFilesAreNoFault(t *testing.T) {
	for text, blank := range map[string]bool{
		"":                                      true,
		" \t\n\n":                               true,
		"\ufeff":                                true,
		"\ufeff# package a\r\n\r\n  # deny\r\n": true,
		"# no line end":                         true,
		"# package a\ndeny := true\n":           false,
	} {
		dir := t.TempDir()
		testenv.Must(t, os.WriteFile(filepath.Join(dir, "a.rego"), []byte(text), 0o600))
		policy := config.ReadPolicy(config.User, dir, true)
		result := New([]config.Policy{policy}).Judge(t.Context(), kill("TERM", model.RoleTask))
		if err := Check(policy, true); (err == nil) != blank || (len(result.Denials) == 0) != blank {
			t.Errorf("%q: %v, %+v", text, err, result)
		}
	}
}
