package javascript

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// The files that a loader tries, the one that wins first. MODE is such as "development".
const (
	nextFiles = ".env.MODE.local .env.local .env.MODE .env" // Bun's too
	flowFiles = ".env.MODE.local .env.MODE .env.local .env .env.defaults"
)

func filesForMode(files, dir, mode string) (paths []string) {
	for file := range strings.FieldsSeq(files) {
		if file != ".env.local" || mode != "test" {
			paths = append(paths, path.Join(dir, strings.ReplaceAll(file, "MODE", mode)))
		}
	}
	return paths
}

// dotenvLoader finds the main function of a package that reads .env files, and says whether the import itself calls it.
func dotenvLoader(module string) (load value, onImport bool) {
	name, onImport := strings.CutSuffix(strings.TrimSuffix(module, ".js"), "/config")
	switch name {
	case "dotenv", "dotenv-expand", "dotenv-safe", "@dotenvx/dotenvx":
		return function(loadDotenv), onImport
	case "dotenv-flow":
		return function(loadDotenvFlow), onImport
	case "@next/env":
		return function(loadNextEnv), false
	}
	if strings.Contains(name, "std") && !strings.HasPrefix(name, ".") && strings.Contains(name, "/dotenv") { // by its URL or its name in JSR
		return function(loadDenoEnv), strings.HasPrefix(path.Base(name), "load")
	}
	return nil, false
}

func dotenvMember(load value, name string) value {
	switch name {
	case "config", "configDotenv", "load", "loadSync", "loadEnvConfig":
		return load
	case "parse":
		return function(parseEnv)
	case "expand": // references are expanded as a file is read
		return interp.Identity()
	case "get":
		return function(getenv)
	}
	return nil
}

func loadDotenv(c *call) value {
	given := cmp.Or[value](option(c, "path"), variable(c, "DOTENV_PATH"), variable(c, "DOTENV_CONFIG_PATH"), ".env")
	override := cmp.Or[value](option(c, "override"), option(c, "overload"), variable(c, "DOTENV_OVERRIDE"), variable(c, "DOTENV_CONFIG_OVERRIDE"), "false")
	return c.ForEach(given, func(given value) value {
		var files []string
		found := engine.Success
		for _, file := range flatten(c.Machine, interp.Words(given)) {
			files = append(files, c.Text(file.Value))
			found = found.AllOf(c.Context().Presence(c.Text(file.Value)))
		}
		return interp.NewRecord("parsed", loadFiles(c, files, override != "false"), "error", interp.Bool(found.Not()))
	})
}

func loadDotenvFlow(c *call) value {
	dir := cmp.Or[value](option(c, "path"), variable(c, "DOTENV_FLOW_PATH"), ".")
	mode := cmp.Or[value](option(c, "node_env"), variable(c, "NODE_ENV"), option(c, "default_node_env"), "")
	return interp.NewRecord("parsed", loadFiles(c, filesForMode(flowFiles, c.Text(dir), c.Text(mode)), false))
}

func loadNextEnv(c *call) value {
	mode := "production"
	if variable(c, "NODE_ENV") == "test" {
		mode = "test"
	} else if c.Truth(c.Arg(1)).MaySucceed() {
		mode = "development"
	}
	parsed := loadFiles(c, filesForMode(nextFiles, c.Str(0), mode), false)
	return interp.NewRecord("parsedEnv", parsed, "combinedEnv", c.Environ(tree.Record))
}

func loadDenoEnv(c *call) value {
	file := c.Text(cmp.Or[value](option(c, "envPath"), ".env"))
	if option(c, "export") != nil {
		return loadFiles(c, []string{file}, false)
	}
	return interp.NewObject(tree.Record, c.DotenvFile(file))
}

// loadFiles adds files to the environment, and returns what they assign. The first wins, or with override the last.
func loadFiles(c *call, files []string, override bool) value {
	parsed := interp.NewRecord()
	for _, file := range files {
		entries := interp.NewObject(tree.Record, c.LoadDotenv(file, override, tree.Record))
		if !override {
			c.Update(entries, parsed)
		}
		c.Update(parsed, entries)
	}
	return parsed
}

func parseEnv(c *call) value { return interp.NewObject(tree.Record, c.DotenvValues(c.Arg(0))) }

func getenv(c *call) value { return c.Index(c.Environ(tree.Record), c.Arg(0)) }

func variable(c *call, name string) value { return c.Field(c.Environ(tree.Record), name) }

// option returns a field of the first argument, or nil if that is missing or false.
func option(c *call, name string) value {
	if given := c.Field(c.Arg(0), name); c.Truth(given).MaySucceed() {
		return given
	}
	return nil
}
