package watcher

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

var testProfiles = []model.Profile{{Name: "agent", Programs: []string{"agent"}, PIDVars: []string{"AGENT_PID"}}}

// TestMain lets copies of this program stand in for guardctl, a runtime, and what that starts.
func TestMain(m *testing.M) {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "guardctl":
		crashes, _ := os.OpenFile(beside("crashes"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		_ = debug.SetCrashOutput(crashes, debug.CrashOptions{})
		_ = Run(context.Background(), testProfiles, func() { os.Stdout.Close() })
	case "agent":
		beAgent()
	case "worker":
		beWorker(os.Args[1:])
	default:
		m.Run()
	}
}

func programIn(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

func beside(name string) string { return programIn(filepath.Dir(os.Args[0]), name) }

// beAgent obeys a line at a time, and answers each with a PID.
func beAgent() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		worker := exec.Command(beside("worker"), words[1:]...)
		switch words[0] {
		case "exit":
			return
		case "call":
			callHook(lines.Text(), words[1] != "unwatched")
			fmt.Println(summon.WatcherPID())
			continue
		case "helper":
			_, _ = worker.StdinPipe()
		case "task":
			worker.Env = append(os.Environ(), fmt.Sprint("AGENT_PID=", os.Getpid()))
			worker.SysProcAttr = ownSession()
		}
		_ = worker.Start()
		go worker.Wait() //nolint:errcheck
		fmt.Println(worker.Process.Pid)
	}
}

func callHook(command string, watched bool) {
	table := topology.Live(topology.Options{RuntimePID: os.Getpid(), Profiles: testProfiles, Conversation: fmt.Sprint("talk-", os.Getpid())})
	session := table.ThisSession()
	key := ledger.Key{PID: session.PID, Birth: session.Birth, Conversation: session.ID()}
	_ = ledger.Ledger{}.Note(ledger.Call{Key: key, Command: command, Watched: watched, Describe: table.ThisSession, Lives: table.Lives})
	if watched {
		summon.Watcher(beside("guardctl"))
	}
}

func beWorker(args []string) {
	amount, _ := strconv.Atoi(args[len(args)-1])
	var held []byte
	switch args[0] {
	case "eat":
		held = make([]byte, amount<<20)
		touch(held)
	case "brood":
		for range amount {
			_ = exec.Command(os.Args[0], "idle").Start()
		}
	default:
		playPart(args[0], amount)
	}
	time.Sleep(5 * time.Minute)
	runtime.KeepAlive(held)
}

func touch(memory []byte) {
	for i := 0; i < len(memory); i += 4096 {
		memory[i] = 1
	}
}

// A stage is a scratch home with the stand-ins' programs.
type stage struct {
	*testing.T
	dir string
}

func newStage(t *testing.T, configuration string) stage {
	s := stage{t, scratchHome(t, configuration)}
	for _, name := range []string{"guardctl", "agent", "worker"} {
		s.install(name)
	}
	t.Cleanup(func() { testenv.Must(t, Stop()) })
	return s
}

func scratchHome(t *testing.T, configuration string) string {
	dir := t.TempDir()
	for _, name := range []string{"HOME", "APPDATA", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, dir)
	}
	testenv.Must(t, os.Mkdir(filepath.Join(dir, "guardctl"), 0o700))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "guardctl", "config.toml"), []byte(configuration), 0o600))
	return dir
}

func (s stage) program(name string) string { return programIn(filepath.Join(s.dir, "bin"), name) }

func (s stage) install(name string) {
	self, _ := os.Executable()
	content, err := os.ReadFile(self)
	testenv.Must(s, err)
	testenv.Must(s, os.MkdirAll(filepath.Join(s.dir, "bin"), 0o700))
	testenv.Must(s, os.WriteFile(s.program(name)+".new", content, 0o700))
	testenv.Must(s, os.Rename(s.program(name)+".new", s.program(name)))
}

type agent struct {
	stage
	*exec.Cmd
	id      model.ProcessID
	orders  io.Writer
	answers *bufio.Reader
}

func (s stage) startAgent() agent {
	a := agent{stage: s, Cmd: exec.Command(s.program("agent"))}
	a.orders, _ = a.StdinPipe()
	output, _ := a.StdoutPipe()
	a.answers = bufio.NewReader(output)
	testenv.Must(s, a.Start())
	s.Cleanup(func() { runtime.KeepAlive(a.orders) }) // or the collector ends its input, and so the agent
	a.id = s.adopt(a.Process.Pid)
	return a
}

// adopt ends a stand-in with the test.
func (s stage) adopt(pid int) model.ProcessID {
	id := model.ProcessID{PID: pid, Birth: topology.BirthOf(pid)}
	s.Cleanup(func() { s.kill(id) })
	return id
}

func (s stage) kill(id model.ProcessID) {
	new(anySystem).endAtOnce(func([]model.ProcessID) []model.ProcessID { return []model.ProcessID{id} }, func() {})
}

func (a agent) do(order string) model.ProcessID {
	a.Helper()
	fmt.Fprintln(a.orders, order)
	var pid int
	_, err := fmt.Fscan(a.answers, &pid)
	testenv.Must(a.T, err)
	return a.adopt(pid)
}

// call returns the watcher, once there is one.
func (a agent) call(command string) model.ProcessID {
	a.do("call " + command)
	a.await("a watcher", func() bool { return summon.WatcherPID() != 0 })
	return a.adopt(summon.WatcherPID())
}

func (a agent) session() model.Session {
	return ledger.Ledger{}.Reader()(model.SessionQuery{PID: a.id.PID})[0]
}

func lives(id model.ProcessID) bool { return topology.Live(topology.Options{}).Lives(id.PID, id.Birth) }

func (s stage) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			crashes, _ := os.ReadFile(s.program("crashes"))
			s.Fatalf("waited in vain for %s; the watcher is %d, and the log has %q\n%s", what, summon.WatcherPID(), events(s.T), crashes)
		}
	}
}

func (s stage) awaitEnd(what string, id model.ProcessID) {
	s.Helper()
	s.await("the end of "+what, func() bool { return !lives(id) })
}

func (s stage) mustLive(what string, ids ...model.ProcessID) {
	s.Helper()
	for _, id := range ids {
		if !lives(id) {
			s.Errorf("%s was ended; the log has %q", what, events(s.T))
		}
	}
}

func events(t *testing.T) string {
	records, _, err := decisionlog.Log{}.Read(decisionlog.Query{})
	testenv.Must(t, err)
	var lines []string
	for _, r := range records {
		lines = append(lines, r.Event+": "+r.Message)
	}
	return strings.Join(lines, "\n")
}
