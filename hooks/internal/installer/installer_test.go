package installer

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/system/boundary"
)

// newJob returns a job on an empty machine, all of which lies under Machine.Root.
func newJob(t *testing.T, name string, scope adapter.Scope) Job {
	t.Helper()
	root := t.TempDir()
	env := map[string]string{"ProgramData": "data", "ProgramFiles": "programs"}
	m := adapter.Machine{
		OS: "linux", Root: root, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "it's a $project"),
		Getenv: func(name string) string { return env[name] },
	}
	testenv.Must(t, errors.Join(os.Mkdir(m.Home, 0o755), os.Mkdir(m.Project, 0o755)))
	return Job{
		Adapter: adapter.Find(name), Machine: m, Scope: scope, StateDir: filepath.Join(m.Home, ".local", "state", "guardctl"),
		Front: launch.Front{Program: `/opt/it's "a" $dir/guardctl`, KillWords: []string{"kill"}, Watch: true},
	}
}

func do(t *testing.T, step func() (Outcome, error)) Outcome {
	t.Helper()
	outcome, err := step()
	if err != nil || len(outcome.Warnings) > 0 {
		t.Fatal(err, outcome.Warnings)
	}
	return outcome
}

func write(t *testing.T, path, content string) {
	t.Helper()
	testenv.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o600)))
}

func content(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (j Job) entries() []adapter.Entry { return j.Adapter.Entries(j.Machine, j.Scope) }

func (j Job) hook() Hook {
	hook, _ := inspect(j.Adapter, j.Machine, j.Scope)
	return hook
}

// tree describes everything on the job's machine.
func (j Job) tree() map[string]string {
	found := map[string]string{}
	_ = filepath.WalkDir(j.Machine.Root, func(path string, d fs.DirEntry, _ error) error {
		info, _ := d.Info()
		found[path] = fmt.Sprintf("%v %q", info.Mode(), content(path))
		return nil
	})
	return found
}

// roundTrip installs, installs again, and checks that removal restores the whole machine.
func roundTrip(t *testing.T, job Job, whileInstalled func()) {
	t.Helper()
	before := job.tree()
	dry := job
	dry.DryRun = true
	if planned := do(t, dry.Install); len(planned.Changes) == 0 || !maps.Equal(job.tree(), before) {
		t.Fatalf("a dry run planned %d changes, and left %v", len(planned.Changes), job.tree())
	}
	do(t, job.Install)
	whileInstalled()
	if again := do(t, job.Install); len(again.Changes) > 0 {
		t.Errorf("a second installation changed %s:\n%s", again.Changes[0].Path, again.Changes[0].After)
	}
	job.Front.Program = "/moved/guardhook"
	do(t, job.Install)
	if text := content(job.entries()[0].Path); strings.Contains(text, "/opt/") || !strings.Contains(text, "/moved/") {
		t.Errorf("after a move:\n%s", text)
	}
	do(t, job.Uninstall)
	if after := job.tree(); !maps.Equal(after, before) {
		t.Errorf("removal left\n%v\nwant\n%v", after, before)
	}
}

func TestEveryRuntimeScopeAndSystem(t *testing.T) {
	for _, a := range adapter.All {
		for _, scope := range adapter.Scopes {
			for _, system := range []string{"linux", "darwin", "windows"} {
				t.Run(fmt.Sprint(a.Name, "/", scope, "/", system), func(t *testing.T) {
					job := newJob(t, a.Name, scope)
					if job.Machine.OS = system; len(job.entries()) == 0 {
						if _, err := job.Install(); !errors.Is(err, ErrNoScope) || scope == adapter.User {
							t.Errorf("Install: %v", err)
						}
						return
					}
					if system == "linux" {
						job.StandIn = boundary.StandIn{Guardctl: "/bin/guardctl", Mechanism: boundary.PIDNS, Shell: "/bin/bash"}
					}
					roundTrip(t, job, func() {
						if hook := job.hook(); !hook.Live() || !hook.Watches || len(hook.Argv) == 0 || hook.Program != job.Front.Program || hook.Isolated != (system == "linux" && job.CanIsolate()) {
							t.Errorf("%+v", hook)
						}
					})
				})
			}
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const theirs = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo guardctl hook claude-code"}]}`
	samples := map[string][]string{
		".json": {
			"", " \r\n", "{}", "{ }\n", "\ufeff{}", "// nothing yet", `{"hooks":{}}`, `{"hooks":null}`, `{"version": 1}`, `{"env":{},"x":1,"hooks":{"PreToolUse":[]}}`,
			"\ufeff{\r\n\t// mine\r\n\t\"z\": \"é\\u00e9\", /* too */\r\n\t\"a\": [1.0,],\r\n}\r\n",
			"{\n    \"hooks\": {\n        \"PreToolUse\": [\n            " + theirs + " // mine\n        ]\n    }\n}",
			`{"disableAllHooks":false,"hooksConfig":{"enabled":true}}`,
		},
		".toml": {"", "a = 1", "\ufeff# mine\r\n[features]\r\nx = true\r\n\r\n", "[features]\nhooks = true\n", "[[hooks.PreToolUse]]\nmatcher = 'x'\n"},
	}
	for _, a := range adapter.All {
		for _, scope := range []adapter.Scope{adapter.User, adapter.Managed} {
			entries := newJob(t, a.Name, scope).entries()
			for i, entry := range entries {
				// Each file once, and fewer where files are slow to make.
				if i > 0 && entry.Path == entries[0].Path || runtime.GOOS == "windows" && scope == adapter.Managed {
					continue
				}
				if strings.HasSuffix(entry.Path, ".plugin.json") { // a manifest, which is guardctl's alone
					continue
				}
				for _, sample := range samples[filepath.Ext(entry.Path)] {
					job := newJob(t, a.Name, scope)
					job.StandIn = boundary.StandIn{Guardctl: "/bin/guardctl", Mechanism: boundary.Landlock, Shell: "/bin/bash"}
					path := job.entries()[i].Path
					write(t, path, sample)
					roundTrip(t, job, func() {
						now := content(path)
						if strings.Count(now, "mine") != strings.Count(sample, "mine") || strings.Contains(sample, "\r") && strings.Count(now, "\n") != strings.Count(now, "\r\n") {
							t.Errorf("%s: %q became %q", path, sample, now)
						}
						if hook := job.hook(); !hook.Live() && !strings.Contains(fmt.Sprint(hook.Problems), "which the runtime cannot read") {
							t.Errorf("%s: %q: %+v", path, sample, hook)
						}
					})
				}
			}
		}
	}
}

func TestRemovalKeepsLaterEdits(t *testing.T) {
	job := newJob(t, "claude-code", adapter.User)
	do(t, job.Install)
	path := job.entries()[0].Path
	const mine = `{"type":"command","command":"mine"}`
	edited := strings.Replace(string(settings.ReadJSON([]byte(content(path)))), `"block"}`, `"block"},`+mine, 1)
	write(t, path, `{"model":"x",`+edited[1:])
	do(t, job.Uninstall)
	if got, want := content(path), `{"model":"x","hooks":{"PreToolUse":[{"hooks":[`+mine+`]}]}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRemovalWithoutAReceipt(t *testing.T) {
	for _, a := range adapter.All {
		job := newJob(t, a.Name, adapter.Project)
		if len(job.entries()) == 0 {
			job.Scope = adapter.User
		}
		do(t, job.Install)
		testenv.Must(t, os.RemoveAll(job.StateDir))
		do(t, job.Uninstall)
		if _, err := os.Stat(job.entries()[0].Path); err == nil {
			t.Errorf("%s: the file is still there", a.Name)
		}
	}
}

func TestScopesThatShareAFile(t *testing.T) {
	for _, original := range []string{"absent", "", "a = 1"} {
		user := newJob(t, "codex", adapter.User)
		project := user
		project.Scope = adapter.Project
		if original != "absent" {
			write(t, filepath.Join(user.Adapter.Home(user.Machine), "config.toml"), original)
		}
		before := user.tree()
		do(t, user.Install)
		do(t, project.Install)
		do(t, user.Uninstall)
		if !project.hook().Live() {
			t.Errorf("removing the user's hook withdrew the project's trust: %+v", project.hook())
		}
		do(t, project.Uninstall)
		if after := user.tree(); !maps.Equal(after, before) {
			t.Errorf("%q: removal left %v", original, after)
		}
	}
}

func TestAFileThatCannotBeUnderstoodStopsEverything(t *testing.T) {
	for _, c := range []struct {
		runtime        string
		entry          int
		content, cause string
	}{
		{"claude-code", 0, "{\n'a': 1}", "line 2"},
		{"claude-code", 0, `{"hooks":[]}`, `"hooks" is not an object`},
		{"gemini", 0, "\xff\xfe{\x00}\x00", "UTF-16"},
		{"codex", 3, "model = ", "not TOML"},
		{"pi", 0, "export default () => {}", "did not write it"},
		{"pi", 2, `{"shellPath":"/bin/zsh"}`, "shellPath is already"},
	} {
		job := newJob(t, c.runtime, adapter.User)
		job.StandIn.Mechanism = boundary.PIDNS
		path := job.entries()[c.entry].Path
		write(t, path, c.content)
		before := job.tree()
		if _, err := job.Install(); err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", c.content, err, c.cause)
		}
		if do(t, job.Uninstall); !maps.Equal(job.tree(), before) {
			t.Errorf("%q: something changed", c.content)
		}
	}
}

func TestSymlinksSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symlinks")
	}
	for _, dangling := range []bool{false, true} {
		job := newJob(t, "claude-code", adapter.User)
		link, real := job.entries()[0].Path, filepath.Join(job.Machine.Home, "dotfiles", "claude.json")
		testenv.Must(t, errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink("../dotfiles/claude.json", link)))
		if !dangling {
			write(t, real, "{}")
		}
		roundTrip(t, job, func() {
			if !strings.Contains(content(real), "guardctl") {
				t.Error("the link was not followed")
			}
		})
	}
}

func TestAConcurrentEditIsKept(t *testing.T) {
	job := newJob(t, "claude-code", adapter.User)
	path := job.entries()[0].Path
	interfere := true
	_, err := job.run(func(entries []adapter.Entry, book *receipts) ([]*Change, error) {
		changes, err := job.planInstall(entries, book)
		if interfere {
			interfere = false
			write(t, path, `{"theirs":1}`)
		}
		return changes, err
	})
	if err != nil || !job.hook().Live() || !strings.Contains(content(path), "theirs") {
		t.Errorf("%v\n%s", err, content(path))
	}
}
