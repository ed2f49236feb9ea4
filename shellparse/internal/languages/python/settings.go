package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/loose"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// settingsLibrary returns a package that reads .env files, or nil. Such a package
// looks for them from the file that calls it, which is taken to be the one that imports it.
// Under `python -c`, python-dotenv looks from the working directory instead.
func settingsLibrary(m *machine, module, importer string) value {
	dir := m.Context().Dir
	if importer != "" && (m.Source.Path != "" || !strings.HasPrefix(module, "dotenv")) {
		dir = path.Dir(importer)
	}
	switch module {
	case "dotenv", "dotenv.main":
		return interp.Module(func(name string) value { return interp.Modelled(dotenvFunction(dir, name)) })
	case "decouple":
		config := func(c *call) value { return decoupleConfig(m, c.Arg(0, "repository")) }
		found := dotenvValues(m, findUpwards(m, dir, "settings.ini", ".env"))
		return interp.NewRecord("config", decoupleConfig(m, found), "Config", function(config), "RepositoryEnv", function(dotenvFunction(dir, "dotenv_values")))
	case "starlette.config":
		config := func(c *call) value { return decoupleConfig(m, dotenvValues(m, c.Str(0, "env_file"))) }
		return interp.NewRecord("Config", function(config))
	case "environs", "environ":
		class := envReader(m, dir, interp.Args{})
		class.Call = func(c *call) value { return envReader(m, dir, c.Args) }
		return interp.NewRecord("Env", class, "env", envReader(m, dir, interp.Args{}))
	case "pydantic", "pydantic_settings":
		return interp.NewRecord("BaseSettings", &native{Inherit: settingsMember}, "SettingsConfigDict", builtinType(m, "dict"), "Field", function(field))
	}
	return nil
}

// findUpwards returns the nearest file with one of the names, or "".
func findUpwards(m *machine, dir string, names ...string) string {
	for below := ""; dir != below; dir = path.Dir(dir) {
		for _, name := range names {
			if file := interp.JoinPath(dir, name); m.IsFile(file) || !engine.Known(file) {
				return file
			}
		}
		below = dir
	}
	return ""
}

func dotenvValues(m *machine, file string) *object {
	return interp.NewObject(tree.Dict, m.DotenvFile(file))
}

func dotenvFunction(dir, name string) func(*call) value {
	file := func(c *call) string {
		if given := c.Arg(0, "dotenv_path"); !interp.IsNone(given) {
			return c.Text(given)
		}
		if c.Flag("stream") {
			return c.Text(c.Attr(c.Arg(-1, "stream"), "name"))
		}
		return findUpwards(c.Machine, dir, ".env")
	}
	return interp.Library{
		{"load_dotenv", func(c *call) value { return len(c.LoadDotenv(file(c), c.Flag("override"), tree.Dict)) > 0 }},
		{"dotenv_values", func(c *call) value { return dotenvValues(c.Machine, file(c)) }},
		{"get_key", func(c *call) value { return c.Field(dotenvValues(c.Machine, file(c)), c.Str(1, "key_to_get")) }},
		{"find_dotenv", func(c *call) value {
			start := dir
			if c.Flag("usecwd") {
				start = c.Context().Dir
			}
			return findUpwards(c.Machine, start, cmp.Or(c.Str(0, "filename"), ".env"))
		}},
	}.Find(name)
}

// setting converts the first value that the sources have for a name, or else gives the fallback. With neither it throws.
func setting(m *machine, name string, fallback, cast value, sources ...[]item) (found value) {
	for _, source := range sources {
		text, present := m.Lookup(interp.NewObject(tree.Dict, source), name)
		if text != nil {
			found = interp.Join(found, m.ForEach(text, func(text value) value { return castSetting(m, text, cast) }))
		}
		if present == engine.Success {
			return found
		}
	}
	m.Require(engine.StatusOf(found != nil || fallback != nil), "KeyError")
	return interp.Join(found, fallback)
}

func castSetting(m *machine, text, cast value) value {
	switch {
	case interp.IsNone(cast):
		return text
	case interp.Is(cast, "bool") != nil && engine.Known(m.Text(text)):
		return slices.Contains([]string{"1", "true", "yes", "on", "y", "t"}, strings.ToLower(m.Text(text)))
	case interp.Is(cast, "list") != nil:
		return interp.Split(m.Text(text), ",", -1)
	}
	return m.Call(cast, text)
}

func environment(m *machine) []item { return m.Items(m.Environ(tree.Dict)) }

func decoupleConfig(m *machine, repository value) value {
	return function(func(c *call) value {
		return setting(m, c.Str(0), c.Arg(1, "default"), c.Arg(2, "cast"), environment(m), m.Entries(repository))
	})
}

// envReader is the Env of environs and of django-environ, whose options give a variable's (type, default).
func envReader(m *machine, dir string, options interp.Args) *native {
	reader := &native{}
	read := func(c *call, cast value) value {
		fallback := c.Arg(1, "default")
		if scheme, ok := options.Arg(-1, c.Str(0)).(*object); ok {
			cast = cmp.Or(cast, m.Index(scheme, 0.0))
			fallback = cmp.Or(fallback, m.Index(scheme, 1.0))
		}
		prefix := m.State(reader, "prefix", cmp.Or[value](options.Arg(-1, "prefix"), ""))
		return setting(m, m.Text(prefix)+c.Str(0), fallback, cast, environment(m))
	}
	reader.Call = func(c *call) value { return read(c, c.Arg(-1, "cast")) }
	reader.Get = func(name string) value {
		switch name {
		case "read_env":
			return procedure(func(c *call) {
				file := m.Context().Abs(cmp.Or(c.Str(0, "path", "env_file"), dir+"/.env"))
				m.LoadDotenv(findUpwards(m, path.Dir(file), path.Base(file)), c.Flag("override") || c.Flag("overwrite"), tree.Dict)
			})
		case "str", "int", "float", "bool", "list":
			return function(func(c *call) value { return read(c, builtinType(m, name)) })
		case "prefixed":
			return procedure(func(*call) { m.SetState(reader, "prefix", unknown) })
		}
		return nil
	}
	return reader
}

// settingsMember is the constructor of pydantic's BaseSettings, which reads each field from a variable of its name.
func settingsMember(settings value, name string) value {
	if name != "__init__" {
		return nil
	}
	return procedure(func(c *call) {
		config := cmp.Or(c.FindAttr(settings, "model_config"), c.FindAttr(settings, "Config"))
		option := func(name string) value { return cmp.Or[value](c.Field(config, name), c.FindAttr(config, name), "") }
		var variables []item
		for _, file := range loose.OneOrMany(c, cmp.Or(c.Arg(-1, "_env_file"), option("env_file"))) {
			variables = append(variables, c.DotenvFile(c.Text(file.Value))...)
		}
		variables = interp.Transform(append(variables, environment(c.Machine)...), func(i *item) { i.Key = strings.ToLower(c.Text(i.Key)) })
		for _, name := range interp.DeclaredFields(settings) {
			fallback := cmp.Or[value](c.FindAttr(settings, name), unknown)
			variable := c.Text(option("env_prefix")) + name
			if aliased := interp.Is(fallback, "aliased"); aliased != nil {
				variable = c.Text(c.State(aliased, "alias", unknown))
				fallback = aliased.Data
			}
			found := setting(c.Machine, strings.ToLower(variable), fallback, typeLike(c.Machine, fallback), variables)
			c.SetAttr(settings, name, cmp.Or(c.Arg(-1, name), found))
		}
	})
}

// field is pydantic's Field, which stands for its default.
func field(c *call) value {
	fallback := c.Arg(0, "default")
	if interp.IsNone(fallback) {
		fallback = unknown
	}
	alias := c.Arg(-1, "alias", "validation_alias", "env")
	if alias == nil {
		return fallback
	}
	aliased := &native{Kind: "aliased", Data: fallback}
	c.SetState(aliased, "alias", alias)
	return aliased
}

// typeLike is the conversion for a field with a default, since annotations are not kept.
func typeLike(m *machine, fallback value) value {
	if _, isFlag := fallback.(bool); isFlag {
		return builtinType(m, "bool")
	}
	return function(func(c *call) value { return interp.Numeric(c.Arg(0)) })
}
