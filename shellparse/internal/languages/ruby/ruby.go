// Package ruby is the front end for Ruby: its command line, Process.kill and its ways to start programs.
package ruby

import (
	"slices"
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

// Evaluate is the engine.Language for Ruby.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return loose.Evaluate(c, &interp.Language{
		Parse:  func(source engine.Source) (tree.Node, error) { return syntax.Parse(model.Ruby, source.Text) },
		Global: global, Member: member, Binary: binary,

		EffectWords: loose.EffectWords, TrueText: "true", FalseText: "false", AlwaysTrue: true,
	}, source)
}

// Lookup returns the model of the Ruby interpreter, or nil.
func Lookup(name string) engine.Program {
	if name = strings.TrimRight(name, "0123456789."); name != "ruby" && name != "jruby" {
		return nil
	}
	return func(c engine.Call) engine.Result {
		switches := loose.ParseSwitches(c.Args, "e", "IrCE")
		return switches.Run(c.Context, engine.Source{Dialect: model.Ruby}, func(c engine.Context, source engine.Source) engine.Result {
			if switches.Has("np") {
				source.Text = "STDIN.each_line do |line| $_ = line; $F = line.split; " + source.Text + "\nend"
			}
			if result := Evaluate(c, source); !switches.Has("p") {
				return result
			}
			return engine.Unmodelled()
		})
	}
}

func binary(m *interp.Machine, op string, a, b value) value {
	format, isText := a.(string)
	if _, isList := a.(*interp.Object); isList && op == "-" {
		return interp.Array(m.Items(m.Select(m.Elements(a), b, false)))
	} else if op != "%" || !isText {
		return nil
	}
	args := interp.Args{List: []value{b}}
	if list, ok := b.(*interp.Object); ok {
		args.List = nil
		args.Spread(m.Items(list))
	}
	return m.Sprintf(format, args.InTurn())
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
		return stream(m.Stdin(), interp.Unknown)
	case "Process", "Kernel", "File", "FileUtils", "Dir", "IO", "Open3", "Thread":
		return interp.Module(func(member string) value {
			return interp.Modelled(classMethod(name+"."+member), processMethod(name, member), kernelMethod(scope, name, member))
		})
	}
	return interp.Modelled(loose.Intrinsic(scope, name), kernelMethod(scope, "Kernel", name), processMethod("Process", name))
}

func processMethod(module, name string) loose.Body {
	switch {
	case module != "Process":
		return nil
	case name == "kill":
		return func(c *call) value { c.Require(loose.Kill(c, "Process.kill"), "ESRCH"); return interp.Unknown }
	case name == "pid" || name == "ppid":
		return loose.Posix("get" + name)
	}
	return nil
}

// command reads a call that may have an environment first, and options and a block last.
func command(c *call, name string) interp.Command {
	var words []value
	for _, word := range loose.Flatten(c, c.List) {
		if _, isHash := word.Value.(*interp.Object); !isHash && !interp.Callable(word.Value) {
			words = append(words, word.Value)
		}
	}
	if name == "popen" && len(c.List) > 1 && slices.Contains([]string{"r", "w", "r+"}, c.Str(1)) {
		words = words[:len(words)-1]
	}
	command := loose.Command(name, words)
	command.Detached, command.Dir, command.Input = c.Flag("pgroup"), c.Arg(-1, "chdir"), c.Arg(-1, "stdin_data")
	return command
}

func block(c *call) value {
	if len(c.List) > 0 && interp.Callable(c.List[len(c.List)-1]) {
		return c.List[len(c.List)-1]
	}
	return nil
}

func kernelMethod(scope *interp.Scope, module, name string) loose.Body {
	if module != "Kernel" && module != "Process" {
		return nil
	}
	switch name {
	case "system":
		return func(c *call) value { return interp.Bool(c.Spawn(command(c, name)).Status) }
	case "exec":
		return func(c *call) value { return loose.Exec(c, command(c, name)) }
	case "spawn":
		return func(c *call) value {
			started := command(c, name)
			started.Background = true
			return c.Spawn(started).PID
		}
	case "fork":
		return func(c *call) value {
			if block(c) != nil {
				return interp.Int(c.InChild(func() { c.Call(block(c)) }))
			} else if pid := c.Fork(); pid != 0.0 {
				return pid
			}
			return nil
		}
	case "puts", "p":
		return func(c *call) value { c.Print(c.Concat(c.JoinText(loose.Flatten(c, c.List), "\n"), "\n")); return nil }
	case "gets":
		return func(c *call) value { return readLine(c.Stdin()) }
	case "eval":
		return func(c *call) value { return c.Eval(c.Str(0), scope) }
	case "load":
		return func(c *call) value { c.Include(c.Str(0), scope.Module()); return true }
	case "lambda", "proc":
		return block
	case "abort", "exit!":
		return loose.Posix("exit")
	case "Integer":
		return loose.Posix("int")
	case "format":
		return loose.Posix("sprintf")
	case "%when":
		return func(c *call) value {
			return interp.Bool(c.Some(interp.Words(c.From(1).List...), func(candidate value) engine.Status {
				if _, isPattern := loose.PatternOf(c.Machine, candidate); isPattern {
					return c.Truth(loose.Match(c, scope, c.Arg(0), candidate))
				}
				return c.Equal(candidate, c.Arg(0))
			}))
		}
	}
	return loose.Posix(name)
}
