package javascript

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// resolveFile finds the source that a path means, or returns "".
func resolveFile(c engine.Context, base string) string {
	if !engine.Known(base) {
		return ""
	}
	typed := strings.TrimSuffix(base, "js") + "ts"
	for _, file := range []string{base, base + ".js", base + ".ts", base + ".json", typed, base + "/index.js", base + "/index.ts"} {
		if info := c.Stat(file); info.Exists.MaySucceed() && !info.Dir {
			return file
		}
	}
	return ""
}

// localFile resolves an import that names a file outside any installed package, or returns "".
func localFile(m *machine, name, from string) string {
	name = strings.TrimPrefix(name, "file://")
	if !strings.HasPrefix(name, ".") && !path.IsAbs(name) {
		return ""
	}
	c := m.Context()
	if from != "" {
		c.Dir = path.Dir(c.RealPath(from))
	}
	if strings.Contains(c.Abs(name), "/node_modules/") {
		return ""
	}
	return resolveFile(c, c.Abs(name))
}

func prepareModule(m *machine, scope *interp.Scope) value {
	exports := interp.NewRecord()
	module := interp.NewRecord("exports", exports)
	m.Define(scope, "module", module)
	m.Define(scope, "exports", exports)
	return module
}

func require(m *machine, name, from string) value {
	bare := strings.TrimPrefix(strings.TrimPrefix(name, "node:"), "npm:")
	if load, onImport := dotenvLoader(bare); onImport {
		m.Call(load, interp.NewRecord("export", true))
	}
	if module := library(m, bare); module != nil {
		return module
	}
	file := localFile(m, name, from)
	switch {
	case file == "":
		m.Risk()
		return interp.Blur(name)
	case path.Ext(file) == ".json":
		return m.Call(jsonMember("parse"), m.ReadFile(file, noFile))
	}
	return m.Attr(m.Import(file, func(scope *interp.Scope) value { return prepareModule(m, scope) }), "exports")
}

func requireFunction(m *machine, scope *interp.Scope) value {
	return &native{
		Call: func(c *call) value { return require(m, c.Str(0), scope.Module().File) },
		Get:  func(name string) value { return map[string]value{"main": m.Once("main module", nil)}[name] },
	}
}

// importedMember is a name of a module as an import statement sees it.
func importedMember(c *call) value {
	module, name := c.Arg(0), c.Str(1)
	if name == "*" {
		return module
	}
	if found := c.FindAttr(module, name); found != nil {
		return found
	} else if name == "default" {
		return module
	}
	return unknown
}

func export(c *call, scope *interp.Scope) {
	exports, ok := c.Variable(scope.Module(), "exports").(*object)
	switch {
	case !ok || exports.Kind != tree.Record:
	case c.Str(0) == "*":
		c.Update(exports, c.Arg(1))
	default:
		c.Put(exports, c.Str(0), c.Arg(1))
	}
}

// importedFiles takes any quoted relative path for an import.
func importedFiles(m *machine, text, file string) (files []string) {
	const longestPath = 200
	for {
		at := strings.Index(text, "./")
		if at < 0 {
			return files
		}
		start := len(strings.TrimRight(text[:at], "."))
		length := strings.IndexAny(text[start:min(len(text), start+longestPath)], "'\"\n")
		if start > 0 && length > 0 && text[start-1] == text[start+length] {
			m.Context().Spend(1)
			if found := localFile(m, text[start:start+length], file); found != "" {
				files = append(files, found)
			}
		}
		text = text[at+len("./"):]
	}
}

// library returns a modelled module, or nil.
func library(m *machine, name string) value {
	members := libraryMembers(name)
	if members == nil {
		return nil
	}
	module := &native{Call: packageFunction(name)}
	module.Get = func(member string) value {
		if member == "default" {
			return module
		}
		return members(m, member)
	}
	return m.Once("module "+name, func() value { return module })
}

func libraryMembers(module string) func(m *machine, name string) value {
	switch module {
	case "process":
		return processMember
	case "child_process", "cross-spawn":
		return childProcessMember
	case "fs", "fs-extra", "fs/promises":
		return fileSystemMember
	case "path", "path/posix":
		return pathMember
	case "os", "util", "url", "module", "readline", "vm", "worker_threads":
		return utilityMember
	case "bun", "deno", "execa", "zx", "zx/globals", "shelljs", "tree-kill", "fkill", "kill-port":
		return func(m *machine, name string) value { return packageMember(m, module, name) }
	}
	if load, _ := dotenvLoader(module); load != nil {
		return func(_ *machine, name string) value { return dotenvMember(load, name) }
	}
	return nil
}

func utilityMember(m *machine, name string) value {
	switch name {
	case "homedir":
		return interp.Returning(m.Home())
	case "tmpdir":
		return interp.Returning(cmp.Or(m.Context().Getenv("TMPDIR"), "/tmp"))
	case "platform":
		return interp.Returning(processMember(m, name))
	case "EOL":
		return "\n"
	case "constants":
		return interp.NewRecord("signals", interp.Module(m.SignalNumber))
	}
	return interp.Library{
		{"promisify", promisify},
		{"parseEnv", parseEnv},
		{"parseArgs", parseArgs},
		{"format", formatLine},
		{"fileURLToPath", func(c *call) value { return strings.TrimPrefix(c.Str(0), "file://") }},
		{"pathToFileURL", func(c *call) value { return fileURL(m.Context().Abs(c.Str(0))) }},
		{"createRequire", func(c *call) value {
			return requireFunction(m, interp.NewScope(strings.TrimPrefix(c.Str(0), "file://")))
		}},
		{"runInThisContext,runInNewContext,runInContext", func(c *call) value { return m.Eval(c.Str(0), interp.NewScope("")) }},
		{"Worker", func(c *call) value {
			if m.Field(c.Arg(1), "eval") == true {
				m.Isolated(func() { m.Eval(c.Str(0), interp.NewScope("")) })
			}
			return m.Opaque(interp.Args{})
		}},
		{"createInterface", func(c *call) value { return lineReader(m, m.Field(c.Arg(0), "input")) }},
	}.Function(name)
}

func fileURL(file string) value {
	return &native{Data: file, Get: func(name string) value {
		return map[string]value{"href": "file://" + file, "pathname": file}[name]
	}}
}
