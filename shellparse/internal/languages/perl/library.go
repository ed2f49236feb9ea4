package perl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

func intrinsic(name string) loose.Body {
	return interp.Library{
		{"%list", func(c *call) value { return interp.Array(loose.Flatten(c, c.List)) }},
		{"%referent", func(c *call) value {
			if box, ok := c.Arg(0).(*interp.Object); ok && box.Kind == tree.Tuple {
				return c.Index(box, 0.0)
			}
			return c.Arg(0)
		}},
		{"%hash", hash},
		{"%constants", interp.Action(func(c *call) {
			for _, entry := range c.Entries(hash(c)) {
				c.Define(c.Scope().Module(), c.Text(entry.Key), entry.Value)
			}
		})},
		{"%bare", func(c *call) value {
			return cmp.Or(c.Variable(c.Scope(), c.Str(0)), c.SignalNumber(c.Str(0)), c.Arg(0))
		}},
		{"%sub", func(c *call) value { return c.Invoke(subroutine(c), c.From(2)) }},
		{"%method", func(c *call) value { return c.Invoke(subroutine(c), c.From(1)) }},
		{"%map", loose.Method("flat_map")},
		{"%listMatch", listMatch},
		{"%print,%say,%printf", func(c *call) value {
			text := c.Concat(c.JoinText(interp.Words(c.From(1).List...), ""), c.Variable(c.Scope(), `$\`))
			switch name {
			case "%say":
				text = c.Concat(text, "\n")
			case "%printf":
				text = c.Sprintf(c.Str(1), c.From(2).InTurn())
			}
			return c.Call(global(c.Machine, nil, "write"), c.Arg(0), text)
		}},
	}.Find(name)
}

func hash(c *call) value {
	if table, ok := c.Arg(0).(*interp.Object); ok && table.Kind == tree.Dict {
		return table
	}
	table := interp.NewObject(tree.Dict, nil)
	for pair := range slices.Chunk(c.Elements(c.Arg(0)), 2) {
		c.Put(table, pair[0].Value, pair[len(pair)-1].Value)
	}
	return table
}

// subroutine finds one by its name in a package or an object's, or else in any.
func subroutine(c *call) value {
	class := c.Str(1)
	if object, ok := c.Arg(1).(*interp.Object); ok {
		class = object.Tag
	}
	return cmp.Or[value](c.Variable(c.Scope(), class+"::"+c.Str(0)), c.Variable(c.Scope(), c.Str(0)), interp.Unknown)
}

func listMatch(c *call) value {
	if loose.IsGlobal(c, c.Arg(1)) {
		return c.Call(loose.Function("flatten"), loose.Method("scan")(c))
	}
	found := loose.Match(c, c.Arg(0), c.Arg(1))
	if interp.IsUnknown(found) {
		return interp.AnyNumberOf(found)
	}
	if found == interp.None {
		return interp.Array(nil)
	}
	return c.Slice(found, 1.0, nil)
}

func function(name string) loose.Body {
	return interp.Library{
		{"kill", func(c *call) value { return interp.Bool(loose.Kill(c, name)) }},
		{"POSIX::kill", func(c *call) value { return interp.Bool(c.Kill(name, c.Arg(0), c.Arg(1))) }},
		{"system", func(c *call) value {
			loose.Spawn(c, loose.Command(name, c.List))
			return global(c.Machine, c.Scope(), "$?")
		}},
		{"exec", func(c *call) value { return loose.Exec(c, loose.Command(name, c.List)) }},
		{"open", open},
		{"opendir", func(c *call) value { return interp.Array(c.ReadDir(c.Str(0), "ENOENT")) }},
		{"readdir", interp.Identity().Call},
		{"readline", func(c *call) value {
			if c.Variable(c.Scope(), "$/") == interp.None {
				return loose.Method("read")(c)
			}
			return loose.Method(name)(c)
		}},
		{"do,require", func(c *call) value { c.Include(c.Str(0), c.Scope().Module()); return interp.Unknown }},
		{"bless", func(c *call) value {
			if object, ok := c.Arg(0).(*interp.Object); ok {
				object.Tag = c.Str(1)
			}
			return c.Arg(0)
		}},
		{"chomp", func(c *call) value {
			chomp := func(v value) value { return strings.TrimSuffix(c.Text(v), "\n") }
			if list, ok := c.Arg(0).(*interp.Object); ok {
				return interp.Array(interp.Transform(c.Elements(list), func(i *interp.Item) { i.Value = chomp(i.Value) }))
			}
			return chomp(c.Arg(0))
		}},
		{"each", func(c *call) value {
			position := c.State(c.Arg(0), "position", 0.0)
			pair := c.Index(interp.Array(c.Pairs(c.Arg(0))), position)
			if pair == interp.None {
				c.SetState(c.Arg(0), "position", 0.0)
				return interp.Array(nil)
			}
			c.SetState(c.Arg(0), "position", c.Binary("+", position, 1.0))
			return pair
		}},
		{"undef", interp.Returning(interp.None).Call},
		{"scalar", func(c *call) value { return scalar(c.Machine, c.Arg(0)) }},
		{"index", loose.TextFunction("indexOf")},
	}.Find(name)
}

func open(c *call) value {
	mode, operands := strings.TrimSpace(c.Str(0)), c.From(1).List
	if len(operands) == 0 {
		operands = []value{strings.Trim(mode, "<>| ")}
	}
	switch file := c.Text(operands[0]); {
	case strings.HasPrefix(mode, "|"):
		return loose.Pipe(c, loose.Command("open", operands), "w")
	case strings.HasSuffix(mode, "|"):
		return loose.Pipe(c, loose.Command("open", operands), "r")
	case strings.HasPrefix(mode, ">>"):
		return loose.Open(c, file, "a")
	case strings.HasPrefix(mode, ">"):
		return loose.Open(c, file, "w")
	default:
		return loose.Open(c, file, "r")
	}
}
