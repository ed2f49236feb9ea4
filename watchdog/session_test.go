package watchdog_test

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/topology"
)

// stuckAfter ends a session that hangs. It leaves time for a build with an empty cache on a busy machine.
const stuckAfter = 8 * time.Minute

// A session is a command started with a home of its own, usually with the stand-in runtime somewhere inside.
type session struct {
	tb   testing.TB
	home string
	cmd  *exec.Cmd

	orders  io.WriteCloser
	replies *json.Decoder
	runtime reply
}

// newSession prepares a command, which the caller may adjust before it starts.
func newSession(tb testing.TB, argv ...string) *session {
	tb.Helper()
	s := &session{tb: tb, home: must(os.MkdirTemp("", "guardctl-home")), cmd: exec.Command(argv[0], argv[1:]...)}
	tb.Cleanup(func() { os.RemoveAll(s.home) })
	if err := os.Chmod(s.home, 0o777); err != nil {
		tb.Fatal(err)
	}
	stderr := must(os.Create(filepath.Join(s.home, "stderr")))
	tb.Cleanup(func() { stderr.Close() })
	s.cmd.Dir, s.cmd.Env, s.cmd.Stderr, s.cmd.SysProcAttr = s.home, sessionEnv(s.home), stderr, ownSession()
	return s
}

// underRun is the command line that runs an agent with flags.
func underRun(tb testing.TB, flags string, agent ...string) []string {
	return append(append(append([]string{guardctl(tb), "run"}, strings.Fields(flags)...), "--"), agent...)
}

// startRuntime starts the stand-in runtime under `guardctl run`.
func startRuntime(tb testing.TB, flags string) *session {
	return newSession(tb, underRun(tb, flags, standInPath(tb), "runtime")...).start()
}

// launch starts the command with pipes on its standard input and output.
func (s *session) launch() *session {
	s.tb.Helper()
	stdout, writer, err := os.Pipe()
	if err != nil {
		s.tb.Fatal(err)
	}
	defer writer.Close()
	s.orders, s.replies, s.cmd.Stdout = must(s.cmd.StdinPipe()), json.NewDecoder(stdout), writer
	if err := s.cmd.Start(); err != nil {
		s.tb.Fatal(err)
	}
	stuck := time.AfterFunc(stuckAfter, func() { _ = s.cmd.Process.Kill() })
	s.tb.Cleanup(func() {
		s.orders.Close()
		stuck.Reset(patience)
		_ = s.cmd.Wait()
		stuck.Stop()
		stdout.Close()
	})
	return s
}

func (s *session) start() *session { return s.launch().awaitGreeting() }

func (s *session) awaitGreeting() *session {
	s.tb.Helper()
	if err := s.replies.Decode(&s.runtime); err != nil {
		s.tb.Fatalf("no runtime started: %v\n%s", err, s.stderr())
	}
	return s
}

func (s *session) send(o order) bool { return json.NewEncoder(s.orders).Encode(o) == nil }

// try gives an order, and reports whether the runtime lived to answer it.
func (s *session) try(o order) (r reply, answered bool) {
	answered = s.send(o) && s.replies.Decode(&r) == nil
	return r, answered
}

func (s *session) do(o order) reply {
	s.tb.Helper()
	r, answered := s.try(o)
	if !answered {
		s.tb.Fatalf("the runtime died of %q\n%s", o.Run, s.stderr())
	}
	return r
}

// background starts a server as the runtime's child, and returns its PID.
func (s *session) background(argv ...string) int {
	s.tb.Helper()
	if argv == nil {
		argv = []string{standInPath(s.tb), "server"}
	}
	return s.do(order{Run: argv, Background: true}).Child
}

func (s *session) callHook() { s.do(order{Run: []string{standInPath(s.tb), "hook"}}) }

// exit has the runtime end by itself.
func (s *session) exit(status int) { s.send(order{Exit: &status}) }

func (s *session) wantStatus(want int) {
	s.tb.Helper()
	_ = s.cmd.Wait()
	if got := s.cmd.ProcessState.ExitCode(); got != want {
		s.tb.Fatalf("ended with %v, want status %d\n%s", s.cmd.ProcessState, want, s.stderr())
	}
}

func (s *session) stderr() string {
	text, _ := os.ReadFile(filepath.Join(s.home, "stderr"))
	return string(text)
}

func (s *session) wantStderr(parts ...string) {
	s.tb.Helper()
	for _, part := range parts {
		if !strings.Contains(s.stderr(), part) {
			s.tb.Errorf("stderr lacks %q:\n%s", part, s.stderr())
		}
	}
}

func (s *session) wantSilence() {
	s.tb.Helper()
	if text := s.stderr(); text != "" {
		s.tb.Errorf("want nothing on stderr, got:\n%s", text)
	}
}

func (s *session) write(name, text string) string {
	s.tb.Helper()
	path := filepath.Join(s.home, name)
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o755) != nil {
		s.tb.Fatal("cannot write " + path)
	}
	return path
}

func (s *session) logged(kind decisionlog.Kind) []decisionlog.Record {
	s.tb.Helper()
	log := decisionlog.Log{Dir: filepath.Join(s.home, "state", "guardctl")}
	records, _, err := log.Read(decisionlog.Query{Keep: func(r decisionlog.Record) bool { return r.Kind == kind }})
	if err != nil {
		s.tb.Fatal(err)
	}
	return records
}

func (s *session) events() string {
	var events []string
	for _, r := range s.logged(decisionlog.KindWatchdog) {
		events = append(events, r.Event)
	}
	return strings.Join(events, " ")
}

func process(pid int) *topology.Process {
	return topology.Live(topology.Options{RuntimePID: os.Getpid()}).Get(pid)
}

func running(pid int) bool {
	p := process(pid)
	return p != nil && p.State() != "Z"
}

func awaitEnd(tb testing.TB, what string, pid int) {
	tb.Helper()
	eventually(tb, what+" ends", func() bool { return !running(pid) })
}
