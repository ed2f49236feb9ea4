// Package php is the front end for PHP: its command line, posix_kill and its ways to start programs.
package php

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

// Evaluate is the engine.Language for PHP. Inline code needs no opening tag.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return loose.Evaluate(c, &interp.Language{
		Parse: func(source engine.Source) (tree.Node, error) {
			if source.Path != "" || strings.HasPrefix(strings.TrimSpace(source.Text), "<?php") {
				source.Text = "?>" + source.Text
			}
			return syntax.Parse(model.PHP, source.Text)
		},
		Global: global,
		Member: func(*interp.Machine, value, string) value { return nil },
		Binary: func(*interp.Machine, string, value, value) value { return nil },

		EffectWords: loose.EffectWords, TrueText: "1", EmptyIsFalse: true, LooseText: true,
	}, source)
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

func global(m *interp.Machine, scope *interp.Scope, name string) value {
	switch name {
	case "$argv":
		return interp.NewList(append([]string{m.Source.Name}, m.Source.Args...)...)
	case "$argc":
		return interp.Int(1 + len(m.Source.Args))
	case "$_ENV":
		return m.Environ(tree.Dict)
	case "PHP_EOL":
		return "\n"
	case "__DIR__":
		return m.Context().Abs(scope.Module().File + "/..")
	}
	if number := m.SignalNumber(name); number != nil {
		return number
	}
	name = strings.ToLower(name)
	return interp.Modelled(loose.Intrinsic(scope, name), processFunction(scope, name), textFunction(name), arrayFunction(scope, name))
}

func processFunction(scope *interp.Scope, name string) loose.Body {
	switch name {
	case "posix_kill":
		return func(c *call) value { return interp.Bool(c.Kill(name, loose.Integer(c.Str(0)), c.Arg(1))) }
	case "posix_getpid", "posix_getppid", "posix_getpgid", "posix_getpgrp", "posix_setsid", "pcntl_fork":
		return loose.Posix(name[len("posix_"):])
	case "getmypid":
		return loose.Posix("getpid")
	case "system", "passthru":
		return func(c *call) value { c.Spawn(interp.Command{Via: name, Line: c.Str(0)}); return interp.Unknown }
	case "shell_exec", "popen":
		return func(c *call) value { return loose.Output(c, interp.Command{Via: name, Line: c.Str(0)}) }
	case "exec":
		return func(c *call) value {
			lines := c.NewReader(loose.Output(c, interp.Command{Via: name, Line: c.Str(0)})).Lines(false)
			return c.Index(interp.Array(lines), -1.0)
		}
	case "pcntl_exec":
		return func(c *call) value {
			return loose.Exec(c, interp.Command{Via: name, Argv: loose.Flatten(c, c.List[:min(2, len(c.List))])})
		}
	case "proc_open":
		return func(c *call) value {
			command := interp.Command{Via: name, Line: c.Arg(0), Background: true}
			if list, ok := c.Arg(0).(*interp.Object); ok {
				command.Line, command.Argv = nil, c.Elements(list)
			}
			return interp.NewObject(tree.Dict, []interp.Item{{Key: "pid", Value: c.Spawn(command).PID}})
		}
	case "proc_get_status":
		return func(c *call) value { return c.Arg(0) }
	case "getenv":
		return func(c *call) value { return c.Index(c.Environ(tree.Dict), c.Str(0)) }
	case "eval":
		return func(c *call) value { return c.Eval(c.Str(0), scope) }
	case "require", "require_once", "include", "include_once":
		return func(c *call) value {
			if !strings.Contains(c.Str(0), "vendor/") {
				c.Include(c.Str(0), scope)
			}
			return interp.Unknown
		}
	case "file_get_contents":
		return func(c *call) value {
			if c.Str(0) == "php://stdin" {
				return c.Stdin().Rest()
			} else if strings.Contains(c.Str(0), "://") {
				return interp.Unknown
			}
			content, _ := c.Context().ReadFile(c.Str(0))
			return interp.FromCore(content)
		}
	case "file_put_contents":
		return func(c *call) value { c.WriteFile(c.Str(0), c.Str(1), c.Arg(2) != nil); return interp.Unknown }
	case "file_exists", "is_file":
		return loose.Intrinsic(scope, "%exists")
	case "exit", "die":
		return loose.Posix("exit")
	case "echo":
		return loose.Posix("print")
	case "print", "printf", "sprintf", "unlink", "rename", "glob", "chdir":
		return loose.Posix(name)
	}
	return nil
}
