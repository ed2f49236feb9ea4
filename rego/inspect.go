package rego

import (
	"context"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/guardctl/guardctl/internal/store/config"
)

// Builtin returns the built-in policy with its tests. Its scope is empty.
func Builtin() config.Policy {
	return config.Policy{Dir: "built-in", Sources: embeddedSources(true, "policy/*.rego", "policy/*/*.rego")}
}

// A Rule describes one rule, from the METADATA of its package.
type Rule struct {
	ID          string
	Title       string
	Description string
	Source      config.Source

	// Denies and Warns say which of deny and warn the file defines.
	Denies, Warns bool
}

// Rules lists a policy's rules.
func Rules(policy config.Policy) ([]Rule, error) {
	modules, err := parseForTools(policy)
	if err != nil {
		return nil, err
	}
	var rules []Rule
	for _, source := range withoutBlanks(policy.Sources) {
		module := modules[source.Path]
		defined := rulesOf(policy.Scope, module)
		if len(defined) == 0 || source.IsTest() {
			continue
		}
		described := Rule{ID: defined[0].id, Source: source}
		for _, r := range defined {
			described.Denies = described.Denies || r.kind == denyRule
			described.Warns = described.Warns || r.kind == warnRule
		}
		if i := slices.IndexFunc(module.Annotations, func(a *ast.Annotations) bool { return a.Scope == "package" }); i >= 0 {
			described.Title, described.Description = module.Annotations[i].Title, module.Annotations[i].Description
		}
		rules = append(rules, described)
	}
	return rules, nil
}

// Check compiles a policy and its tests. With strict it is `opa check --strict`, which also refuses
// unused variables and imports.
func Check(policy config.Policy, strict bool) error {
	modules, err := parseForTools(policy)
	if err != nil {
		return err
	}
	store, err := storeOf(policy)
	if err != nil {
		return err
	}
	compiler := compilerFor(store).WithStrict(strict)
	if compiler.Compile(modules); compiler.Failed() {
		return locate(compiler.Errors, policy.Dir)
	}
	// A blank file may be the rule that the others serve, switched off. An empty bundle withdraws the last one.
	switchedOff := slices.ContainsFunc(policy.Sources, config.Source.IsBlank) || len(policy.Sources) == 0 && strings.HasSuffix(string(policy.Scope), "-bundle")
	if rules, _ := Rules(policy); len(rules) == 0 && !switchedOff {
		return &config.Error{Path: policy.Dir, Message: "no package defines deny or warn, so the policy does nothing"}
	}
	return nil
}

// A TestResult is the outcome of one test_ rule.
type TestResult struct {
	Name string
	Err  error // nil if it passed
}

// Test runs a policy's tests, as `opa test` does.
func Test(ctx context.Context, policy config.Policy) ([]TestResult, error) {
	modules, err := parseForTools(policy)
	if err != nil {
		return nil, err
	}
	store, err := storeOf(policy)
	if err != nil {
		return nil, err
	}
	runner := tester.NewRunner().SetStore(store).SetCompiler(ast.NewCompiler().WithCapabilities(offline())).SetModules(modules)
	outcomes, err := runner.RunTests(ctx, nil)
	if err != nil {
		return nil, locate(err, policy.Dir)
	}
	var results []TestResult
	for outcome := range outcomes {
		result := TestResult{Name: outcome.Package + "." + outcome.Name}
		switch {
		case outcome.Skip:
			continue
		case outcome.Error != nil:
			result.Err = errorAt(outcome.Location, policy.Dir, outcome.Error.Error())
		case outcome.Fail:
			result.Err = errorAt(outcome.Location, policy.Dir, "the test does not hold")
		}
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b TestResult) int { return strings.Compare(a.Name, b.Name) })
	return results, nil
}

func parseForTools(policy config.Policy) (map[string]*ast.Module, error) {
	if policy.Err != nil {
		return nil, policy.Err
	}
	return parse(withLib(policy.Sources), ast.ParserOptions{Capabilities: offline(), ProcessAnnotation: true})
}
