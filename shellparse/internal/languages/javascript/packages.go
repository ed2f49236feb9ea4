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

// packageMember finds a member of an npm package, or of the global Deno or Bun.
func packageMember(m *machine, module, name string) value {
	switch module + "." + name {
	case "execa.execa", "execa.execaSync", "execa.sync", "execa.$":
		return function(execa)
	case "execa.execaCommand", "execa.execaCommandSync", "execa.command", "execa.commandSync":
		return function(func(c *call) value {
			return finished(m, withOptions(m, interp.Command{Via: "execa", Line: c.Str(0)}, c.Arg(1)))
		})
	case "zx.$", "bun.$":
		return shellTag(m, "$")
	case "zx.kill":
		return function(treeKill)
	case "zx.cd", "shelljs.cd", "deno.chdir":
		return processMember(m, "chdir")
	case "shelljs.exec":
		return function(func(c *call) value {
			child := m.Spawn(commandOf(c, name))
			callBack(c, engine.Success, []value{interp.FromStatus(child.Status), child.Out, unknown}, nil)
			return completed(m, child)
		})
	case "deno.pid", "deno.ppid", "deno.exit", "deno.cwd", "bun.argv", "bun.env", "bun.stdin":
		return processMember(m, name)
	case "deno.kill":
		return function(interp.Action(func(c *call) { m.Require(kill(m, "Deno.kill", c.Arg(0), c.Arg(1)), "NotFound") }))
	case "deno.args":
		return interp.NewList(m.Source.Args...)
	case "deno.env":
		return interp.NewRecord("get", function(getenv), "toObject", interp.Returning(m.Environ(tree.Record)))
	case "deno.readTextFile", "deno.readTextFileSync", "deno.writeTextFile", "deno.writeTextFileSync",
		"deno.remove", "deno.removeSync", "deno.stat", "deno.statSync", "deno.lstat", "deno.lstatSync":
		return fileSystemMember(m, name)
	case "deno.Command":
		return function(denoCommand)
	case "bun.write":
		return fileSystemMember(m, "writeFile")
	case "bun.file":
		return function(bunFile)
	case "bun.spawn", "bun.spawnSync":
		return function(func(c *call) value { return bunSpawn(c, name) })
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
	return interp.Module(func(name string) value {
		switch name {
		case "text":
			return function(read)
		case "json":
			return function(func(c *call) value { return then(c.Machine, read(c), jsonMember("parse"), nil) })
		case "exists":
			return function(func(*call) value { return fileOperation(file, name) })
		}
		return nil
	})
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
