package perl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func intrinsic(scope *interp.Scope, name string) loose.Body {
	switch name {
	case "%list":
		return func(c *call) value { return interp.Array(loose.Flatten(c, c.List)) }
	case "%reference": // an array that a list does not flatten
		return func(c *call) value { return interp.NewObject(tree.Tuple, c.Elements(c.Arg(0))) }
	case "%hash":
		return func(c *call) value {
			var entries []interp.Item
			for pair := range slices.Chunk(c.Elements(c.Arg(0)), 2) {
				entries = append(entries, interp.Item{Key: pair[0].Value, Value: pair[len(pair)-1].Value, Many: pair[0].Many})
			}
			return interp.NewObject(tree.Dict, entries)
		}
	case "%rest":
		return func(c *call) value { return c.Slice(c.Arg(0), 1.0, nil) }
	case "%bare":
		return func(c *call) value { return cmp.Or(c.SignalNumber(c.Str(0)), c.Arg(0)) }
	case "%readLine", "%readAll":
		return func(c *call) value {
			reader := c.Stdin()
			if handle, ok := c.Arg(0).(*interp.Native); ok && handle.Kind == "input" {
				reader = handle.Get("").(*interp.Reader)
			} else if c.Arg(0) != nil {
				return interp.Blur(c.Arg(0))
			}
			if name == "%readAll" || c.Variable(scope, "$/") == interp.None {
				return reader.Rest()
			}
			return reader.Line()
		}
	case "%write":
		return func(c *call) value { c.SetAttr(c.Arg(0), "text", c.Arg(1)); return true }
	case "%captures":
		return func(c *call) value { return captures(c, scope) }
	case "%substitute":
		return func(c *call) value {
			pattern, _ := loose.PatternOf(c.Machine, c.Arg(1))
			count := 1
			if strings.Contains(pattern.Flags, "g") {
				count = -1
			}
			return c.Substitute(pattern, c.Str(0), count, func(match interp.Match) string {
				loose.SetGroups(c, scope, match)
				return c.Text(c.Call(c.Arg(2)))
			})
		}
	}
	return nil
}

func captures(c *call, scope *interp.Scope) value {
	if pattern, _ := loose.PatternOf(c.Machine, c.Arg(1)); strings.Contains(pattern.Flags, "g") {
		return c.SearchAll(pattern, c.Str(0), func(match interp.Match) value { return match.Groups[len(match.Groups)-1] })
	}
	found := loose.Match(c, scope, c.Arg(0), c.Arg(1))
	if interp.IsUnknown(found) {
		return interp.AnyNumberOf(found)
	}
	return c.Slice(found, 1.0, nil)
}

func processFunction(scope *interp.Scope, name string) loose.Body {
	switch name {
	case "kill":
		return func(c *call) value { return interp.Bool(loose.Kill(c, name)) }
	case "POSIX::kill":
		return func(c *call) value { return interp.Bool(c.Kill(name, c.Arg(0), c.Arg(1))) }
	case "opendir":
		return func(c *call) value { return input(c, c.JoinText(c.ReadDir(c.Str(0), "ENOENT"), "\n")) }
	case "system":
		return func(c *call) value {
			return c.Binary("*", interp.FromStatus(c.Spawn(loose.Command(name, c.List)).Status), 256.0)
		}
	case "exec":
		return func(c *call) value { return loose.Exec(c, loose.Command(name, c.List)) }
	case "readpipe":
		return loose.Intrinsic(scope, "%command")
	case "open":
		return open
	case "eval":
		return func(c *call) value { return c.Eval(c.Str(0), scope) }
	case "do", "require":
		return func(c *call) value { c.Include(c.Str(0), scope.Module()); return interp.Unknown }
	case "print", "say":
		return func(c *call) value {
			ending := cmp.Or[value](c.Variable(scope, `$\`), "")
			if name == "say" {
				ending = "\n"
			}
			c.Print(c.Concat(c.JoinText(interp.Words(c.List...), ""), ending))
			return true
		}
	}
	return nil
}

// open returns a handle, which is read through Get and written through Set.
func open(c *call) value {
	mode, operands := strings.TrimSpace(c.Str(0)), c.From(1).List
	if len(operands) == 0 {
		target := strings.Trim(mode, "<>| ")
		if operands = []value{target}; strings.HasSuffix(mode, "|") {
			mode = "-|"
		}
	}
	file := c.Text(operands[0])
	var content value
	switch {
	case mode == "-|":
		content = loose.Output(c, loose.Command("open", operands))
	case strings.HasPrefix(mode, "|"):
		command := loose.Command("open", operands)
		c.Spawn(command)
		return &interp.Native{Set: func(_ string, text value) { command.Input = text; c.Spawn(command) }}
	case strings.HasPrefix(mode, ">"):
		if !strings.HasPrefix(mode, ">>") {
			c.Truncate(file)
		}
		return &interp.Native{Set: func(_ string, text value) { c.WriteFile(file, text, true) }}
	default:
		text, exists := c.Context().ReadFile(file)
		if content = interp.FromCore(text); exists == engine.Failure {
			return interp.None
		}
	}
	return input(c, content)
}

func input(c *call, content value) value {
	reader := c.NewReader(content)
	return &interp.Native{Kind: "input", Get: func(name string) value { return map[string]value{"": reader}[name] }}
}

func dataFunction(name string) loose.Body {
	switch name {
	case "shift", "pop":
		return func(c *call) value {
			if list, ok := c.Arg(0).(*interp.Object); ok {
				return c.Pop(list, map[string]int{"shift": 0, "pop": -1}[name])
			}
			return interp.Unknown
		}
	case "chomp":
		return func(c *call) value {
			chomp := func(v value) value { return strings.TrimSuffix(c.Text(v), "\n") }
			if list, ok := c.Arg(0).(*interp.Object); ok {
				return interp.Array(interp.Transform(c.Elements(list), func(i *interp.Item) { i.Value = chomp(i.Value) }))
			}
			return chomp(c.Arg(0))
		}
	case "defined", "exists":
		return func(c *call) value { return interp.Bool(c.Equal(c.Arg(0), interp.None).Not()) }
	case "scalar":
		return func(c *call) value { return c.Binary("+", c.Arg(0), 0.0) }
	case "length":
		return func(c *call) value { return c.Len(c.Str(0)) }
	case "lc":
		return func(c *call) value { return strings.ToLower(c.Str(0)) }
	case "keys":
		return func(c *call) value { return interp.Array(c.Keys(c.Arg(0))) }
	case "values":
		return func(c *call) value { return interp.Array(c.Values(c.Arg(0))) }
	case "split":
		return func(c *call) value { return loose.Split(c, c.Str(1), c.Arg(0), c.Arg(2)) }
	case "join":
		return func(c *call) value { return c.JoinText(interp.Words(c.From(1).List...), c.Str(0)) }
	case "reverse":
		return func(c *call) value { return interp.Array(interp.Reversed(interp.Words(c.List...))) }
	case "sort":
		return func(c *call) value { return interp.Array(c.Shuffled(c.Elements(c.Arg(1)))) }
	case "grep":
		return func(c *call) value {
			return c.Filter(c.Elements(c.Arg(1)), func(v value) value { return c.Call(c.Arg(0), v) })
		}
	case "map":
		return func(c *call) value {
			return c.Collect(c.Elements(c.Arg(1)), func(v value, add func(value)) {
				c.Each(loose.Flatten(c, []value{c.Call(c.Arg(0), v)}), add)
			})
		}
	}
	return nil
}
