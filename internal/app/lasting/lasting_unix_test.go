//go:build unix

package lasting

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestPath(t *testing.T) {
	const keg = "brew/Cellar/guardctl/1.2.3"
	for name, c := range map[string]struct {
		self  string
		files string // empty files, and LINK>TARGET; "bin" is on PATH
		want  string // empty for a place that will not last
	}{
		"go install":           {self: "go/bin/guardctl", want: "go/bin/guardctl"},
		"a name like go-build": {self: "go-builder/guardctl", want: "go-builder/guardctl"},
		"go run":               {self: "go-build123/b001/exe/guardctl"},
		"go run, cached":       {self: "cache/ab/" + strings.Repeat("ab", 32) + "-d/guardctl"},
		"npx":                  {self: "_npx/1/node_modules/p/bin/guardctl"},
		"a link into a cache":  {self: "node_modules/p/guardctl", files: "bin/guardctl>node_modules/p/guardctl"},
		"uvx":                  {self: "uv/archive/x/bin/guardctl", files: "uv/CACHEDIR.TAG uv/archive/x/pyvenv.cfg"},
		"virtualenv":           {self: ".venv/bin/guardctl", files: ".venv/pyvenv.cfg"},
		"active virtualenv":    {self: "bin/guardctl", files: "pyvenv.cfg"},
		"uv tool":              {self: "env/bin/guardctl", files: "env/pyvenv.cfg env/CACHEDIR.TAG bin/guardctl>env/bin/guardctl", want: "bin/guardctl"},
		"another on PATH":      {self: "env/bin/guardctl", files: "env/pyvenv.cfg bin/guardctl"},
		"plugin":               {self: "plugin/bin/guardctl", files: "plugin/.claude-plugin/plugin.json"},
		"Homebrew":             {self: keg + "/bin/guardctl", files: "brew/opt/guardctl>" + keg, want: "brew/opt/guardctl/bin/guardctl"},
		"an old keg":           {self: keg + "/bin/guardctl"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			t.Setenv("PATH", filepath.Join(root, "bin"))
			for _, file := range strings.Fields(c.self + " " + c.files) {
				path, target, isLink := strings.Cut(filepath.Join(root, file), ">")
				testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
				if isLink {
					testenv.Must(t, os.Symlink(filepath.Join(root, target), path))
				} else {
					testenv.Must(t, os.WriteFile(path, nil, 0o755))
				}
			}
			path, lasts := Path(filepath.Join(root, c.self))
			if lasts != (c.want != "") || lasts && path != filepath.Join(root, c.want) {
				t.Errorf("got %s, %v; want %q", path, lasts, c.want)
			}
		})
	}
}

func TestUpgradeWhileRunning(t *testing.T) {
	target := filepath.Join(t.TempDir(), placeName, "guardctl")
	testenv.Must(t, Copy{testenv.Need(t, "cat"), target}.Do())
	running := exec.Command(target)
	running.Args[0] = "cat"
	input, err := running.StdinPipe()
	testenv.Must(t, err)
	testenv.Must(t, running.Start())
	upgrade := Copy{testenv.Need(t, "sh"), target}
	if err := upgrade.Do(); err != nil || !upgrade.IsDone() {
		t.Errorf("the upgrade was not made: %v", err)
	}
	input.Close()
	testenv.Must(t, running.Wait())
}
