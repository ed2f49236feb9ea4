package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func dirWith(t *testing.T, files map[string]string) Dir {
	t.Helper()
	dir := Dir{User, t.TempDir()}
	for name, text := range files {
		path := filepath.Join(dir.Path, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFilesAddUpAndABrokenOneLosesOnlyItself(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	got := Load([]Dir{
		dirWith(t, map[string]string{"config.toml": "\ufeffversion = 1\r\nwrappers = ['rtk']\r\n[[protect]]\r\nname = 'postgres'\r\n"}),
		dirWith(t, nil),
		dirWith(t, map[string]string{"config.toml": ""}),
		dirWith(t, map[string]string{"config.toml": "wrappers = ['lost']\noff = true"}),
		dirWith(t, map[string]string{"config.toml": "wrappers = []\nstop_commands = ['a stop']\n[[protect]]\npid_file = '~/a.pid'\nport = 80"}),
	})
	want := Config{
		Protect:      []model.Declaration{{Name: "postgres"}, {PIDFile: filepath.Join(home, "a.pid"), Port: 80}},
		Wrappers:     []string{"rtk"},
		StopCommands: []string{"a stop"},
		Errors:       got.Errors,
	}
	if !reflect.DeepEqual(got, want) || len(got.Errors) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestFaultsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nenabled = false":                             `:3: unknown key "enabled"; the keys are`,
		"[[protect]]\ntitle = 'x'":                        `:2: unknown key "protect.title"`,
		"# note\nwrappers = 'rtk'":                        ":2: ",
		"\r\nwrappers = [\r\n'a' 'b']":                    ":3: ",
		"\nversion = -2":                                  ":2: version -2 is not supported",
		"\nwrappers = ['']":                               ":2: a wrapper is empty",
		"\nstop_commands = [' ']":                         ":2: a stop command is empty",
		"[[protect]]\nport = 1\n\n[[protect]]":            ":4: [[protect]] needs a name",
		"[[protect]]\nport = 1\n[[protect]]\npattern='('": ":3: pattern: ",
		"[[protect]]\nport = 70000":                       ":1: port 70000 is not",
		"[[protect]]\npid_file = 'run/a.pid'":             `:1: pid_file "run/a.pid" must be absolute`,
		"\xff\xfew\x00":                                   ":1: the file is UTF-16",
		"wrappers = " + strings.Repeat("[", 500_000):      ": more than 10000 brackets",
		strings.Repeat("#", maxFileBytes+1):               ": larger than",
	} {
		dir := dirWith(t, map[string]string{"config.toml": text})
		if errs := Load([]Dir{dir}).Errors; len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), dir.File()+want) {
			t.Errorf("%.40q: got %v, want %q", text, errs, want)
		}
	}
}

func TestPolicies(t *testing.T) {
	dirs := []Dir{dirWith(t, nil), dirWith(t, map[string]string{
		"policy/a.rego": "\ufeffpackage a", "policy/a_test.rego": "package a_test", "policy/.#a.rego": "", "policy/notes.md": "",
	})}
	if got := Policies(dirs, false); len(got) != 1 || len(got[0].Sources) != 1 || got[0].Sources[0].Text != "package a" {
		t.Errorf("got %+v", got)
	}
	if got := Policies(dirs, true); len(got) != 1 || len(got[0].Sources) != 2 {
		t.Errorf("with tests, got %+v", got)
	}
	unreadable := dirWith(t, map[string]string{"policy/a.rego/file": ""})
	if got := Policies([]Dir{unreadable}, false); len(got) != 1 || got[0].Err == nil {
		t.Errorf("got %+v", got)
	}
}

func TestNoVariableHidesTheMachineDirectory(t *testing.T) {
	want := Dirs()[0]
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "APPDATA", "ProgramData", "ALLUSERSPROFILE", "SystemDrive"} {
		t.Setenv(name, ".")
	}
	if got := Dirs(); !slices.Equal(got, []Dir{want}) || want.Scope != Machine || !filepath.IsAbs(want.Path) {
		t.Errorf("got %v, want only %v", got, want)
	}
}

func TestNativePaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the paths in the table are not absolute on Windows")
	}
	env := map[string]string{"HOME": "/h", "APPDATA": "/roaming", "LOCALAPPDATA": "/local"}
	check := func(goos, want string) {
		t.Helper()
		getenv := func(name string) string { return env[name] }
		if got := strings.Join(append(userDirs(goos, getenv), stateDir(goos, getenv)), ", "); got != want {
			t.Errorf("%s: got %s", goos, got)
		}
	}
	check("linux", "/h/.config/guardctl, /h/.local/state/guardctl")
	check("darwin", "/h/Library/Application Support/guardctl, /h/.config/guardctl, /h/Library/Logs/guardctl")
	check("windows", "/roaming/guardctl, /local/guardctl")
	env["XDG_CONFIG_HOME"], env["XDG_STATE_HOME"] = "/x", "/s"
	check("linux", "/x/guardctl, /h/.config/guardctl, /s/guardctl")
	env["XDG_CONFIG_HOME"], env["XDG_STATE_HOME"] = "/h/.config/", "relative"
	check("linux", "/h/.config/guardctl, /h/.local/state/guardctl")
}

func FuzzParse(f *testing.F) {
	f.Add("wrappers = ['a']\n[[protect]]\npattern = 'x'\nport = 1")
	f.Add("protect = [{name = 1}]\n[a.b]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse("config.toml", text); err != nil && !strings.HasPrefix(err.Error(), "config.toml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestTheMachinePinsASwitch(t *testing.T) {
	for settings, want := range map[[2]string]bool{
		{"", ""}:                         true,
		{"", "spare_bystanders = false"}: false,
		{"spare_bystanders = true", "spare_bystanders = false"}: true,
		{"spare_bystanders = false", "spare_bystanders = true"}: false,
	} {
		dirs := []Dir{{Machine, t.TempDir()}, {User, t.TempDir()}}
		for i, dir := range dirs {
			if err := os.WriteFile(dir.File(), []byte(settings[i]), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got := Load(dirs).SparesBystanders(); got != want {
			t.Errorf("%q: got %t", settings, got)
		}
	}
}

func TestTheWatchersSettings(t *testing.T) {
	for text, want := range map[string]Watch{
		"rescue = false\nleftovers = 'stop'":          {Rescue: new(false), Leftovers: "stop"},
		"[limits]\nmemory = '8GiB'\nprocesses = 2000": {MemoryLimit: 8 << 30, ProcessLimit: 2000},
		"limits.memory = ' 1.5 g'":                    {MemoryLimit: 3 << 29},
		"limits = {memory = '500MB'}":                 {MemoryLimit: 500e6},
		"limits.memory = '512Mi'":                     {MemoryLimit: 512 << 20},
	} {
		if c := Parse("f", []byte(text)); !reflect.DeepEqual(c.Watch, want) || len(c.Faults()) > 0 {
			t.Errorf("%q gives %+v and %v", text, c.Watch, c.Faults())
		}
	}
}

func TestABadValueOfTheWatchersCostsOnlyItself(t *testing.T) {
	for text, want := range map[string]string{
		"rescue = 'yes'":              `f:2: rescue = "yes" is passed over; it must be true or false`,
		"leftovers = ['stop']":        `f:2: leftovers = "[stop]" is passed over; it must be "keep" or "stop"`,
		"[limits]\nmemory = 8":        `f:3: memory = "8" is passed over; it must be a size`,
		"[limits]\nmemory = '8'":      `f:3: memory`,
		"[limits]\nmemory = '8 B'":    `f:3: memory`,
		"[limits]\nmemory = '-1GiB'":  `f:3: memory`,
		"[limits]\nmemory = 'nan gb'": `f:3: memory`,
		"[limits]\nmemory = '8gg'":    `f:3: memory`,
		"[limits]\nprocesses = 0":     `f:3: processes = "0" is passed over; it must be a whole number`,
		"[limits]\nprocesses = 1.5":   `f:3: processes`,
	} {
		c := Parse("f", []byte("wrappers = ['w']\n"+text))
		endsMore := c.Rescue != nil && *c.Rescue || c.StopsLeftovers() || c.MemoryLimit != 0 || c.ProcessLimit != 0
		if len(c.Errors) > 0 || len(c.Wrappers) != 1 || endsMore || !strings.HasPrefix(fmt.Sprint(errors.Join(c.BadValues...)), want) {
			t.Errorf("%q gives %+v", text, c)
		}
	}
}

func TestUnknownKeysWarnOnlyInAFileOfALaterVersion(t *testing.T) {
	const text = "novelty = 1\n[limits]\ndisk = '1TB'\nprocesses = 9\n[[protect]]\nunit = 'db'\n[[protect]]\nname = 'db'\n"
	if c := Parse("f", []byte("version = 1\n"+text)); len(c.Errors) != 1 {
		t.Errorf("version 1 gives %+v", c)
	}
	c := Parse("f", []byte("version = 2\n"+text))
	if len(c.Errors) > 0 || len(c.NewerKeys) != 3 || c.ProcessLimit != 9 || len(c.Protect) != 1 || !strings.Contains(c.NewerKeys[1].Error(), `f:4: unknown key "limits.disk"`) {
		t.Errorf("version 2 gives %+v", c)
	}
}
