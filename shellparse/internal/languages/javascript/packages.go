package javascript

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// packageFunction finds what calling an npm package itself does.
func packageFunction(name string) func(*call) value {
	return interp.Library{
		{"tree-kill", treeKill},
		{"fkill,kill-port", func(c *call) value { // each does what its command does
			targets := flatten(c.Machine, interp.Words(c.Arg(0)))
			c.Spawn(interp.Command{Via: name, Argv: append(interp.Words(name), targets...), Capture: true})
			return unknown
		}},
		{"cross-spawn", func(c *call) value { return spawn(c.Machine, commandOf(c, "spawn")) }},
		{"execa", execa},
	}.Find(name)
}

// packageMember finds a member of an npm package, or of the global Deno or Bun.
func packageMember(m *machine, module, name string) value {
	switch module + "." + name {
	case "zx.$", "bun.$":
		return shellTag(m, "$")
	case "zx.cd", "shelljs.cd", "deno.chdir":
		return processMember(m, "chdir")
	case "deno.pid", "deno.ppid", "deno.exit", "deno.cwd", "bun.argv", "bun.env", "bun.stdin":
		return processMember(m, name)
	case "deno.args":
		return interp.NewList(m.Source.Args...)
	case "deno.env":
		return interp.NewRecord("get", function(getenv), "toObject", interp.Returning(m.Environ(tree.Record)))
	case "deno.readTextFile", "deno.readTextFileSync", "deno.writeTextFile", "deno.writeTextFileSync",
		"deno.remove", "deno.removeSync", "deno.stat", "deno.statSync", "deno.lstat", "deno.lstatSync":
		return fileSystemMember(m, name)
	case "bun.write":
		return fileSystemMember(m, "writeFile")
	}
	return interp.Library{
		{"execa.execa,execa.execaSync,execa.sync,execa.$", execa},
		{"execa.execaCommand,execa.execaCommandSync,execa.command,execa.commandSync", func(c *call) value {
			return finished(m, withOptions(m, interp.Command{Via: "execa", Line: c.Str(0)}, c.Arg(1)))
		}},
		{"zx.kill", treeKill},
		{"shelljs.exec", func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			callBack(c, engine.Success, []value{interp.FromStatus(child.Status), child.Out, unknown}, nil)
			return completed(m, child)
		}},
		{"deno.kill", interp.Action(func(c *call) { m.Require(kill(m, "Deno.kill", c.Arg(0), c.Arg(1)), "NotFound") })},
		{"deno.Command", denoCommand},
		{"bun.file", bunFile},
		{"deno.run,bun.spawn,bun.spawnSync", func(c *call) value { return bunSpawn(c, name) }},
	}.Function(module + "." + name)
}

func treeKill(c *call) value {
	signal := c.Arg(1)
	if interp.Callable(signal) {
		signal = nil
	}
	if root, _ := c.Process(c.Arg(0)); root != nil {
		below := c.Context().Processes().Descendants(root)
		c.Context().Listed(below)
		for _, match := range below {
			kill(c.Machine, "tree-kill", interp.Int(match.PID()), signal)
		}
	}
	kill(c.Machine, "tree-kill", c.Arg(0), signal)
	return c.Opaque(c.Args)
}

func execa(c *call) value {
	if first, ok := c.Arg(0).(*object); ok && first.Kind == tree.Record {
		return function(execa)
	} else if ok {
		return c.Invoke(shellTag(c.Machine, "execa"), c.Args)
	}
	return finished(c.Machine, commandOf(c, "execa"))
}

// shellTag is the $ of zx, execa and Bun, which quotes what is put into its template.
func shellTag(m *machine, via string) *native {
	tag := &native{}
	tag.Get = func(name string) value { return map[string]value{"sync": tag}[name] }
	tag.Call = func(c *call) value {
		texts, ok := c.Arg(0).(*object)
		if !ok || texts.Kind == tree.Record {
			return tag
		}
		var line value = ""
		for i, text := range m.Items(texts) {
			if line = m.Concat(line, text.Value); i+1 < len(c.List) {
				words := interp.Transform(flatten(m, interp.Words(c.List[i+1])), func(word *item) {
					word.Value = engine.Quote(strings.TrimSuffix(m.Text(word.Value), "\n"))
				})
				line = m.Concat(line, m.JoinText(words, " "))
			}
		}
		return finished(m, interp.Command{Via: via, Line: line, Shell: "bash", Capture: true})
	}
	return tag
}

// finished is a child that is also a promise of its result. Whether a failure throws is a setting, which is not followed.
func finished(m *machine, command interp.Command) value {
	command.Background = true
	child := m.Spawn(command)
	if command.Via == "execa" {
		child.Out = interp.Map(child.Out, func(out value) value { return strings.TrimSuffix(m.Text(out), "\n") })
	}
	m.ThrowUnless(child.Status.Or(engine.Success), failure(m, child))
	result := completed(m, child)
	own := result.Get
	result.Get = func(name string) value {
		if name == "nothrow" || name == "quiet" {
			return interp.Returning(result)
		}
		return cmp.Or(own(name), handle(m, command, child).Get(name))
	}
	return result
}

func bunFile(file *call) value {
	read := func(*call) value { return asyncFileOperation(file, "readFile") }
	return interp.Module(interp.Library{
		{"text", read},
		{"json", func(c *call) value { return then(c.Machine, read(c), jsonMember("parse"), nil) }},
		{"exists", func(*call) value { return fileOperation(file, "exists") }},
	}.Function)
}

func bunSpawn(c *call, name string) value {
	argv, options := c.Arg(0), c.Arg(1)
	if given := c.Field(argv, "cmd"); given != nil {
		argv, options = given, argv
	}
	command := withOptions(c.Machine, interp.Command{Via: name, Argv: c.Elements(argv)}, options)
	if name == "spawnSync" {
		return completed(c.Machine, c.Spawn(command))
	}
	return spawn(c.Machine, command)
}

func denoCommand(c *call) value {
	argv := append(interp.Words(c.Str(0)), c.Elements(c.Field(c.Arg(1), "args"))...)
	command := withOptions(c.Machine, interp.Command{Via: "Deno.Command", Argv: argv}, c.Arg(1))
	output := function(func(c *call) value { return completed(c.Machine, c.Spawn(command)) })
	return interp.NewRecord("output", output, "outputSync", output, "spawn", function(func(c *call) value { return spawn(c.Machine, command) }))
}

// declareCommand is the command method of commander, yargs and their like.
// The handlers of one that the program's arguments do not name are never called.
func declareCommand(c *call) value {
	name, _, _ := strings.Cut(c.Str(0), " ")
	isDefault := name == "$0" || name == "*" || c.Field(c.Arg(1), "isDefault") != nil
	if isDefault || !engine.Known(name) || c.Has(interp.NewList(c.Source.Args...), name).MaySucceed() {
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
