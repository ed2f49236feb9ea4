package javascript

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// declareCommand is the command method of commander, yargs and their like.
// The handlers of one that the program's arguments do not name are never called.
func declareCommand(c *call) value {
	name, _, _ := strings.Cut(c.Str(0), " ")
	chosen := !engine.Known(name) || name == "$0" || name == "*" || c.Field(c.Arg(1), "isDefault") != nil || c.Has(interp.NewList(c.Source.Args...), name).MaySucceed()
	if chosen {
		return c.Opaque(c.Args)
	}
	var handlers []value
	command := &native{}
	command.Get = func(method string) value {
		return function(func(c *call) value {
			switch {
			case method == "command":
				return declareCommand(c)
			case method == "alias" && c.Has(interp.NewList(c.Source.Args...), c.Arg(0)).MaySucceed():
				return c.Opaque(interp.Args{List: handlers})
			case method == "action":
				handlers = append(handlers, c.List...)
			case method == "parse" || method == "parseSync" || method == "parseAsync" || method == "opts":
				return unknown
			}
			return command
		})
	}
	return command
}

// parseArgs is util.parseArgs.
func parseArgs(c *call) value {
	options, values := c.Field(c.Arg(0), "options"), interp.NewRecord()
	var grammar []string
	for _, option := range c.Entries(options) {
		spec := c.Text(option.Key)
		if short := c.Field(option.Value, "short"); short != nil {
			spec += "," + c.Text(short)
		}
		if c.Field(option.Value, "type") == "string" {
			spec += "="
		}
		grammar = append(grammar, spec)
		c.Put(values, option.Key, cmp.Or(c.Field(option.Value, "default"), interp.None))
	}
	if !engine.AllKnown(grammar) || !engine.AllKnown(c.Source.Args) {
		return interp.Blur(strings.Join(c.Source.Args, ""))
	}
	given := engine.ParseOptions(c.Source.Args, strings.Join(grammar, " "))
	for _, option := range given.List {
		switch declared := c.Field(options, option.Name); {
		case c.Field(declared, "multiple") == true:
			c.Put(values, option.Name, interp.NewList(given.Values(option.Name)...))
		case c.Field(declared, "type") == "string":
			c.Put(values, option.Name, option.Value)
		default:
			c.Put(values, option.Name, true)
		}
	}
	return interp.NewRecord("values", values, "positionals", interp.NewList(given.Operands...))
}
