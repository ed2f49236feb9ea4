// Package perl is the front end for Perl: its command line, its kill and its ways to start programs.
package perl

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type (
	value = interp.Value
	call  = interp.Call
)

// Evaluate is the engine.Language for Perl.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return loose.Evaluate(c, model.Perl, interp.Language{Global: global, Binary: binary, TrueText: "1", EmptyIsFalse: true, LooseText: true}, source)
}

// Lookup returns the model of the Perl interpreter, or nil.
func Lookup(name string) engine.Program {
	if strings.TrimRight(name, "0123456789.") != "perl" {
		return nil
	}
	return func(c engine.Call) engine.Result {
		switches := engine.ParseOptions(c.Args, loose.Switches+"e,E=")
		return loose.Run(c.Context, switches, model.Perl, func(c engine.Context, source engine.Source) engine.Result {
			source.Text = wrap(source.Text, switches)
			return Evaluate(c, source)
		})
	}
}

// wrap adds the code that switches stand for.
func wrap(code string, switches engine.Options) string {
	var before, each string
	if switches.Has("l") {
		before, each = `$\ = "\n"; `, "chomp; "
	}
	if switches.Has("F") {
		each += "@F = split /" + strings.Trim(switches.Value("F"), "/") + "/; "
	} else if switches.Has("a") {
		each += "@F = split; "
	}
	if switches.Has("0") {
		before += "$/ = undef; "
	}
	switch {
	case switches.Has("p"):
		return before + "while (<>) { " + each + code + "\n; print }"
	case switches.Has("n", "a", "F"):
		return before + "while (<>) { " + each + code + "\n}"
	}
	return before + code
}

// scalar reads an array as its length.
func scalar(m *interp.Machine, v value) value {
	if list, ok := v.(*interp.Object); ok && list.Kind == tree.Array {
		return m.Len(list)
	}
	return v
}

func binary(m *interp.Machine, op string, a, b value) value {
	number := func(v value) value {
		if v == interp.None && op != "===" {
			return 0.0
		}
		return scalar(m, v)
	}
	if op == "x" {
		return m.Repeat(a, b)
	}
	if x, y := number(a), number(b); x != a || y != b {
		return m.Binary(op, x, y)
	}
	return nil
}

func global(m *interp.Machine, _ *interp.Scope, name string) value {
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
	case "$?":
		return m.Binary("*", loose.Status(m), 256.0)
	case "$FindBin::Bin", "$Bin":
		return m.Context().Abs(m.Source.Path + "/..")
	case "STDIN":
		return loose.Input(m.Stdin())
	case "STDOUT":
		return loose.Output(m.Print)
	}
	if name[0] == '@' {
		return m.Once(name, func() value { return interp.Array(nil) })
	}
	builtIn := m.Once(name, func() value { return cmp.Or(interp.Modelled(intrinsic(name), function(name)), loose.Function(name)) })
	return cmp.Or(loose.Group(m, name), builtIn)
}

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill"
