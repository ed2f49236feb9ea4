package rego

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/guardctl/guardctl/internal/model"
)

// A program is a compiled policy.
type program struct {
	compiler *ast.Compiler
	store    storage.Store // never written
	rules    []rule
}

// A ruleKind is the name under which a package gives its objections.
type ruleKind string

const (
	denyRule ruleKind = "deny"
	warnRule ruleKind = "warn"
)

// A rule is a package's deny, or its warn.
type rule struct {
	id   string
	kind ruleKind
	ref  ast.Ref
	at   *ast.Location
}

// evaluate returns the objections of every rule of a kind that works, in the order of the effects, and the first error.
func (p *program) evaluate(ctx context.Context, kind ruleKind, input *ast.Term, effects int, stop topdown.Cancel) ([]model.Denial, error) {
	txn, err := p.store.NewTransaction(ctx)
	if err != nil {
		return nil, err
	}
	defer p.store.Abort(ctx, txn)

	var denials []model.Denial
	var firstErr error
	shared := topdown.NewVirtualCache()
	result := ast.VarTerm("result")
	for _, r := range p.rules {
		if r.kind != kind {
			continue
		}
		query := topdown.NewQuery(ast.NewBody(ast.Equality.Expr(ast.NewTerm(r.ref), result))).
			WithCompiler(p.compiler).WithStore(p.store).WithTransaction(txn).WithInput(input).
			WithVirtualCache(shared).WithCancel(stop)
		err := query.Iter(ctx, func(found topdown.QueryResult) error {
			denials = append(denials, r.denials(found["result"], effects)...)
			return nil
		})
		if err != nil && firstErr == nil {
			firstErr = r.locate(ctx, err)
		}
	}
	slices.SortStableFunc(denials, func(a, b model.Denial) int { return cmp.Compare(position(a), position(b)) })
	return denials, firstErr
}

// position sorts denials of the whole request after those of its effects.
func position(d model.Denial) uint {
	if d.Effect == nil {
		return ^uint(0)
	}
	return uint(*d.Effect)
}

func (r rule) locate(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return errorAt(r.at, "", cause.Error())
	}
	if e, ok := errors.AsType[*topdown.Error](err); ok {
		return errorAt(cmp.Or(e.Location, r.at), r.at.File, e.Message)
	}
	return errorAt(r.at, "", err.Error())
}

// denials reads the value of deny or warn. Whatever shape its author chose, only false and emptiness allow.
func (r rule) denials(deny *ast.Term, effects int) []model.Denial {
	var denials []model.Denial
	add := func(entry *ast.Term) { denials = append(denials, r.denial(entry, effects)) }
	switch value := deny.Value.(type) {
	case ast.Set:
		value.Foreach(add)
	case *ast.Array:
		value.Foreach(add)
	case ast.Object:
		if value.Get(ast.InternedTerm("message")) != nil {
			add(deny)
		} else {
			value.Foreach(func(key, _ *ast.Term) { add(key) })
		}
	case ast.Boolean:
		if value {
			add(deny)
		}
	default:
		add(deny)
	}
	return denials
}

func (r rule) denial(entry *ast.Term, effects int) model.Denial {
	d := model.Denial{Rule: r.id, Message: "the policy forbids it"}
	if r.kind == warnRule {
		d.Message = "the policy warns of it"
	}
	object, ok := entry.Value.(ast.Object)
	if !ok {
		object = ast.NewObject(ast.Item(ast.InternedTerm("message"), entry))
	}
	field := func(name string) ast.Value {
		if term := object.Get(ast.InternedTerm(name)); term != nil {
			return term.Value
		}
		return nil
	}
	if message, ok := cmp.Or(field("message"), field("msg")).(ast.String); ok && message != "" {
		d.Message = string(message)
	}
	if i, ok := integer(field("effect")); ok && i >= 0 && i < effects {
		d.Effect = &i
	}
	if pids, ok := field("pids").(interface{ Foreach(func(*ast.Term)) }); ok {
		pids.Foreach(func(term *ast.Term) {
			if pid, ok := integer(term.Value); ok {
				d.PIDs = append(d.PIDs, pid)
			}
		})
	}
	return d
}

func integer(value ast.Value) (int, bool) {
	if number, ok := value.(ast.Number); ok {
		return number.Int()
	}
	return 0, false
}
