package ruby

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// kernelMethod finds one of Kernel's or Process's.
func kernelMethod(scope *interp.Scope, name string) loose.Body {
	return interp.Library{
		{"kill", func(c *call) value { c.Require(loose.Kill(c, "Process.kill"), "ESRCH"); return interp.Unknown }},
		{"system", func(c *call) value { return interp.Bool(loose.Spawn(c, command(c, name, false)).Status) }},
		{"exec", func(c *call) value { return loose.Exec(c, command(c, name, false)) }},
		{"spawn", func(c *call) value { return c.Spawn(command(c, name, true)).PID }},
		{"fork", func(c *call) value {
			if block := loose.Block(c); block != nil {
				return interp.Int(c.InChild(func() { c.Call(block) }))
			} else if pid := c.Fork(); pid != 0.0 {
				return pid
			}
			return nil
		}},
		{"puts,gets", func(c *call) value {
			stream := global(c.Machine, scope, map[string]string{"puts": "STDOUT", "gets": "STDIN"}[name])
			return c.Invoke(c.Attr(stream, name), c.Args)
		}},
		{"load,require,require_relative", func(c *call) value { require(c, scope, name == "require_relative"); return true }},
		{"send,public_send", func(c *call) value { return c.Invoke(ownMethod(c, scope, c.Str(0)), c.From(1)) }},
		{"lambda,proc", loose.Block},
		{"__dir__", func(c *call) value { return c.Context().Abs(scope.Module().File + "/..") }},
	}.Find(name)
}

func require(c *call, scope *interp.Scope, relative bool) {
	file := strings.TrimSuffix(c.Str(0), ".rb") + ".rb"
	switch {
	case file == "dotenv/load.rb":
		c.LoadDotenv(".env", false, tree.Dict)
	case relative:
		file = c.Context().Abs(scope.Module().File + "/../" + file)
		fallthrough
	case c.IsFile(file) && c.State(c.Machine, file, false) != true:
		c.SetState(c.Machine, file, true)
		outer := scope.Module().File
		scope.Module().File = c.Context().Abs(file)
		c.Include(file, scope.Module())
		scope.Module().File = outer
	}
}

// command reads a call that may have an environment first and options last.
func command(c *call, name string, background bool) interp.Command {
	var words []value
	for _, word := range loose.Flatten(c, c.List) {
		if _, isHash := word.Value.(*interp.Object); !isHash {
			words = append(words, word.Value)
		}
	}
	command := loose.Command(name, words)
	command.Background = background
	command.Detached = c.Flag("pgroup")
	command.Dir = c.Arg(-1, "chdir")
	command.Input = c.Arg(-1, "stdin_data")
	return command
}

// status is a Process::Status.
func status(m *interp.Machine) value {
	code := loose.Status(m)
	return interp.NewRecord("@exitstatus", code, "@success?", m.Binary("==", code, 0.0))
}

func classMethod(class, name string) loose.Body {
	return interp.Library{
		{"File.read,IO.read", func(c *call) value { return c.ReadFile(c.Str(0), "ENOENT") }},
		{"File.readlines,IO.readlines,File.foreach", func(c *call) value {
			return interp.Array(c.NewReader(c.ReadFile(c.Str(0), "ENOENT")).Lines(!c.Flag("chomp")))
		}},
		{"File.write,IO.write", func(c *call) value { c.WriteFile(c.Str(0), c.Str(1), c.Arg(-1, "mode") == "a"); return interp.Unknown }},
		{"File.open", func(c *call) value { return yield(c, loose.Open(c, c.Str(0), c.Str(1))) }},
		{"File.join", func(c *call) value { return strings.Join(c.Texts(), "/") }},
		{"File.expand_path", func(c *call) value {
			if rest, ok := strings.CutPrefix(c.Str(0), "~"); ok {
				return c.Home() + rest
			}
			return c.Context().Abs(interp.JoinPath(c.Str(1), c.Str(0)))
		}},
		{"File.delete", func(c *call) value { return c.Invoke(loose.Function("unlink"), c.Args) }},
		{"Dir.chdir", func(c *call) value { c.Chdir(c.Str(0)); return yield(c, c.Arg(0)) }},
		{"Dir.home", func(c *call) value { return c.Home() }},
		{"JSON.parse", func(c *call) value { return c.ParseJSON(c.Str(0), tree.Dict) }},
		{"Timeout.timeout", func(c *call) value { c.Risk(); return yield(c, c.Arg(0)) }},
		{"IO.popen", func(c *call) value {
			mode := c.Str(1)
			c.List = c.List[:min(1, len(c.List))]
			return yield(c, loose.Pipe(c, command(c, name, true), mode))
		}},
		{"Open3.capture2,Open3.capture2e,Open3.capture3,Open3.popen2,Open3.popen2e,Open3.popen3", func(c *call) value { return open3(c, name) }},
		{"Dotenv.load,Dotenv.load!,Dotenv.overload,Dotenv.overwrite", func(c *call) value {
			var entries []interp.Item
			for i := range max(1, len(c.List)) {
				overrides := strings.HasPrefix(name, "over") || c.Flag("overwrite")
				entries = slices.Concat(entries, c.LoadDotenv(cmp.Or(c.Str(i), ".env"), overrides, tree.Dict))
			}
			return interp.NewObject(tree.Dict, entries)
		}},
	}.Find(class + "." + name)
}

// yield hands a result to the call's block, if it has one.
func yield(c *call, result value) value {
	return c.Call(cmp.Or[value](loose.Block(c), interp.Identity()), result)
}

func open3(c *call, name string) value {
	output := loose.Pipe(c, command(c, name, false), "r")
	results := []value{interp.Unknown, output, interp.Unknown, interp.Unknown}
	if strings.HasPrefix(name, "capture") {
		results = []value{c.Call(c.Attr(output, "read")), status(c.Machine)}
	}
	if name == "capture3" {
		results = slices.Insert(results, 1, value(interp.Unknown))
	}
	return yield(c, interp.NewList(results...))
}

func member(m *interp.Machine, receiver value, name string) value {
	if _, isClass := receiver.(*interp.Class); isClass && name == "new" {
		return receiver
	} else if isClass && !strings.HasPrefix(name, "self.") {
		return m.FindAttr(receiver, "self."+name)
	}
	if o, ok := receiver.(*interp.Object); ok && o.Kind == tree.Record && name != "send" { // an attr_reader, or a method from elsewhere
		return cmp.Or[value](attribute(m, o, name), interp.Unknown)
	}
	if native, ok := receiver.(*interp.Native); ok && native.Kind == "" && name != "call" {
		return nil
	}
	return interp.Modelled(loose.Bound(receiver, method(name)), loose.Bound(receiver, loose.Method(name)))
}

func attribute(m *interp.Machine, o *interp.Object, name string) value {
	if strings.HasPrefix(name, "@") {
		return interp.None
	}
	if field := m.Field(o, "@"+name); field != nil {
		return interp.Returning(field)
	}
	return nil
}

// method finds one of a built-in type, which takes its receiver first.
func method(name string) loose.Body {
	return interp.Library{
		{"freeze,dup,to_a", interp.Identity().Call},
		{"nil?", func(c *call) value { return interp.Bool(c.Equal(c.Arg(0), interp.None)) }},
		{"empty?", func(c *call) value { return c.Binary("==", c.Len(c.Arg(0)), 0.0) }},
		{"zero?", func(c *call) value { return c.Binary("==", c.Arg(0), 0.0) }},
		{"count", func(c *call) value { return c.Len(loose.Method("select")(c)) }},
		{"call", func(c *call) value { return c.Invoke(c.Arg(0), c.From(1)) }},
		{"send,public_send", func(c *call) value { return c.Invoke(c.Attr(c.Arg(0), c.Str(1)), c.From(2)) }},
		{"sample", func(c *call) value {
			if c.Arg(1) != nil {
				return interp.Blur(c.Arg(0))
			}
			return c.Index(c.Arg(0), interp.Unknown)
		}},
		{"to_h", func(c *call) value { return interp.NewObject(tree.Dict, c.Entries(loose.Method("map")(c))) }},
		{"each_with_object", func(c *call) value {
			c.Each(c.Elements(c.Arg(0)), func(element value) { c.Call(loose.Block(c), element, c.Arg(1)) })
			return c.Arg(1)
		}},
		{"max,min", func(c *call) value { return interp.AnyOf(c.Elements(c.Arg(0))) }},
		{"times", func(c *call) value { return interp.Range(0.0, c.Arg(0), 1.0) }},
		{"each_with_index", func(c *call) value {
			return interp.Array(interp.Transform(interp.Numbered(c.Elements(c.Arg(0)), 0), func(item *interp.Item) {
				item.Value = interp.Array(interp.Reversed(c.Elements(item.Value)))
			}))
		}},
		{"filter_map", func(c *call) value { return c.Call(loose.Function("compact"), loose.Method("map")(c)) }},
		{"captures", func(c *call) value { return c.Slice(c.Arg(0), 1.0, nil) }},
		{"fetch", fetch},
	}.Find(name)
}

func fetch(c *call) value {
	return c.ForEach(c.Index(c.Arg(0), c.Arg(1)), func(found value) value {
		switch {
		case found != interp.None:
			return found
		case loose.Block(c) != nil:
			return yield(c, c.Arg(1))
		}
		c.Require(engine.StatusOf(c.Arg(2) != nil), "KeyError")
		return c.Arg(2)
	})
}
