package topology

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
)

func ownTable() *Table { return Live(Options{RuntimePID: os.Getpid()}) }

func TestLiveFactsIgnoreHostProc(t *testing.T) {
	t.Setenv("HOST_PROC", t.TempDir())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port

	table := ownTable()
	self, view := table.Runtime(), table.View(table.PlanShell([]string{"sh"}, true), nil)
	exe, _ := os.Executable()
	if self.PPID() != os.Getppid() || self.Group() != syscall.Getpgrp() || !slices.Equal(self.Argv(), os.Args) || self.Exe() != exe || self.IDs().UID != os.Geteuid() {
		t.Errorf("got %+v", self.record)
	}
	if !slices.Contains(table.All(), self) || !slices.Contains(self.ListeningPorts(), port) {
		t.Errorf("this process is not listed with port %d: %v", port, self.ListeningPorts())
	}
	thread := slices.Max(self.Threads())
	if thread == self.PID() {
		thread = slices.Min(self.Threads())
	}
	if table.Get(thread) != nil || !slices.Equal(pidsOf(view.ByPID(thread)), []int{self.PID()}) {
		t.Errorf("thread %d does not lead to its process", thread)
	}
	if got := pidsOf(view.BySocket(func(s Socket) bool { return s.LocalPort == port && s.Listening() })); !slices.Contains(got, self.PID()) {
		t.Errorf("port %d is held by %v", port, got)
	}
}

func TestProcessesMayVanishMidScan(t *testing.T) {
	program := testenv.Need(t, "true")
	done := make(chan struct{})
	var churn sync.WaitGroup
	for range 4 {
		churn.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					_ = exec.Command(program).Run()
				}
			}
		})
	}
	defer churn.Wait()
	defer close(done)
	for range 20 {
		table := ownTable()
		snapshot := table.Snapshot()
		found := slices.ContainsFunc(snapshot.Processes, func(r record) bool { return r.PID == os.Getpid() && r.Role == model.RoleRuntime })
		if table.Err() != nil || !found {
			t.Fatalf("error %v, runtime found: %t", table.Err(), found)
		}
	}
}

// With hidepid, the runtime's parent cannot be read if it is another user's.
func TestAHiddenParentIsStillProtected(t *testing.T) {
	const parentVar = "GUARDCTL_TEST_HIDDEN_PARENT"
	if parent, err := strconv.Atoi(os.Getenv(parentVar)); err == nil {
		table := ownTable()
		matches := table.View(table.PlanShell([]string{"sh"}, true), nil).ByPID(parent)
		if table.Get(parent) != nil || len(matches) != 1 || table.Role(matches[0].Process) != model.RoleAncestor || table.Err() != nil {
			t.Fatalf("got %v, %v", matches, table.Err())
		}
		return
	}
	setpriv := testenv.Need(t, "setpriv")
	if os.Getuid() != 0 {
		testenv.Unavailable(t, "only root can switch users")
	}
	if !testenv.InNamespaces(t) {
		return
	}
	if err := syscall.Mount("proc", "/proc", "proc", 0, "hidepid=2"); err != nil {
		t.Fatal(err)
	}
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer self.Close()
	cmd := exec.Command("sh", "-c", parentVar+`=$$ "$0" --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/3 -test.run "^$1\$"; exit`, setpriv, t.Name())
	cmd.ExtraFiles, cmd.Dir = []*os.File{self}, "/"
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
