// Package ruby is the front end for Ruby: its command line, Process.kill and its ways to start programs.
package ruby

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

// Evaluate is the engine.Language for Ruby.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	language := interp.Language{Global: global, Member: member, Binary: binary, TrueText: "true", FalseText: "false", Constructor: "initialize", AlwaysTrue: true}
	return loose.Evaluate(c, model.Ruby, language, source)
}

// Lookup returns the model of the Ruby interpreter, or nil.
func Lookup(name string) engine.Program {
	if name = strings.TrimRight(name, "0123456789."); name != "ruby" && name != "jruby" {
		return nil
	}
	return func(c engine.Call) engine.Result {
		switches := engine.ParseOptions(c.Args, loose.Switches+"e= r= C= E=")
		return loose.Run(c.Context, switches, model.Ruby, func(c engine.Context, source engine.Source) engine.Result {
			if switches.Has("n", "p") {
				source.Text = "STDIN.each_line do |line| $_ = line; $F = line.split; " + source.Text + "\nend"
			}
			for _, library := range switches.Values("r") {
				source.Text = "require '" + library + "'; " + source.Text
			}
			if result := Evaluate(c, source); !switches.Has("p") {
				return result
			}
			return engine.Unmodelled()
		})
	}
}

func binary(m *interp.Machine, op string, a, b value) value {
	if format, isText := a.(string); isText && op == "%" {
		return loose.Formatted(m, format, b, tree.Array)
	}
	if _, isList := a.(*interp.Object); isList && op == "-" {
		return interp.Array(m.Items(m.Select(m.Elements(a), b, false)))
	}
	return nil
}

func global(m *interp.Machine, scope *interp.Scope, name string) value {
	switch name {
	case "$$", "$PID":
		return interp.Int(m.Self().PID())
	case "$0", "$PROGRAM_NAME":
		return m.Source.Name
	case "__FILE__":
		if scope.Module().File == m.Source.Path {
			return m.Source.Name
		}
		return scope.Module().File
	case "ARGV", "$*":
		return m.Once("ARGV", func() value { return interp.NewList(m.Source.Args...) })
	case "ENV":
		return m.Environ(tree.Dict)
	case "STDIN", "$stdin", "ARGF":
		return loose.Input(m.Stdin())
	case "STDOUT", "$stdout":
		return loose.Output(m.Print)
	case "$?":
		return status(m)
	case "Hash":
		return &interp.Native{Index: func(pairs value) value { return hashOf(m, pairs) }}
	case "Process", "Kernel":
		return interp.Module(func(member string) value { return global(m, scope, member) })
	case "File", "FileUtils", "Dir", "IO", "Open3", "JSON", "Timeout", "Dotenv":
		return interp.Module(func(member string) value {
			return cmp.Or(interp.Modelled(classMethod(name, member)), loose.Function(member))
		})
	}
	builtIn := interp.Modelled(intrinsic(scope, name), kernelMethod(scope, name))
	return cmp.Or(loose.Group(m, name), builtIn, loose.Function(name), m.Variable(scope, "%mixin "+name))
}

// hashOf is Hash[pairs]. Keys and values in turn are not modelled.
func hashOf(m *interp.Machine, pairs value) value {
	for _, pair := range m.Elements(pairs) {
		if _, isList := pair.Value.(*interp.Object); !isList {
			return interp.Blur(pair.Value)
		}
	}
	return interp.NewObject(tree.Dict, m.Entries(pairs))
}

func intrinsic(scope *interp.Scope, name string) loose.Body {
	return interp.Library{
		{"%method", func(c *call) value {
			return cmp.Or(definedMethod(c, scope, c.Arg(0), c.Str(1)), c.Attr(c.Arg(0), c.Str(1)))
		}},
		{"%ownMethod", func(c *call) value { return ownMethod(c, scope, c.Str(0)) }},
		{"%spread", func(c *call) value {
			if c.Len(c.Arg(0)) == 1.0 {
				return c.Index(c.Arg(0), 0.0)
			}
			return c.Arg(0)
		}},
		{"%append", func(c *call) value {
			if _, isText := c.Arg(0).(string); isText {
				return c.Concat(c.Arg(0), c.Arg(1))
			}
			return loose.Method("push")(c)
		}},
		{"%when", func(c *call) value {
			return interp.Bool(c.Some(interp.Words(c.From(1).List...), func(candidate value) engine.Status {
				if loose.IsPattern(candidate) {
					return c.Truth(loose.Match(c, c.Arg(0), candidate))
				}
				return c.Equal(candidate, c.Arg(0))
			}))
		}},
	}.Find(name)
}

// ownMethod finds what a call without a receiver means.
func ownMethod(c *call, scope *interp.Scope, name string) value {
	self := cmp.Or[value](c.Variable(scope, "this"), interp.Unknown)
	if name == "new" {
		return self
	}
	return cmp.Or[value](definedMethod(c, scope, self, name), c.Variable(scope.Module(), name), global(c.Machine, scope, name), interp.Unknown)
}

// definedMethod finds a method that the program gives an object or a class, or else any module. It is nil if there is none.
func definedMethod(c *call, scope *interp.Scope, receiver value, name string) value {
	object, _ := receiver.(*interp.Object)
	_, isClass := receiver.(*interp.Class)
	if !isClass && !interp.IsUnknown(receiver) && (object == nil || object.Kind != tree.Record) {
		return nil
	}
	if isClass && name == "new" { // an instance method of that name is not the constructor
		return cmp.Or(c.FindAttr(receiver, "self.new"), receiver)
	}
	for _, candidate := range []string{"self." + name, name} {
		if f, ok := c.FindAttr(receiver, candidate).(*interp.Func); ok && (isClass || candidate == name) {
			return f
		}
	}
	if object != nil && attribute(c.Machine, object, name) != nil {
		return attribute(c.Machine, object, name)
	}
	return interp.Bind(c.Variable(scope, "%mixin "+name), receiver)
}

// KillWords name the calls that end processes: in lower case, between commas.
const KillWords = "kill"
