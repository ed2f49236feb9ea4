//go:build unix

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestFindVersion(t *testing.T) {
	const (
		mustNotRun = "#!/bin/sh\necho 9.9.9"
		packages   = "env/lib/python3.13/site-packages/"
	)
	for name, c := range map[string]struct {
		program, script string
		others          map[string]string
		want            string
	}{
		"npm": {"lib/node_modules/@a/b/dist/cli.js", mustNotRun, map[string]string{
			"lib/node_modules/@a/b/package.json":      `{"version": "1.2.3-linux-x64"}`,
			"lib/node_modules/@a/b/dist/package.json": `{"type": "module"}`,
		}, "1.2.3"},
		"Python": {"env/bin/agent", mustNotRun, map[string]string{
			packages + "agent_cli-0.4.5.dist-info/entry_points.txt": "[console_scripts]\nother = a:b\nagent = a:c\n",
			packages + "agent_sdk-2.0.dist-info/entry_points.txt":   "[console_scripts]\nagent-server = a:b\n\n[plugins]\nagent = a:c\n",
		}, "0.4.5"},
		"named by its version":  {"share/versions/2.1.358", mustNotRun, nil, "2.1.358"},
		"in another's project":  {"app/agent", "#!/bin/sh\necho 'Agent v3.1 (build 7.7)'", map[string]string{"app/package.json": `{"version": "8.0.0"}`}, "3.1"},
		"writes in its home":    {"agent", "#!/bin/sh\n: > $HOME/litter; echo 1.0", nil, "1.0"},
		"a shim":                {"agent", "#!/bin/sh\n. $HOME/tools", map[string]string{"tools": "echo 4.0.1"}, "4.0.1"},
		"fails":                 {"agent", "#!/bin/sh\necho 'needs glibc 2.38'; exit 1", nil, ""},
		"says something else":   {"agent", "#!/bin/sh\necho hello", nil, ""},
		"manifest is not whole": {"node_modules/a/agent", "#!/bin/sh\necho 5.0", map[string]string{"node_modules/a/package.json": "{"}, "5.0"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			for path, content := range c.others {
				writeProgram(t, filepath.Join(home, path), content)
			}
			writeProgram(t, filepath.Join(home, c.program), c.script)
			bin := t.TempDir()
			testenv.Must(t, os.Symlink(filepath.Join(home, c.program), filepath.Join(bin, "agent")))
			t.Setenv("HOME", home)
			t.Setenv("PATH", bin)
			if got := findVersion(t.Context(), "agent"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if _, err := os.Stat(filepath.Join(home, "litter")); err == nil {
				t.Error("it ran in the user's home directory")
			}
		})
	}
}

func writeProgram(t *testing.T, path, content string) {
	t.Helper()
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	testenv.Must(t, os.WriteFile(path, []byte(content), 0o755))
}

func TestWhichVersionsWarn(t *testing.T) {
	for _, c := range []struct {
		tested, version string
		fired           bool
		want            Status
	}{
		{"2.1.358", "2.9.0", false, Healthy},
		{"2.1.358", "3.0.0", true, Warning},
		{"2.1.358", "1.0.0", false, Warning},
		{"2.1.358", "", false, Healthy},
		{"1.19.5 2.2.5", "1.0.0", false, Healthy},
		{"0.177.3", "0.190.0", false, Healthy},
		{"0.177.3", "1.0.0", false, Warning},
		{"2026.9.6", "2027.1.1", false, Healthy},
		{"1.0.0", "2027.1.1", false, Warning},
		{"", "1.0.0", false, Warning},
		{"", "1.0.0", true, Healthy},
	} {
		check := Check{Status: Healthy, Hook: &Hook{RuntimeVersion: c.version}}
		if c.fired {
			check.Hook.LastFired = time.Now()
		}
		check.checkVersion(hooks.Status{Tested: strings.Fields(c.tested)})
		if check.Status != c.want {
			t.Errorf("%+v: got %s", c, check.Status)
		}
	}
}
