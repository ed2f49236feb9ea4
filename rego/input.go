package rego

import (
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/guardctl/guardctl/internal/model"
)

// inputTerm builds what the input's JSON form would parse to, without the environment.
// Going through JSON would cost more than the evaluation.
func inputTerm(in Input) *ast.Term {
	return fields{}.
		set("version", ast.InternedTerm(model.Version)).
		set("request", requestTerm(in.Request)).
		set("effects", list(in.Effects, effectTerm)).
		set("gaps", list(in.Gaps, gapTerm)).
		set("failures", list(in.Failures, failureTerm)).
		set("settings", fields{}.set("spare_bystanders", ast.InternedTerm(!in.IgnoreBystanders)).term()).
		term()
}

func requestTerm(r model.Request) *ast.Term {
	return fields{}.
		set("version", ast.InternedTerm(r.Version)).
		set("kind", text(r.Kind)).
		set("text", text(r.Text)).
		text("dialect", string(r.Dialect)).
		text("cwd", r.Dir).
		number("runtime_pid", r.RuntimePID).
		number("shell_pid", r.ShellPID).
		flag("own_process_group", r.OwnGroup).
		text("path", r.Path).
		flag("delete", r.Delete).
		number("pid", r.PID).
		text("signal", r.Signal).
		text("runtime", r.Runtime).
		text("tool", r.Tool).
		text("session", r.Session).
		flag("ends_session", r.EndsSession).
		term()
}

func effectTerm(e model.Effect) *ast.Term {
	return make(fields, 0, 9).
		set("action", text(e.Action)).
		text("signal", e.Signal).
		set("words", text(e.Words)).
		set("origin", text(e.Origin)).
		set("selector", fields{}.set("kind", text(e.Selector.Kind)).set("value", text(e.Selector.Value)).term()).
		set("route", list(e.Route, stepTerm)).
		set("resolved", ast.InternedTerm(e.Resolved)).
		set("targets", list(e.Targets, targetTerm)).
		set("work_follows", ast.InternedTerm(e.WorkFollows)).
		term()
}

func stepTerm(s model.Step) *ast.Term {
	return fields{}.set("via", text(s.Via)).text("file", s.File).number("line", s.Line).term()
}

func targetTerm(t model.Target) *ast.Term {
	f := make(fields, 0, 12).
		set("pid", ast.InternedTerm(t.PID)).
		set("name", text(t.Name)).
		set("argv", list(t.Argv, text)).
		text("user", t.User).
		set("role", text(t.Role)).
		text("owner", string(t.Owner)).
		flag("in_project", t.InProject).
		text("why", t.Why).
		set("swept", ast.InternedTerm(t.Swept)).
		number("sweep", t.Sweep).
		flag("client", t.Client).
		flag("listener", t.Listener).
		flag("interpreter", t.Interpreter).
		flag("planned", t.Planned)
	if !t.Started.IsZero() {
		f = f.text("started", t.Started.Format(time.RFC3339Nano))
	}
	return f.term()
}

func gapTerm(g model.Gap) *ast.Term {
	return fields{}.
		set("cause", text(g.Cause)).
		set("message", text(g.Message)).
		set("origin", text(g.Origin)).
		set("route", list(g.Route, stepTerm)).
		set("names_kill", ast.InternedTerm(g.NamesKill)).
		term()
}

func failureTerm(f model.Failure) *ast.Term {
	return fields{}.set("kind", text(f.Kind)).set("message", text(f.Message)).flag("names_kill", f.NamesKill).term()
}

func text[S ~string](s S) *ast.Term { return ast.StringTerm(string(s)) }

func list[T any](items []T, term func(T) *ast.Term) *ast.Term {
	terms := make([]*ast.Term, len(items))
	for i, item := range items {
		terms[i] = term(item)
	}
	return ast.ArrayTerm(terms...)
}

// fields are those of an object. All methods but set leave out a zero value, as omitempty does.
type fields [][2]*ast.Term

func (f fields) set(key string, value *ast.Term) fields {
	return append(f, ast.Item(ast.InternedTerm(key), value))
}

func (f fields) text(key, value string) fields {
	if value == "" {
		return f
	}
	return f.set(key, text(value))
}

func (f fields) number(key string, value int) fields {
	if value == 0 {
		return f
	}
	return f.set(key, ast.InternedTerm(value))
}

func (f fields) flag(key string, value bool) fields {
	if !value {
		return f
	}
	return f.set(key, ast.InternedTerm(true))
}

func (f fields) term() *ast.Term { return ast.ObjectTerm(f...) }
