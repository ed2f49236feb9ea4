// Package perl is the front end for Perl: its command line, its kill and its ways to start programs.
package perl

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type (
	value = interp.Value
	call  = interp.Call
)

func language() *interp.Language {
	return &interp.Language{
		Parse:  func(source engine.Source) (tree.Node, error) { return syntax.Parse(model.Perl, source.Text) },
		Global: global,
		Member: func(*interp.Machine, value, string) value { return nil },
		Binary: binary,

		EffectWords: loose.EffectWords, TrueText: "1", EmptyIsFalse: true, LooseText: true,
	}
}

// Evaluate is the engine.Language for Perl.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return loose.Evaluate(c, language(), source)
}

// Lookup returns the model of the Perl interpreter, or nil.
func Lookup(name string) engine.Program {
	if strings.TrimRight(name, "0123456789.") != "perl" {
		return nil
	}
	return func(c engine.Call) engine.Result {
		switches := loose.ParseSwitches(c.Args, "eE", "I")
		return switches.Run(c.Context, engine.Source{Dialect: model.Perl}, func(c engine.Context, source engine.Source) engine.Result {
			source.Text = wrap(source.Text, switches)
			return Evaluate(c, source)
		})
	}
}

// wrap adds the code that switches stand for.
func wrap(code string, switches loose.Switches) string {
	var before, each string
	if switches.Has("l") {
		before, each = `$\ = "\n"; `, "chomp; "
	}
	if switches.Has("F") {
		each += "@F = split /" + switches.Fields + "/; "
	} else if switches.Has("a") {
		each += "@F = split; "
	}
	if switches.Has("0") {
		before += "$/ = undef; "
	}
	switch {
	case switches.Has("p"):
		return before + "while (<>) { " + each + code + "\n; print }"
	case switches.Has("naF"):
		return before + "while (<>) { " + each + code + "\n}"
	}
	return before + code
}

// binary reads an array as its length, and an undefined value as zero.
func binary(m *interp.Machine, op string, a, b value) value {
	scalar := func(v value) value {
		if list, ok := v.(*interp.Object); ok && list.Kind == tree.Array {
			return m.Len(list)
		} else if v == interp.None && op != "===" {
			return 0.0
		}
		return v
	}
	if x, y := scalar(a), scalar(b); x != a || y != b {
		return m.Binary(op, x, y)
	}
	return nil
}

func global(m *interp.Machine, scope *interp.Scope, name string) value {
	switch name {
	case "$$", "$PID", "$PROCESS_ID":
		return interp.Int(m.Self().PID())
	case "$0":
		return m.Source.Name
	case "$^O":
		return m.Context().OS()
	case "%ENV":
		return m.Environ(tree.Dict)
	case "@ARGV":
		return m.Once(name, func() value { return interp.NewList(m.Source.Args...) })
	case "STDOUT":
		return &interp.Native{Set: func(_ string, text value) { m.Print(text) }}
	}
	if name[0] == '@' {
		return m.Once(name, func() value { return interp.Array(nil) })
	}
	return interp.Modelled(intrinsic(scope, name), loose.Intrinsic(scope, name), processFunction(scope, name), dataFunction(name), loose.Posix(name))
}
