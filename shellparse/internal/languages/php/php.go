// Package php is the front end for PHP: its command line, posix_kill and its ways to start programs.
package php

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

// Evaluate is the engine.Language for PHP.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	language := interp.Language{Global: global, Binary: binary, TrueText: "1", Constructor: "__construct", EmptyIsFalse: true, LooseText: true}
	return loose.Evaluate(c, model.PHP, language, source)
}

// Lookup returns the model of the PHP interpreter, or nil.
func Lookup(name string) engine.Program {
	if strings.TrimRight(name, "0123456789.") != "php" {
		return nil
	}
	return func(c engine.Call) engine.Result {
		options := engine.ParseOptions(c.Args, "+ r,run= f,file= d,define= c= S= t= n q l v,version h,help i m w s a ini")
		source := engine.Source{Dialect: model.PHP, Text: options.Value("r"), Name: "-", Args: options.Operands}
		switch {
		case options.Has("l", "v", "h", "i", "m", "w", "s", "S", "ini"):
			return engine.Unmodelled()
		case options.Has("f"):
			return c.EvalFile(model.PHP, options.Value("f"), options.Operands)
		case options.Has("r"):
		case len(options.Operands) > 0:
			return c.EvalFile(model.PHP, options.Operands[0], options.Operands[1:])
		default:
			source.Text = c.Stdin.ReadAll()
		}
		return c.Eval(source)
	}
}

// binary compares truths where == has a boolean or null on its right.
func binary(m *interp.Machine, op string, a, b value) value {
	if _, isBool := b.(bool); op == "==" && (isBool || b == interp.None) {
		return m.Binary("===", interp.Bool(m.Truth(a)), b == true)
	}
	return nil
}

func global(m *interp.Machine, scope *interp.Scope, name string) value {
	switch name {
	case "$argv":
		return m.Once(name, func() value { return interp.NewList(append([]string{m.Source.Name}, m.Source.Args...)...) })
	case "$argc":
		return interp.Int(1 + len(m.Source.Args))
	case "$_ENV", "$_SERVER":
		return superglobal(m)
	case "Dotenv":
		return interp.Module(dotenv)
	case "STDIN":
		return loose.Input(m.Stdin())
	case "PHP_EOL":
		return "\n"
	case "__FILE__":
		return scope.Module().File
	case "__DIR__":
		return m.Context().Abs(scope.Module().File + "/..")
	}
	if number := m.SignalNumber(name); number != nil {
		return number
	}
	name = strings.ToLower(name)
	return cmp.Or(interp.Modelled(processFunction(name), fileFunction(scope, name), dataFunction(scope, name)), shared(scope, name))
}

// superglobal is $_ENV and $_SERVER, a copy of the environment that getenv does not see.
func superglobal(m *interp.Machine) *interp.Object {
	return m.Once("$_ENV", func() value {
		arguments := interp.Item{Key: "argv", Value: global(m, nil, "$argv")}
		return interp.NewObject(tree.Dict, append(m.Items(m.Environ(tree.Dict)), arguments))
	}).(*interp.Object)
}

// dotenv is phpdotenv's class. Only an "unsafe" loader sets what getenv and child processes see.
func dotenv(factory string) value {
	return interp.Function(func(c *call) value {
		file := interp.JoinPath(c.Str(0), cmp.Or(c.Str(1), ".env"))
		overrides := strings.Contains(factory, "Mutable")
		return interp.Module(func(string) value {
			return interp.Function(func(c *call) value {
				entries := c.DotenvFile(file)
				for _, entry := range entries {
					if overrides || c.Field(superglobal(c.Machine), c.Text(entry.Key)) == nil {
						c.Put(superglobal(c.Machine), entry.Key, entry.Value)
					}
				}
				if strings.Contains(factory, "Unsafe") {
					c.LoadDotenv(file, overrides, tree.Dict)
				}
				return interp.NewObject(tree.Dict, entries)
			})
		})
	})
}

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "posix_kill"
