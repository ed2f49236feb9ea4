package procfs

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// sleepAs starts a process with a given PID, or with any if that is zero.
func sleepAs(t *testing.T, pid int, seconds string) *exec.Cmd {
	for range 100 {
		if pid != 0 {
			testenv.Must(t, os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(pid-1)), 0))
		}
		sleeper := exec.Command("sleep", seconds)
		testenv.Must(t, sleeper.Start())
		if pid == 0 || sleeper.Process.Pid == pid {
			return sleeper
		}
	}
	testenv.Unavailable(t, "a thread has taken the PID")
	return nil
}

func TestKeptCommandLinesFollowAReusedPID(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	KeepCommandLinesOpen()
	var r Reader
	pid := 0
	for _, seconds := range []string{"600", "601"} {
		sleeper := sleepAs(t, pid, seconds)
		pid = sleeper.Process.Pid
		for len(r.Argv(pid)) == 0 { // until its exec is done
		}
		if got := r.Argv(pid); !slices.Equal(got, sleeper.Args) || len(kept.byPID) != 1 {
			t.Errorf("got %q with %d kept, want %q with one", got, len(kept.byPID), sleeper.Args)
		}
		testenv.Must(t, sleeper.Process.Kill())
		_ = sleeper.Wait()
	}
	if _, err := r.PIDs(); err != nil || len(kept.byPID) != 0 {
		t.Errorf("%v; %d stay open after their processes have gone", err, len(kept.byPID))
	}
}
