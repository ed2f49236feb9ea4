package runners

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A manifest is a package.json.
type manifest struct {
	Name           string          `json:"name"`
	Version        string          `json:"version"`
	PackageManager string          `json:"packageManager"`
	Scripts        scripts         `json:"scripts"`
	Config         map[string]any  `json:"config"`
	Workspaces     json.RawMessage `json:"workspaces"`

	dir  string
	home engine.Home
}

type script struct{ name, command string }

// scripts keep the file's order, in which patterns run them.
type scripts []script

// UnmarshalJSON implements json.Unmarshaler.
func (s *scripts) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if start, err := decoder.Token(); err != nil || start != json.Delim('{') {
		return err
	}
	for decoder.More() {
		name, err := decoder.Token()
		var value any
		if err == nil {
			err = decoder.Decode(&value)
		}
		if err != nil {
			return err
		}
		if command, ok := value.(string); ok {
			*s = append(*s, script{fmt.Sprint(name), command})
		}
	}
	return nil
}

func (s scripts) command(name string) (string, bool) {
	for _, script := range slices.Backward(s) {
		if script.name == name {
			return script.command, true
		}
	}
	return "", false
}

func (m *manifest) has(name string) bool {
	_, ok := m.Scripts.command(name)
	return ok
}

// inPackage calls use with the package that holds c.Dir. Outside any, that is an empty one.
func inPackage(c engine.Context, use func(*manifest) engine.Result) engine.Result {
	file := c.FindUpward("package.json")
	if file == "" {
		return use(&manifest{dir: c.Dir})
	}
	return withManifest(c, file, use)
}

func withManifest(c engine.Context, file string, use func(*manifest) engine.Result) engine.Result {
	return c.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		m := &manifest{dir: path.Dir(file), home: home}
		_ = json.Unmarshal([]byte(text), m) // a field of another type spoils only itself
		return use(m)
	})
}

// A scriptRunner runs scripts as one package manager does.
type scriptRunner struct {
	engine.Context
	skipsHooks bool // no pre and post steps
	ifPresent  bool
}

// run runs a script between its pre and post steps.
func (r scriptRunner) run(m *manifest, name string, args []string) engine.Result {
	switch {
	case !engine.Known(name):
		return engine.Unmodelled()
	case !m.has(name) && r.ifPresent:
		return engine.Result{}
	case !m.has(name):
		return engine.Result{Out: engine.Text(engine.Unknown), Status: engine.Undecided}
	case r.skipsHooks:
		return r.step(m, name, args)
	}
	return r.steps(m, []string{"pre" + name, name, "post" + name}, args)
}

// steps runs those of the scripts that exist, until one fails. The middle one gets the arguments.
func (r scriptRunner) steps(m *manifest, names, args []string) engine.Result {
	var result engine.Result
	doubtful := false
	for i, name := range names {
		if !m.has(name) {
			continue
		}
		var given []string
		if i == len(names)/2 {
			given = args
		}
		if result = result.Then(r.step(m, name, given)); !result.Status.MaySucceed() {
			return result
		}
		r.StopOnFailure()
		doubtful = doubtful || result.Status.MayFail()
	}
	if doubtful {
		result.Status = engine.Undecided
	}
	return result
}

func (r scriptRunner) step(m *manifest, name string, args []string) engine.Result {
	command, _ := m.Scripts.command(name)
	c := withLocalPrograms(r.Context, m.dir).Enter("script "+name, m.home)
	c.Dir = m.dir
	for _, pair := range [][2]string{
		{"INIT_CWD", r.Dir}, {"npm_lifecycle_event", name}, {"npm_package_name", m.Name}, {"npm_package_version", m.Version},
	} {
		c = c.Setenv(pair[0], engine.Text(pair[1]))
	}
	for key, value := range m.Config {
		if strings.Contains(command, key) {
			c = c.Setenv("npm_package_config_"+key, engine.Text(fmt.Sprint(value)))
		}
	}
	return c.Shell(withArguments(command, args))
}

// withLocalPrograms puts each node_modules/.bin from dir upward on PATH.
func withLocalPrograms(c engine.Context, dir string) engine.Context {
	separator, search := ":", c.Getenv("PATH")
	if c.OS() == topology.Windows {
		separator = ";"
	}
	var bins []string
	for ; engine.Known(dir) && dir != path.Dir(dir); dir = path.Dir(dir) {
		if bin := dir + "/node_modules/.bin"; !strings.Contains(search, bin) && c.Stat(bin).Dir {
			bins = append(bins, bin)
		}
	}
	if len(bins) == 0 {
		return c
	}
	return c.Setenv("PATH", engine.Text(strings.Join(append(bins, search), separator)))
}

// install runs the project's own lifecycle scripts. Those of its dependencies are not on disk yet.
func (r scriptRunner) install(m *manifest) engine.Result {
	if !r.skipsHooks {
		r.steps(m, []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}, nil)
	}
	return engine.Unmodelled()
}

// lifecycle runs the scripts around one of the package manager's own commands.
func (r scriptRunner) lifecycle(m *manifest, command string, operands []string) engine.Result {
	switch {
	case r.skipsHooks:
	case command == "pack":
		r.steps(m, []string{"prepack", "prepare", "postpack"}, nil)
	case command == "publish":
		r.steps(m, []string{"prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"}, nil)
	case command == "version" && len(operands) > 0:
		r.steps(m, []string{"preversion", "version", "postversion"}, nil)
	}
	return engine.Unmodelled()
}

// named runs a script as `npm run` does, which has defaults for two names.
func (r scriptRunner) named(m *manifest, name string, args []string) engine.Result {
	switch {
	case m.has(name):
	case name == "restart":
		r.steps(m, []string{"prerestart"}, nil)
		optional := r
		if optional.ifPresent = true; optional.run(m, "stop", nil).Status.MaySucceed() {
			r.named(m, "start", args)
			r.steps(m, []string{"postrestart"}, nil)
		}
		return engine.Unmodelled()
	case name == "start" && r.Stat(m.dir+"/server.js").Exists.MaySucceed():
		withDefault := *m
		withDefault.Scripts = append(slices.Clip(m.Scripts), script{"start", "node server.js"})
		m = &withDefault
	}
	return r.run(m, name, args)
}
