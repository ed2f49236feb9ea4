package topology_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const standInVar = "GUARDCTL_TEST_STAND_IN"

// standIn shows a window for each argument, says that it is ready, and waits as an MCP server does until it is ended.
func standIn() {
	runtime.LockOSThread()
	create := windows.NewLazySystemDLL("user32.dll").NewProc("CreateWindowExW")
	for _, title := range os.Args[1:] {
		const visible = 0x10000000
		var style uintptr = visible
		if title == "hidden" {
			style = 0
		}
		class, _ := windows.UTF16PtrFromString("STATIC")
		text, _ := windows.UTF16PtrFromString(title)
		window, _, err := create.Call(0, uintptr(unsafe.Pointer(class)), uintptr(unsafe.Pointer(text)), style, 0, 0, 90, 90, 0, 0, 0, 0)
		if window == 0 {
			fmt.Println("no window:", err)
			return
		}
	}
	fmt.Println("ready")
	_, _ = os.Stdin.Read(make([]byte, 1))
	time.Sleep(time.Minute)
}

func startStandIn(t *testing.T, prepare func(*exec.Cmd), titles ...string) int {
	self, _ := os.Executable()
	cmd := exec.Command(self, titles...)
	cmd.Env = append(os.Environ(), standInVar+"=1")
	prepare(cmd)
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line := make([]byte, 200)
	length, _ := output.Read(line)
	if !strings.HasPrefix(string(line), "ready") {
		t.Fatalf("the stand-in said %q", line[:length])
	}
	return cmd.Process.Pid
}

func plainly(*exec.Cmd) {}

func TestWindowTitles(t *testing.T) {
	shown := startStandIn(t, plainly, "Shop — Backend", "Logs", "hidden")
	windowless := startStandIn(t, plainly)
	table := topology.Live(topology.Options{RuntimePID: os.Getpid()})

	titles, known := table.Get(shown).Titles()
	slices.Sort(titles)
	if !known || !slices.Equal(titles, []string{"Logs", "Shop — Backend"}) {
		t.Errorf("the titles are %q, and known: %t", titles, known)
	}
	if titles, known := table.Get(windowless).Titles(); !known || len(titles) > 0 {
		t.Errorf("without a window the titles are %q, and known: %t", titles, known)
	}
}

func TestAHelperReadsAPipeOfItsOwn(t *testing.T) {
	helper := startStandIn(t, func(cmd *exec.Cmd) { _, _ = cmd.StdinPipe() })
	task := startStandIn(t, plainly)
	heir := startStandIn(t, func(cmd *exec.Cmd) {
		input, writer, _ := os.Pipe()
		before, _ := windows.GetStdHandle(windows.STD_INPUT_HANDLE)
		_ = windows.SetStdHandle(windows.STD_INPUT_HANDLE, windows.Handle(input.Fd()))
		t.Cleanup(func() {
			_ = windows.SetStdHandle(windows.STD_INPUT_HANDLE, before)
			writer.Close()
			input.Close()
		})
		cmd.Stdin = input
	})
	profile := model.Profile{Name: "test", Programs: []string{strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")}}
	table := topology.Live(topology.Options{RuntimePID: os.Getpid(), Profiles: []model.Profile{profile}})
	for pid, want := range map[int]model.Role{helper: model.RoleHelper, task: model.RoleTask, heir: model.RoleTask} {
		if got := table.Role(table.Get(pid)); got != want {
			t.Errorf("PID %d is a %s, not a %s; the helper is %d and the task %d", pid, got, want, helper, task)
		}
	}
}

func TestOnlyTheRuntimesConsoleIsProtected(t *testing.T) {
	withConsole := func(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_CONSOLE} }
	agent := startStandIn(t, withConsole)
	neighbour := startStandIn(t, withConsole)
	table := topology.Live(topology.Options{RuntimePID: agent})
	roles := map[int]model.Role{}
	for _, p := range table.All() {
		if p.HasImage("conhost") {
			roles[p.PPID()] = table.Role(p)
		}
	}
	if len(roles) < 2 || roles[agent] != model.RoleCompanion || roles[neighbour] == model.RoleCompanion {
		t.Errorf("by parent, the consoles' hosts are %v; the agent is %d and its neighbour %d", roles, agent, neighbour)
	}
}
