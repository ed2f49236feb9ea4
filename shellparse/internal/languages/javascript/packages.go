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
	switch name {
	case "tree-kill":
		return treeKill
	case "fkill", "kill-port": // each does what its command does
		return func(c *call) value {
			targets := flatten(c.Machine, interp.Words(c.Arg(0)))
			c.Spawn(interp.Command{Via: name, Argv: append(interp.Words(name), targets...), Capture: true})
			return unknown
		}
	case "cross-spawn":
		return func(c *call) value { return spawn(c.Machine, commandOf(c, "spawn")) }
	case "execa":
		return execa
	}
	return nil
}

func packageMember(m *machine, module, name string) value {
	switch module + "." + name {
	case "execa.execa", "execa.execaSync", "execa.sync", "execa.$":
		return function(execa)
	case "execa.execaCommand", "execa.execaCommandSync", "execa.command", "execa.commandSync":
		return function(func(c *call) value {
			return finished(m, withOptions(m, interp.Command{Via: name, Line: c.Str(0)}, c.Arg(1)))
		})
	case "cross-spawn.sync":
		return childProcessMember(m, "spawnSync")
	case "cross-spawn.spawn":
		return childProcessMember(m, name)
	case "zx.$":
		return shellTag(m)
	case "zx.kill":
		return function(treeKill)
	case "zx.cd", "shelljs.cd":
		return processMember(m, "chdir")
	case "shelljs.exec":
		return function(func(c *call) value { return finished(m, commandOf(c, name)) })
	}
	return nil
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
		return c.Invoke(shellTag(c.Machine), c.Args)
	}
	return finished(c.Machine, commandOf(c, "execa"))
}

// shellTag is the $ of zx, execa and Bun, which quotes what is put into its template.
func shellTag(m *machine) *native {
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
		return finished(m, interp.Command{Via: "$", Line: line, Shell: "bash", Capture: true})
	}
	return tag
}

// finished is a child that is also a promise of its result.
func finished(m *machine, command interp.Command) value {
	command.Background = true
	child := m.Spawn(command)
	m.Risk()
	result, running := completed(m, child, "exitCode", child.Out), handle(m, command, child)
	own := result.Get
	result.Get = func(name string) value {
		switch name {
		case "nothrow", "quiet":
			return interp.Returning(result)
		case "text", "valueOf":
			return interp.Returning(child.Out)
		case "lines":
			return function(func(*call) value { return interp.Array(m.NewReader(child.Out).Lines(false)) })
		}
		return cmp.Or(own(name), running.Get(name))
	}
	return result
}

// runtimeMember finds a member of the global Deno or Bun by its full name.
func runtimeMember(m *machine, name string) value {
	_, bare, _ := strings.Cut(name, ".")
	switch name {
	case "deno.pid", "deno.ppid", "deno.exit", "deno.cwd", "deno.chdir", "bun.argv", "bun.env", "bun.stdin":
		return processMember(m, bare)
	case "deno.kill":
		return function(interp.Action(func(c *call) { m.Require(kill(m, "Deno.kill", c.Arg(0), c.Arg(1)), "NotFound") }))
	case "deno.args":
		return interp.NewList(m.Source.Args...)
	case "deno.env":
		return interp.NewRecord("get", function(func(c *call) value { return m.Index(m.Environ(tree.Record), c.Arg(0)) }))
	case "deno.readTextFile", "deno.readTextFileSync":
		return function(fileFunction("readFile"))
	case "deno.writeTextFile", "deno.writeTextFileSync", "bun.write":
		return function(fileFunction("writeFile"))
	case "deno.remove", "deno.removeSync":
		return function(fileFunction("rm"))
	case "deno.Command":
		return function(denoCommand)
	case "bun.file":
		return function(func(c *call) value {
			return interp.NewRecord("text", function(func(*call) value { return m.ReadFile(c.Str(0), noFile) }))
		})
	case "bun.$":
		return shellTag(m)
	case "deno.run", "bun.spawn", "bun.spawnSync":
		return function(func(c *call) value {
			argv, options := c.Arg(0), c.Arg(1)
			if given := m.Field(argv, "cmd"); given != nil {
				argv, options = given, argv
			}
			command := withOptions(m, interp.Command{Via: bare, Argv: m.Elements(argv)}, options)
			if bare == "spawnSync" {
				return finished(m, command)
			}
			return spawn(m, command)
		})
	}
	return nil
}

func denoCommand(c *call) value {
	argv := append(interp.Words(c.Str(0)), c.Elements(c.Field(c.Arg(1), "args"))...)
	command := withOptions(c.Machine, interp.Command{Via: "Deno.Command", Argv: argv}, c.Arg(1))
	output := function(func(c *call) value { return finished(c.Machine, command) })
	return interp.NewRecord("output", output, "outputSync", output, "spawn", function(func(c *call) value { return spawn(c.Machine, command) }))
}
