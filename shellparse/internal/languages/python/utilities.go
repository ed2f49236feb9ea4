package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// utilityMember finds, by its full name, a member of one of the modules that have only a few modelled.
func utilityMember(m *machine, name string) value {
	switch name {
	case "platform.system":
		return interp.Returning(byOS(m, "Linux", "Darwin", "Windows"))
	case "getpass.getuser":
		return osMember(m, "getlogin")
	case "functools.wraps":
		return interp.Returning(interp.Identity())
	case "functools.cache", "functools.lru_cache", "dataclasses.dataclass":
		return decorator(func(_ string, f value) value { return f })
	case "collections.deque":
		return builtinType(m, "list")
	case "collections.OrderedDict":
		return builtinType(m, "dict")
	case "unittest.mock", "importlib.util":
		return library(m, name)
	}
	return interp.Modelled(dataFunction(name), controlFunction(name))
}

func dataFunction(name string) func(*call) value {
	return interp.Library{
		{"json.loads", func(c *call) value { return c.ParseJSON(c.Str(0), tree.Dict) }},
		{"json.load", func(c *call) value {
			return c.Call(utilityMember(c.Machine, "json.loads"), c.Call(c.Attr(c.Arg(0), "read")))
		}},
		{"json.dumps", func(c *call) value { return c.JSON(c.Arg(0)) }},
		{"json.dump", func(c *call) value { return c.Call(c.Attr(c.Arg(1, "fp"), "write"), c.JSON(c.Arg(0))) }},
		{"base64.b64decode", func(c *call) value { return interp.Decode(c.Str(0), "base64") }},
		{"codecs.decode", func(c *call) value {
			if strings.HasPrefix(c.Str(1), "rot") {
				return unknown
			}
			return interp.Decode(c.Str(0), strings.TrimSuffix(c.Str(1), "_codec"))
		}},
		{"binascii.unhexlify", func(c *call) value { return interp.Decode(c.Str(0), "hex") }},
		{"types.SimpleNamespace", func(c *call) value { return interp.NewObject(tree.Record, c.Named) }},
		{"collections.namedtuple", namedTuple},
		{"shlex.split", func(c *call) value { return interp.Pieces(engine.SplitWords(c.Str(0))) }},
		{"shlex.quote", func(c *call) value { return engine.Quote(c.Str(0)) }},
		{"shlex.join", func(c *call) value {
			return c.JoinText(interp.Transform(c.Elements(c.Arg(0)), func(i *item) { i.Value = engine.Quote(c.Text(i.Value)) }), " ")
		}},
		{"textwrap.dedent", func(c *call) value { return dedent(c.Str(0)) }},
		{"fnmatch.fnmatch", func(c *call) value {
			return interp.Bool(engine.MatchPath(c.Str(1), c.Str(0)))
		}},
		{"random.choice", func(c *call) value { return c.Index(c.Arg(0), unknown) }},
		{"itertools.chain", func(c *call) value {
			return c.Collect(interp.Words(c.List...), func(list value, add func(value)) { c.Each(c.Elements(list), add) })
		}},
		{"collections.defaultdict", func(c *call) value {
			dict := interp.NewObject(tree.Dict, nil)
			c.SetState(dict, "default", cmp.Or[value](c.Arg(0), unknown))
			return dict
		}},
	}.Find(name)
}

func namedTuple(class *call) value {
	fields := class.Arg(1)
	if names, ok := fields.(string); ok {
		fields = interp.Fields(strings.ReplaceAll(names, ",", " "), -1)
	}
	return function(func(c *call) value {
		values := slices.Clone(c.Elements(fields))
		for i, field := range values {
			values[i] = item{Key: field.Value, Value: cmp.Or[value](c.Arg(i, c.Text(field.Value)), unknown)}
		}
		record := interp.NewObject(tree.Record, values)
		return &native{Elements: func() []item { return c.Values(record) }, Get: func(name string) value { return c.Field(record, name) }}
	})
}

// dedent takes the margin of the first line that has text from every line.
func dedent(text string) string {
	blank := text[:len(text)-len(strings.TrimLeft(text, " \t\r\n"))]
	margin := blank[strings.LastIndexByte(blank, '\n')+1:]
	return strings.ReplaceAll("\n"+text, "\n"+margin, "\n")[1:]
}

func controlFunction(name string) func(*call) value {
	return interp.Library{
		{"importlib.import_module", func(c *call) value { return importModule(c.Machine, c.Str(0), "") }},
		{"runpy.run_path", func(c *call) value { return runSource(c, c.Str(0)) }},
		{"runpy.run_module", func(c *call) value {
			return runSource(c, moduleFile(c.Context(), c.Str(0), "__main__", searchedDirs(c.Machine)...))
		}},
		{"operator.call", func(c *call) value { return c.Invoke(c.Arg(0), c.From(1)) }},
		{"pty.spawn", func(c *call) value { return waitStatus(c, c.Spawn(commandOf(c, name, c.Arg(0, "argv"), false))) }},
		{"resource.prlimit", func(c *call) value { return setLimit(c, c.Arg(0), c.Arg(2)) }},
		{"functools.partial", func(c *call) value { return interp.Partial(c.Arg(0), c.From(1)) }},
		{"contextlib.contextmanager,contextlib.asynccontextmanager", func(decorated *call) value {
			return function(func(c *call) value {
				return interp.NewRecord("__enter__", interp.Returning(interp.AnyOf(c.Elements(c.Invoke(decorated.Arg(0), c.Args)))))
			})
		}},
		{"time.sleep", interp.Action(func(c *call) { c.Drain() })},
		{"functools.cached_property", styled(interp.Getter)},
		{"importlib.util.module_from_spec", interp.Identity().Call},
		{"importlib.util.spec_from_file_location", moduleSpec},
		{"unittest.mock.patch", patch},
		{"unittest.main", func(c *call) value {
			for _, class := range c.Classes() {
				c.Escape(class)
			}
			return c.Opaque(interp.Args{})
		}},
		// These look at a function without calling it.
		{"inspect.signature,inspect.getsource,inspect.getdoc,inspect.getmembers", func(*call) value { return unknown }},
		{"pty.fork", func(c *call) value { return interp.Pair(c.Fork(), unknown) }},
		{"pexpect.run,pexpect.spawn", func(c *call) value {
			argv := append(interp.Words(engine.SplitWords(c.Str(0))...), c.Elements(c.Arg(1, "args"))...)
			return popen(c.Machine, interp.Command{Via: name, Argv: argv, Capture: true})
		}},
	}.Find(name)
}

// patch is unittest.mock.patch, under which a function of a modelled module does nothing.
func patch(c *call) value {
	parts := strings.Split(c.Str(0), ".")
	if len(parts) < 2 || library(c.Machine, parts[len(parts)-2]) == nil {
		return unknown
	}
	module, name := library(c.Machine, parts[len(parts)-2]), parts[len(parts)-1]
	original := c.Attr(module, name)
	set := func(to value) value { c.SetAttr(module, name, to); return unknown }
	return &native{
		Call: func(decorating *call) value {
			return function(func(c *call) value {
				set(unknown)
				defer set(original)
				c.Open = true
				return c.Invoke(decorating.Arg(0), c.Args)
			})
		},
		Get: func(method string) value {
			to := map[string]value{"__enter__": unknown, "start": unknown, "__exit__": original, "stop": original}[method]
			if to == nil {
				return nil
			}
			return function(func(*call) value { return set(to) })
		},
	}
}
