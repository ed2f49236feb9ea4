package python

import (
	"cmp"
	"path"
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
	case "time.sleep":
		return procedure(func(*call) { m.Drain() })
	case "functools.wraps":
		return interp.Returning(interp.Identity())
	case "functools.cache", "functools.lru_cache", "dataclasses.dataclass":
		return decorator(func(_ string, f value) value { return f })
	case "functools.cached_property":
		return function(styled(interp.Getter))
	case "collections.deque":
		return builtinType(m, "list")
	case "collections.OrderedDict":
		return builtinType(m, "dict")
	case "importlib.util.module_from_spec":
		return interp.Identity()
	case "importlib.util.spec_from_file_location":
		return function(moduleSpec)
	case "unittest.mock", "importlib.util":
		return library(m, name)
	case "unittest.mock.patch":
		return function(patch)
	}
	return interp.Modelled(dataFunction(name), controlFunction(name))
}

func dataFunction(name string) func(*call) value {
	switch name {
	case "json.loads":
		return func(c *call) value { return c.ParseJSON(c.Str(0), tree.Dict) }
	case "json.load":
		return func(c *call) value {
			return c.Call(function(dataFunction("json.loads")), c.Call(c.Attr(c.Arg(0), "read")))
		}
	case "json.dumps":
		return func(c *call) value { return c.JSON(c.Arg(0)) }
	case "json.dump":
		return func(c *call) value { return c.Call(c.Attr(c.Arg(1, "fp"), "write"), c.JSON(c.Arg(0))) }
	case "base64.b64decode":
		return func(c *call) value { return interp.Decode(c.Str(0), "base64") }
	case "types.SimpleNamespace":
		return func(c *call) value { return interp.NewObject(tree.Record, c.Named) }
	case "collections.namedtuple":
		return namedTuple
	case "shlex.split":
		return func(c *call) value { return interp.Pieces(shellWords(c.Str(0))) }
	case "shlex.quote":
		return func(c *call) value { return engine.Quote(c.Str(0)) }
	case "shlex.join":
		return func(c *call) value {
			return c.JoinText(interp.Transform(c.Elements(c.Arg(0)), func(i *item) { i.Value = engine.Quote(c.Text(i.Value)) }), " ")
		}
	case "textwrap.dedent":
		return func(c *call) value { return dedent(c.Str(0)) }
	case "fnmatch.fnmatch":
		return func(c *call) value {
			flat := strings.NewReplacer("/", "\x00")
			if matched, err := path.Match(flat.Replace(c.Str(1)), flat.Replace(c.Str(0))); err == nil && engine.AllKnown(c.Texts()) {
				return matched
			}
			return unknown
		}
	case "itertools.chain":
		return func(c *call) value {
			return c.Collect(interp.Words(c.List...), func(list value, add func(value)) { c.Each(c.Elements(list), add) })
		}
	case "collections.defaultdict":
		return func(c *call) value {
			dict := interp.NewObject(tree.Dict, nil)
			c.SetState(dict, "default", cmp.Or[value](c.Arg(0), unknown))
			return dict
		}
	}
	return nil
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
	blank := text[:len(text)-len(strings.TrimLeft(text, space))]
	margin := blank[strings.LastIndexByte(blank, '\n')+1:]
	return strings.ReplaceAll("\n"+text, "\n"+margin, "\n")[1:]
}

func controlFunction(name string) func(*call) value {
	switch name {
	case "importlib.import_module":
		return func(c *call) value { return importModule(c.Machine, c.Str(0), "") }
	case "runpy.run_path":
		return runPath
	case "resource.prlimit":
		return func(c *call) value { return setLimit(c, c.Arg(0), c.Arg(2)) }
	case "functools.partial":
		return func(bound *call) value {
			return function(func(c *call) value {
				return c.Invoke(bound.Arg(0), interp.Args{List: slices.Concat(bound.From(1).List, c.List), Named: slices.Concat(c.Named, bound.Named), Open: c.Open})
			})
		}
	case "contextlib.contextmanager", "contextlib.asynccontextmanager":
		return func(decorated *call) value {
			return function(func(c *call) value {
				return interp.NewRecord("__enter__", interp.Returning(interp.AnyOf(c.Elements(c.Invoke(decorated.Arg(0), c.Args)))))
			})
		}
	case "unittest.main":
		return func(c *call) value {
			for _, class := range c.Classes() {
				c.Escape(class)
			}
			return c.Opaque(interp.Args{})
		}
	case "inspect.signature", "inspect.getsource", "inspect.getdoc", "inspect.getmembers":
		return func(*call) value { return unknown } // they look at a function without calling it
	case "pty.fork":
		return func(c *call) value { return interp.Pair(c.Fork(), unknown) }
	case "pexpect.run", "pexpect.spawn":
		return func(c *call) value {
			argv := append(interp.Words(shellWords(c.Str(0))...), c.Elements(c.Arg(1, "args"))...)
			return popen(c.Machine, interp.Command{Via: name, Argv: argv, Capture: true})
		}
	}
	return nil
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
