package rego

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/guardctl/guardctl/internal/store/config"
)

//go:embed policy
var embedded embed.FS

const libPath = "policy/lib.rego"

// embeddedSources returns the files of the built-in policy that match the patterns.
func embeddedSources(withTests bool, patterns ...string) []config.Source {
	var sources []config.Source
	for _, pattern := range patterns {
		paths, _ := fs.Glob(embedded, pattern)
		for _, path := range paths {
			if withTests || !(config.Source{Path: path}).IsTest() {
				sources = append(sources, embeddedSource(path))
			}
		}
	}
	return sources
}

func embeddedSource(path string) config.Source {
	text, _ := embedded.ReadFile(path)
	return config.Source{Path: path, Text: string(text)}
}

// The built-in rules come in groups, so that the usual decision does not compile those about bystanders or failures.
var (
	effectRules    = sync.OnceValues(func() (*program, error) { return compileBuiltin("effects") })
	bystanderRules = sync.OnceValues(func() (*program, error) { return compileBuiltin("bystanders") })
	failureRules   = sync.OnceValues(func() (*program, error) { return compileBuiltin("failures") })
)

// Prepare compiles the rules about effects now, for a caller that has something else to do meanwhile.
func Prepare() { _, _ = effectRules() }

// compileBuiltin runs in every hook that meets an effect, so it offers only the functions that the rules
// use, and skips the checks that the tests have already made.
func compileBuiltin(group string) (*program, error) {
	capabilities := &ast.Capabilities{
		Builtins: []*ast.Builtin{ast.Equality, ast.Assign, ast.Equal, ast.NotEqual, ast.Member, ast.MemberWithKey},
		Features: ast.Features,
	}
	compiler := ast.NewCompiler().WithCapabilities(capabilities).WithSkipStages(
		ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs, ast.StageCheckSafetyRuleHeads,
		ast.StageCheckRecursion, ast.StageCheckTypes, ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins,
		ast.StageCheckVoidCalls, ast.StageRewritePrintCalls, ast.StageRewriteTemplateStrings,
		ast.StageRewriteRegoMetadataCalls, ast.StageBuildComprehensionIndices, ast.StageBuildRequiredCapabilities,
	)
	return compile(compiler, "", withLib(embeddedSources(false, "policy/"+group+"/*.rego")), inmem.New())
}

// offline is every capability but those that reach the network, files or the environment.
var offline = sync.OnceValue(func() *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.AllowNet = []string{}
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(b *ast.Builtin) bool {
		switch b.Name {
		case ast.HTTPSend.Name, ast.NetLookupIPAddr.Name, ast.OPARuntime.Name, ast.JSONMatchSchema.Name, ast.JSONSchemaVerify.Name:
			return true
		}
		return false
	})
	return capabilities
})

func compileAdded(policy config.Policy) (*program, error) {
	if policy.Err != nil {
		return nil, policy.Err
	}
	store, err := storeOf(policy)
	if err != nil {
		return nil, err
	}
	return compile(compilerFor(store), policy.Scope, withLib(policy.Sources), store)
}

// storeOf holds a policy's data.
func storeOf(policy config.Policy) (storage.Store, error) {
	data := map[string]any{}
	if len(policy.Data) > 0 {
		if err := util.UnmarshalJSON(policy.Data, &data); err != nil {
			return nil, &config.Error{Path: policy.Dir, Message: "its data: " + err.Error()}
		}
	}
	return inmem.NewFromObjectWithOpts(data, inmem.OptRoundTripOnWrite(false)), nil
}

// compilerFor returns a compiler for added policy. It refuses a rule that the data would hide.
func compilerFor(store storage.Store) *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(offline()).WithPathConflictsCheck(func(path []string) (bool, error) {
		ctx := context.Background()
		txn, err := store.NewTransaction(ctx)
		if err != nil {
			return false, err
		}
		defer store.Abort(ctx, txn)
		return storage.NonEmpty(ctx, store, txn)(path)
	})
}

// withLib returns what is compiled for a policy: its files that have any Rego in them, and the library.
func withLib(sources []config.Source) []config.Source {
	return append(withoutBlanks(sources), embeddedSource(libPath))
}

func withoutBlanks(sources []config.Source) []config.Source {
	return slices.DeleteFunc(slices.Clone(sources), config.Source.IsBlank)
}

// compile makes a rule of each package's deny and warn. The scope is empty for the built-in policy.
func compile(compiler *ast.Compiler, scope config.Scope, sources []config.Source, store storage.Store) (*program, error) {
	modules, err := parse(sources, ast.ParserOptions{Capabilities: compiler.Capabilities()})
	if err != nil {
		return nil, err
	}
	if compiler.Compile(modules); compiler.Failed() {
		return nil, locate(compiler.Errors, sources[0].Path)
	}
	p := &program{compiler: compiler, store: store}
	for _, source := range sources {
		for _, r := range rulesOf(scope, modules[source.Path]) {
			if !source.IsTest() && !slices.ContainsFunc(p.rules, func(other rule) bool { return other.ref.Equal(r.ref) }) {
				p.rules = append(p.rules, r)
			}
		}
	}
	return p, nil
}

func parse(sources []config.Source, options ast.ParserOptions) (map[string]*ast.Module, error) {
	modules := make(map[string]*ast.Module, len(sources))
	for _, source := range sources {
		options.RegoVersion = ast.RegoV1
		if source.RegoV0 {
			options.RegoVersion = ast.RegoV0
		}
		module, err := ast.ParseModuleWithOpts(source.Path, source.Text, options)
		if err != nil {
			return nil, locate(err, source.Path)
		}
		modules[source.Path] = module
	}
	return modules, nil
}

// rulesOf returns a module's deny and warn. A function named warn is some other rule's helper.
func rulesOf(scope config.Scope, module *ast.Module) []rule {
	var rules []rule
	for _, kind := range []ruleKind{denyRule, warnRule} {
		i := slices.IndexFunc(module.Rules, func(r *ast.Rule) bool {
			return r.Head.Ref()[0].Value.Compare(ast.Var(kind)) == 0 && (kind == denyRule || len(r.Head.Args) == 0)
		})
		if i >= 0 {
			ref := module.Package.Path.Append(ast.StringTerm(string(kind)))
			rules = append(rules, rule{ruleID(scope, module), kind, ref, module.Rules[i].Location})
		}
	}
	return rules
}

// ruleID names a rule after its package. Added rules carry their scope, so none can pass for a built-in one.
func ruleID(scope config.Scope, module *ast.Module) string {
	var parts []string
	for _, part := range module.Package.Path[1:] {
		parts = append(parts, strings.Trim(part.String(), `"`))
	}
	id := strings.TrimPrefix(strings.Join(parts, "."), "guardctl.rules.")
	if scope != "" {
		id = string(scope) + "/" + id
	}
	return id
}

// locate gives the first of OPA's errors a file and a line.
func locate(err error, path string) error {
	if list, ok := errors.AsType[ast.Errors](err); ok && len(list) > 0 {
		err = list[0]
	}
	if e, ok := errors.AsType[*ast.Error](err); ok {
		return errorAt(e.Location, path, e.Message)
	}
	return errorAt(nil, path, err.Error())
}

func errorAt(at *ast.Location, path, message string) error {
	message = strings.Join(strings.Fields(message), " ")
	if at == nil || at.File == "" {
		return &config.Error{Path: path, Line: 1, Message: message}
	}
	return &config.Error{Path: at.File, Line: max(at.Row, 1), Message: message}
}
