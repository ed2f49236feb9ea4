package compat

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// usersFiles are there before anything is installed, in formatting that a careless editor would lose.
var usersFiles = map[string]string{
	"~/.claude/settings.json":         "{\n\t\"model\": \"opus\",\n\t\"hooks\": {}\n}",
	"~/.codex/config.toml":            "# mine\r\nmodel = \"x\"\r\n",
	"~/.gemini/settings.json":         "{\n    // mine\n    \"hooks\": {\"BeforeTool\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}]}\n}\n",
	"~/.qwen/settings.json":           "\uFEFF{\"z\": 1, \"a\": 2}\n",
	"~/.pi/agent/settings.json":       "{}",
	"./.claude/settings.json":         "",
	"./.cursor/hooks.json":            `{"version":1,"hooks":{"stop":[{"command":"true"}]}}`,
	"/etc/codex/requirements.toml":    "# the administrator's\n[features]\nother = true\n",
	"/etc/gemini-cli/settings.json":   "{\n  \"general\": {}\n}\n",
	"/etc/opencode/opencode.json":     "{\"plugin\": [\"theirs\"]}\n",
	"/etc/grok/managed_config.toml":   "x = 1",
	"./.github/hooks/the-users.json":  "{}\n",
	"~/.code_puppy/plugins/theirs.py": "",
}

type hookReport struct {
	Scope                                 string
	Installed, Enabled, Trusted, Isolated bool
	Watches, Outdated                     bool
	DeniesSample                          bool `json:"denies_sample"`
}

// installedHooks reads doctor's report, which has run each hook's own command line on a sample self-kill.
func (m *machine) installedHooks(report string) map[string]hookReport {
	m.t.Helper()
	var parsed struct {
		Checks []struct {
			Name string
			Hook hookReport
		}
	}
	testenv.Must(m.t, json.Unmarshal([]byte(report), &parsed))
	hooks := map[string]hookReport{}
	for _, check := range parsed.Checks {
		if check.Hook.Installed {
			hooks[check.Name+" "+check.Hook.Scope] = check.Hook
		}
	}
	return hooks
}

// files returns all that is in the home directory, the project and /etc, but for guardctl's own state.
func (m *machine) files() map[string]string {
	m.t.Helper()
	files := map[string]string{}
	for _, root := range []string{m.Home, m.Project, "/etc"} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if path == filepath.Join(m.Home, ".local") {
				return fs.SkipDir
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			files[path] = info.Mode().String()
			if entry.Type().IsRegular() {
				files[path] += " " + m.read(path)
			}
			return nil
		})
		testenv.Must(m.t, err)
	}
	return files
}

// installEverywhere installs for each runtime that the release knows, in each scope that it has. It returns them by scope.
func (m *machine) installEverywhere() map[string][]string {
	m.t.Helper()
	_, list, _ := strings.Cut(m.Must("guardhook", "--help"), "RUNTIME is one of: ")
	list, _, _ = strings.Cut(list, ", generic")
	installed := map[string][]string{}
	for _, scope := range []string{"user", "project", "managed"} {
		for runtime := range strings.SplitSeq(list, ", ") {
			if m.guardctl("install", runtime, "--scope", scope).status == 0 {
				installed[scope] = append(installed[scope], runtime)
			}
		}
	}
	m.Must("guardctl", "install", "--isolate", "claude-code", "opencode", "pi")
	return installed
}

func TestInstalledHooks(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for name, reinstall := range map[string]bool{"uninstall": false, "install and uninstall": true} {
			t.Run(name, func(t *testing.T) {
				withMachine(t, r, "claude-code", func(m *machine) { testInstalledHooks(m, reinstall) })
			})
		}
	})
}

func testInstalledHooks(m *machine, reinstall bool) {
	for path, content := range usersFiles {
		m.Write(strings.NewReplacer("~/", m.Home+"/", "./", m.Project+"/").Replace(path), content)
	}
	original := m.files()
	installed := m.installEverywhere()
	report := m.guardctl("doctor", "--json").stdout
	before := m.installedHooks(report)
	if len(before) < 28 { // what the first release could install
		m.t.Fatalf("the release installed only %v", installed)
	}

	m.upgrade()
	if reinstall {
		for scope, runtimes := range installed {
			m.Must(append([]string{"guardctl", "install", "--scope", scope}, runtimes...)...)
		}
	}
	newReport := m.guardctl("doctor", "--json").stdout
	m.expectFieldsKept("doctor --json", report, newReport)
	after := m.installedHooks(newReport)
	for name, old := range before {
		hook := after[name]
		guards := hook.Enabled && hook.Trusted && hook.DeniesSample && hook.Isolated == old.Isolated
		if !guards || reinstall && (hook.Outdated || !hook.Watches) {
			m.t.Errorf("%s: %+v became %+v", name, old, hook)
		}
	}

	for scope := range installed {
		m.Must("guardctl", "uninstall", "--scope", scope)
	}
	left := m.files()
	paths := slices.Concat(slices.Collect(maps.Keys(original)), slices.Collect(maps.Keys(left)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if left[path] != original[path] {
			m.t.Errorf("%s was %q, and is %q", path, original[path], left[path])
		}
	}
}

// doctor runs neither a plugin's own code nor a shell's stand-in, so the runtimes that have one are started.
func TestPluginsAndStandIns(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for _, runtime := range []string{"claude-code", "opencode", "pi", "code-puppy"} {
			t.Run(runtime, func(t *testing.T) {
				withMachine(t, r, runtime, testPluginOrStandIn)
			})
		}
	})
}

func testPluginOrStandIn(m *machine) {
	m.Must("guardctl", "install", m.Name, "--isolate")
	m.upgrade()
	// Inside a boundary a self-kill is harmless and allowed, but this is not.
	results := m.Finish(m.Shell("guardctl uninstall"), m.Shell("readlink /proc/self/ns/pid"))
	m.expect("the refusal", results[0], "Blocked: ", "guardctl explain --id")
	m.expect("the harmless command's result", results[1], "pid:[")
	namespace, err := os.Readlink("/proc/self/ns/pid")
	testenv.Must(m.t, err)
	if m.Name != "code-puppy" && strings.Contains(results[1], namespace) {
		m.t.Error("the command ran outside the boundary")
	}
}
