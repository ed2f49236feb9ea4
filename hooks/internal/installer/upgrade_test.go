//go:build unix

package installer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// The files for Linux are tested through the command line, in cmd/guardctl/testdata/machine.
func TestWhatTheFirstReleaseInstalledOnWindows(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/first_release_windows.txtar")
	testenv.Must(t, err)
	for _, name := range []string{"claude-code", "codex", "gemini", "copilot", "cursor", "qwen", "grok"} {
		for _, upgrade := range []bool{false, true} {
			job := newJob(t, name, adapter.User)
			job.Machine.OS = "windows"
			job.Front.Program = "C:/Program Files/guardctl/guardhook.exe"
			job.StateDir = filepath.Join(job.Machine.Root, "state")
			for _, file := range archive.Files {
				path := filepath.Join(job.Machine.Root, strings.TrimPrefix(file.Name, "mnt"))
				write(t, path, strings.ReplaceAll(string(file.Data), "/mnt", job.Machine.Root))
			}
			path := job.entries()[0].Path
			if job.hook().Path != path {
				t.Errorf("%s: the hook is not recognised", name)
			}
			if upgrade {
				fresh, _ := job.Inline()
				do(t, job.Install)
				if !job.hook().Live() || content(path) != string(fresh) {
					t.Errorf("%s: %+v after the upgrade to\n%s", name, job.hook(), content(path))
				}
			}
			do(t, job.Uninstall)
			if _, err := os.Stat(path); err == nil {
				t.Errorf("%s: removal left\n%s", name, content(path))
			}
		}
	}
}

func TestTheTimeOfInstallation(t *testing.T) {
	job := newJob(t, "claude-code", adapter.User)
	path := job.entries()[0].Path
	do(t, job.Install)
	installed := InstalledAt(job.StateDir, path)

	saved := time.Now().Add(time.Hour).Truncate(time.Second)
	testenv.Must(t, os.Chtimes(path, saved, saved))
	do(t, job.Install)
	if got := InstalledAt(job.StateDir, path); !got.Equal(installed) {
		t.Errorf("with nothing changed, %v became %v", installed, got)
	}
	if got := InstalledAt("", path); !got.Equal(saved) {
		t.Errorf("with no receipt: got %v, want the file's time", got)
	}
	job.Front.Program = "/moved/guardctl"
	do(t, job.Install)
	if got := InstalledAt(job.StateDir, path); !got.After(installed) {
		t.Errorf("after a change it is still %v", got)
	}
}

func TestARunThatChangesNothingStillSweeps(t *testing.T) {
	job := newJob(t, "claude-code", adapter.User)
	do(t, job.Install)
	dir := filepath.Dir(job.entries()[0].Path)
	stays := map[string]bool{
		filepath.Join(dir, ".guardctl-123.tmp"):        false,
		filepath.Join(job.StateDir, ".guardctl-4.tmp"): false,
		filepath.Join(dir, ".guardctl-notes.tmp"):      true,
	}
	for path := range stays {
		write(t, path, "x")
	}
	do(t, job.Install)
	for path, want := range stays {
		if got := content(path) == "x"; got != want {
			t.Errorf("%s is there: %v", path, got)
		}
	}
}
