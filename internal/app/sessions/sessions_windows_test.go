package sessions

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// partVar makes this program a stand-in: a "harness", or the "server" that one starts.
const partVar = "GUARDCTL_TEST_PART"

func TestMain(m *testing.M) {
	switch os.Getenv(partVar) {
	case "harness":
		beHarness()
	case "server":
		listener, _ := net.Listen("tcp4", "127.0.0.1:0")
		fmt.Println(os.Getpid(), listener.Addr().(*net.TCPAddr).Port)
		time.Sleep(time.Minute)
	default:
		m.Run()
	}
}

func standIn(part string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), partVar+"="+part)
	return cmd
}

// askHook returns the reason for a denial, or nothing.
func askHook(session, command string) string {
	hook := exec.Command(filepath.Join(os.Getenv("GUARDCTL_TEST_PROGRAMS"), "guardctl.exe"), "hook", "generic")
	hook.Stdin = strings.NewReader(fmt.Sprintf(`{"session": %q, "dialect": "cmd", "text": %q}`, session, command))
	out, _ := hook.Output()
	return string(out)
}

func beHarness() {
	askHook("rollout", "start server")
	server := standIn("server")
	server.Env = append(server.Env, fmt.Sprint("GUARDCTL_RUNTIME_PID=", os.Getpid()), "GUARDCTL_SESSION=rollout")
	server.Stdout = os.Stdout
	if server.Start() == nil {
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
}

func TestALeftoverIsListedAndCleaned(t *testing.T) {
	if os.Getenv("GUARDCTL_TEST_PROGRAMS") == "" {
		testenv.Unavailable(t, "it ends processes, so it runs only under .ci/wine.sh")
	}
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	harness := standIn("harness")
	input, _ := harness.StdinPipe()
	output, _ := harness.StdoutPipe()
	testenv.Must(t, harness.Start())
	var pid, port int
	_, err := fmt.Fscan(bufio.NewReader(output), &pid, &port)
	testenv.Must(t, err)

	survey := func() []Session {
		all, err := Surveyor{}.Survey()
		testenv.Must(t, err)
		Measure(t.Context(), all)
		return all
	}
	all := survey()
	if len(all) != 1 || !all[0].Live || all[0].ID != "rollout" || len(Leftovers(all, 0)) != 0 {
		t.Fatalf("while it lives: %+v", all)
	}
	at := slices.IndexFunc(all[0].Tasks, func(task Task) bool { return task.PID == pid })
	if at < 0 || all[0].Tasks[at].MemoryBytes == 0 || !slices.Equal(all[0].Tasks[at].Ports, []int{port}) {
		t.Errorf("its tasks: %+v", all[0].Tasks)
	}

	input.Close()
	testenv.Must(t, harness.Wait())
	ended, survived, err := Surveyor{}.Clean(Leftovers(survey(), 0))
	if !slices.ContainsFunc(ended, func(task Task) bool { return task.PID == pid }) || len(survived) != 0 || err != nil {
		t.Errorf("ended %+v, survived %+v: %v", ended, survived, err)
	}
}
