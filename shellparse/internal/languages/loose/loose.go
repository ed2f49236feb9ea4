// Package loose holds what the front ends for Perl, Ruby and PHP share: the
// intrinsics that their one reader calls, and the functions that all three took from C.
package loose

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

type (
	value = interp.Value
	call  = interp.Call
)

// A Body is what a modelled function does.
type Body = func(*call) value

// EffectWords is the interp.Language's, for all three.
const EffectWords = "kill system exec spawn popen passthru proc_open Open3 ` qx %x | /proc/ /sys/"

// Evaluate runs a program.
func Evaluate(c engine.Context, language *interp.Language, source engine.Source) engine.Result {
	return interp.Run(c, language, source, func(m *interp.Machine) { m.Execute(source, interp.NewScope(source.Path)) })
}

// Intrinsic finds one that the reader calls.
func Intrinsic(scope *interp.Scope, name string) Body {
	switch name {
	case "%command":
		return func(c *call) value { return Output(c, interp.Command{Via: "backticks", Line: c.Arg(0)}) }
	case "%lines":
		return func(c *call) value { return interp.Lines(c.Str(0), c.Arg(1) != false) }
	case "%range":
		return func(c *call) value {
			if c.Arg(2) == true {
				return interp.Range(c.Arg(0), c.Binary("+", c.Arg(1), 1.0), 1.0)
			}
			return interp.Range(c.Arg(0), c.Arg(1), 1.0)
		}
	case "%push":
		return func(c *call) value {
			if list, ok := c.Arg(0).(*interp.Object); ok && !list.Kind.Keyed() {
				c.Append(list, interp.Words(c.From(1).List...)...)
				return list
			}
			return interp.Blur(c.List...)
		}
	case "%atEnd":
		return func(c *call) value { c.AtEnd(c.Arg(0), interp.Args{}); return nil }
	case "%exists":
		return func(c *call) value { return interp.Bool(c.Context().Stat(c.Str(0)).Exists) }
	case "%pattern":
		return func(c *call) value { return NewPattern(interp.Pattern{Source: c.Str(0), Flags: c.Str(1)}) }
	case "%match":
		return func(c *call) value { return Match(c, scope, c.Arg(0), c.Arg(1)) }
	}
	return nil
}

// Posix finds a function by the name that C and Perl give it.
func Posix(name string) Body {
	switch name {
	case "getpid":
		return func(c *call) value { return interp.Int(c.Self().PID()) }
	case "getppid":
		return func(c *call) value { return interp.Int(c.Self().PPID()) }
	case "getpgid", "getpgrp":
		return func(c *call) value {
			if p, _ := c.Process(cmp.Or[value](c.Arg(0), 0.0)); p != nil {
				return interp.Int(p.Group())
			}
			return interp.Blur(c.Arg(0))
		}
	case "setsid":
		return func(c *call) value { c.Become(c.Self().Detached()); return true }
	case "fork":
		return func(c *call) value { return c.Fork() }
	case "exit":
		return func(c *call) value { return c.Exit(cmp.Or[value](c.Arg(0), 0.0)) }
	case "syscall":
		return func(c *call) value { return c.Syscall(c.Args) }
	case "chdir":
		return func(c *call) value { c.Chdir(c.Str(0)); return true }
	case "unlink":
		return func(c *call) value {
			for _, file := range c.Texts() {
				c.Context().Remove(file)
			}
			return true
		}
	case "rename":
		return func(c *call) value { c.Move(c.Str(0), c.Str(1), false); return true }
	case "glob":
		return func(c *call) value { return interp.Array(c.Glob(c.Str(0))) }
	case "sprintf":
		return func(c *call) value { return c.Sprintf(c.Str(0), c.From(1).InTurn()) }
	case "printf":
		return func(c *call) value { c.Print(c.Sprintf(c.Str(0), c.From(1).InTurn())); return true }
	case "print":
		return func(c *call) value { c.Print(c.JoinText(interp.Words(c.List...), "")); return true }
	case "int":
		return func(c *call) value { return Integer(c.Str(0)) }
	}
	return nil
}

// Integer is atoi.
func Integer(text string) value {
	if !engine.Known(text) {
		return interp.Blur(text)
	}
	number, _ := interp.LeadingInt(text)
	return number
}

// Kill is Perl's and Ruby's: a signal and then PIDs, which are groups if the signal is negative.
func Kill(c *call, name string) engine.Status {
	signal, groups := strings.CutPrefix(c.Str(0), "-")
	status := engine.Failure
	for i, pid := range c.From(1).List {
		send := c.Kill
		if groups {
			send = c.KillGroup
		}
		if found := send(name, pid, signal); i == 0 {
			status = found
		} else {
			status = status.Or(found)
		}
	}
	return status
}

// Command reads one argument as a command line, and several as a program and its arguments.
func Command(name string, args []value) interp.Command {
	if len(args) == 1 {
		return interp.Command{Via: name, Line: args[0]}
	}
	return interp.Command{Via: name, Argv: interp.Words(args...)}
}

// Output runs a command for its output.
func Output(c *call, command interp.Command) value {
	command.Capture = true
	return c.Spawn(command).Out
}

// Exec runs a command in place of the program.
func Exec(c *call, command interp.Command) value {
	command.Replace = true
	return c.Exit(interp.FromStatus(c.Spawn(command).Status))
}

// Flatten lists values, with the elements of arrays in their place.
func Flatten(c *call, values []value) (items []interp.Item) {
	for _, v := range values {
		if list, ok := v.(*interp.Object); ok && list.Kind == tree.Array {
			items = c.Items(interp.Array(append(items, c.Elements(list)...)))
		} else {
			items = append(items, interp.Item{Value: v})
		}
	}
	return items
}

// NewPattern returns a regular expression as a value.
func NewPattern(pattern interp.Pattern) value {
	return &interp.Native{Kind: "pattern", Data: pattern.Source, Get: func(name string) value {
		return map[string]value{"%flags": pattern.Flags}[name]
	}}
}

// PatternOf returns the pattern that a value is or spells, and whether it is one.
func PatternOf(m *interp.Machine, v value) (interp.Pattern, bool) {
	if re := interp.Is(v, "pattern"); re != nil {
		return interp.Pattern{Source: m.Text(re), Flags: m.Text(re.Get("%flags"))}, true
	}
	return interp.Pattern{Source: m.Text(v)}, false
}

// Match returns the groups of the first match, or None, and sets $1 and its like.
func Match(c *call, scope *interp.Scope, subject, pattern value) value {
	if _, swapped := PatternOf(c.Machine, subject); swapped {
		subject, pattern = pattern, subject
	}
	p, _ := PatternOf(c.Machine, pattern)
	found := c.Search(p, c.Text(subject), func(match interp.Match) value { return SetGroups(c, scope, match) })
	if interp.IsUnknown(found) {
		SetGroups(c, scope, interp.Match{Groups: []value{found, found, found, found}})
	}
	return found
}

// SetGroups sets $1 and its like, and returns all the groups.
func SetGroups(c *call, scope *interp.Scope, match interp.Match) value {
	for i := 1; i < len(match.Groups); i++ {
		c.Define(scope.Module(), "$"+c.Text(interp.Int(i)), match.Groups[i])
	}
	return interp.NewList(match.Groups...)
}

// Split cuts text at a pattern or other text. A single space stands for any run of space, and empty pieces at the end are dropped.
func Split(c *call, text string, separator, limit value) value {
	most, limited := interp.AsInt(limit)
	if !limited || most <= 0 {
		most = -1
	}
	pieces := interp.Fields(text, most)
	if p, isPattern := PatternOf(c.Machine, separator); isPattern {
		pieces = c.SplitAt(p, text, most)
	} else if !interp.IsNone(separator) && separator != " " {
		pieces = interp.Split(text, p.Source, most)
	}
	items := c.Items(pieces)
	for len(items) > 0 && items[len(items)-1].Value == "" {
		items = items[:len(items)-1]
	}
	return interp.Array(items)
}
