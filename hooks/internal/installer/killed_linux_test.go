package installer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const victimVar = "GUARDCTL_TEST_VICTIM_HOME"

func jobIn(t *testing.T, home string) Job {
	job := newJob(t, "claude-code", adapter.User)
	job.Machine.Home = home
	job.StateDir = filepath.Join(home, "state")
	return job
}

// killMidway kills a child that installs and uninstalls without end.
func killMidway(t *testing.T, home string, after time.Duration) {
	t.Helper()
	child := exec.Command("/proc/self/exe", "-test.run=^TestBeingKilled$")
	child.Env = append(os.Environ(), victimVar+"="+home, "TMPDIR="+t.TempDir())
	stdout, err := child.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, child.Start())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	time.Sleep(after)
	testenv.Must(t, child.Process.Kill())
	if err := child.Wait(); line != "ready\n" || child.ProcessState.Exited() {
		t.Fatalf("the child said %q and ended with %v", line, err)
	}
}

func TestBeingKilled(t *testing.T) {
	if home := os.Getenv(victimVar); home != "" {
		job := jobIn(t, home)
		fmt.Println("ready")
		for {
			do(t, job.Install)
			do(t, job.Uninstall)
		}
	}
	if !testenv.InNamespaces(t) {
		return
	}
	mine := `{"notes": "` + strings.Repeat("many pages ", 3000) + `"}` + "\n"
	for _, mounted := range []bool{false, true} {
		job := jobIn(t, t.TempDir())
		path := job.entries()[0].Path
		write(t, path, mine)
		if mounted {
			testenv.Must(t, syscall.Mount(path, path, "", syscall.MS_BIND, ""))
			t.Cleanup(func() { _ = syscall.Unmount(path, 0) })
		}
		for round := range 12 {
			killMidway(t, job.Machine.Home, time.Duration(round)*time.Millisecond)
			if !mounted && !json.Valid([]byte(content(path))) {
				t.Fatal("the file was left broken")
			}
			do(t, job.Uninstall)
			if content(path) != mine {
				t.Fatalf("mounted %v: the next run did not restore the file", mounted)
			}
			temporary, _ := filepath.Glob(filepath.Join(job.Machine.Home, "*", "*guardctl-*"))
			journals, _ := filepath.Glob(filepath.Join(job.StateDir, "overwriting-*"))
			if len(temporary)+len(journals) > 0 {
				t.Fatalf("mounted %v: the next run left %v %v", mounted, temporary, journals)
			}
		}
	}
}
