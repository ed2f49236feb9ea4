package tmux_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// A server is a real tmux on a private socket. No test sends it a command that ends anything.
type server struct {
	*testing.T
	env map[string]string
}

// newServer has three sessions, and windows and panes whose names are prefixes of one another.
func newServer(t *testing.T) *server {
	testenv.Need(t, "tmux")
	dir, err := os.MkdirTemp("", "tmux") // short, for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	s := &server{t, map[string]string{"PATH": os.Getenv("PATH"), "HOME": dir, "TMUX": filepath.Join(dir, "socket")}}
	for _, command := range []string{
		"new-session -d -s work -n edit", "split-window -d -t work:edit", "new-window -d -t work: -n logs",
		"new-window -d -t work: -n editor", "new-session -d -s worker -n main", "new-window -t worker: -n logs",
		"new-session -d -s dev -n work", "split-window -t dev:",
	} {
		if out, ok := s.tmux(append(strings.Fields(command), "sleep", "600")...); !ok {
			t.Fatalf("tmux %s: %s", command, out)
		}
	}
	s.env["TMUX"], _ = s.tmux("display-message", "-p", "#{socket_path},#{pid},0")
	return s
}

func (s *server) tmux(args ...string) (string, bool) {
	socket, _, _ := strings.Cut(s.env["TMUX"], ",")
	cmd := exec.Command("tmux", append([]string{"-f", os.DevNull, "-S", socket}, args...)...)
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err == nil
}

// enter makes the process in a pane the runtime, and returns its PID.
func (s *server) enter(pane string) int {
	s.env["TMUX_PANE"] = pane
	out, _ := s.tmux("display-message", "-p", "-t", pane, "#{pane_pid}")
	pid, err := strconv.Atoi(out)
	if err != nil {
		s.Fatalf("no PID for pane %s: %s", pane, out)
	}
	return pid
}

// hits judges a command without running it.
func (s *server) hits(runtime int, command string) bool {
	table := topology.Live(topology.Options{RuntimePID: runtime})
	report := shellparse.Analyze(s.Context(), model.Request{Text: command, Env: s.env}, shellparse.Options{Processes: table})
	if len(report.Failures) > 0 {
		s.Errorf("%s: %v", command, report.Failures)
	}
	return slices.ContainsFunc(report.Effects, func(e model.Effect) bool {
		return slices.ContainsFunc(e.Targets, func(target model.Target) bool { return target.PID == runtime })
	})
}

// reaches asks tmux itself whether a target holds a pane, with harmless commands that resolve targets as the kills do.
func (s *server) reaches(kill, target, pane string) bool {
	var out string
	var found bool
	switch kill {
	case "kill-session":
		out, found = s.tmux("list-windows", "-t", target, "-F", "#{P:#{pane_id} }")
	case "kill-window":
		out, found = s.tmux("list-panes", "-t", target, "-F", "#{pane_id}")
	default:
		out, found = s.tmux("copy-mode", "-q", "-t", target, ";", "display-message", "-p", "-t", target, "#{pane_id}")
	}
	return found && slices.Contains(strings.Fields(out), pane)
}

const targets = `work worker wor worke =work =wor d dev de* w*r nothing $0 $1 $9 @0 @1 @4 %0 %1 %2 %5 %99 0 1 2 9 edit edi editor logs
	main work: work:0 work:1 work:edit work:edi work:lo work:=lo work:edit.0 work:edit.1 work:0.%1 work:.1 worker: worker:logs worker:0
	dev:work dev:.0 :0 :1 :logs :.1 .0 .1 edit.1 dev.0 0.1 :^ :$ :+ :- :+2 :.+ work:{end} work:@1 worker:@1 : $0:1`

func TestTargetsAgreeWithTmux(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	s := newServer(t)
	hit, compared := 0, 0
	for _, pane := range []string{"%0", "%2", "%5"} {
		runtime := s.enter(pane)
		for _, kill := range []string{"kill-session", "kill-window", "kill-pane"} {
			for _, target := range append(strings.Fields(targets), "") {
				want := s.reaches(kill, target, pane)
				if got := s.hits(runtime, fmt.Sprintf("tmux %s -t '%s'", kill, target)); got != want {
					t.Errorf("from %s, %s -t %q: reaches the pane: got %t, tmux says %t", pane, kill, target, got, want)
				}
				if compared++; want {
					hit++
				}
			}
		}
	}
	if t.Logf("%d of %d targets reach the runtime's pane", hit, compared); hit == 0 {
		t.Error("tmux resolved no target")
	}
}

func TestASequenceMovesTheDefaultTarget(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	s := newServer(t)
	runtime := s.enter("%0")
	for _, first := range []string{
		"new-session -d", "new-window -d", "new-window", "split-window -d", "split-window", "new-window -t dev:", "select-window -t dev:",
		"select-window -t logs", "select-pane -t %1", "select-pane -t %6",
	} {
		s.tmux("select-window", "-t", "%0", ";", "select-pane", "-t", "%0")
		got := s.hits(runtime, "tmux "+first+` \; kill-pane`)
		out, _ := s.tmux(append(strings.Fields(first), ";", "display-message", "-p", "#{pane_id}")...)
		if got != (out == "%0") {
			t.Errorf("after %s: reaches %%0: got %t, and tmux is at %s", first, got, out)
		}
	}
}

func TestCommandsOnALiveServer(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	s := newServer(t)
	runtime := s.enter("%2") // alone in work:logs
	before, _ := s.tmux("list-panes", "-a")
	for command, want := range map[string]bool{
		`tmux kill-server`:                                                    true,
		`tmux kill-session -a -t dev`:                                         true,
		`tmux kill-session -a -t work`:                                        false,
		`tmux kill-session -a -t typo`:                                        false,
		`tmux kill-window -a -t edit`:                                         true,
		`tmux kill-window -a -t logs`:                                         false,
		`tmux kill-pane -a -t %0`:                                             false,
		`tmux send-keys -t logs C-c`:                                          true,
		`tmux send-keys -t work C-c`:                                          false,
		`tmux select-window -t logs; tmux send-keys -t work: C-c`:             true,
		`tmux ls -F '#S' | grep -v '^work$' | xargs -n1 tmux kill-session -t`: false,
		`tmux ls | grep ^work | cut -d: -f1 | xargs -n1 tmux kill-session -t`: true,
		`kill $(tmux list-panes -t dev: -F '#{pane_pid}')`:                    false,
		`kill $(tmux list-panes -s -t work -F '#{pane_pid}')`:                 true,
		`x=$(tmux display -p '#(touch ~/canary)'); tmux kill-session -t "$x"`: false,
		`tmux kill-session -t worker; tmux kill-session -t wor`:               true,
	} {
		if got := s.hits(runtime, command); got != want {
			t.Errorf("%s: reaches the runtime: got %t, want %t", command, got, want)
		}
	}
	if after, _ := s.tmux("list-panes", "-a"); after != before {
		t.Errorf("judging changed the server:\n%s\nbecame\n%s", before, after)
	}
	if _, err := os.Stat(filepath.Join(s.env["HOME"], "canary")); err == nil {
		t.Error("a format's command was run")
	}
}

func TestKeysGoToWhatALivePaneRuns(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	s := newServer(t)
	runtime := s.enter("%0")
	s.tmux("new-session", "-d", "-s", "repl", testenv.Need(t, "python3"), "-q")
	for screen, alive := "", true; alive && !strings.Contains(screen, ">>>"); {
		screen, alive = s.tmux("capture-pane", "-p", "-t", "repl:")
	}
	for keys, want := range map[string]bool{
		"-t repl: 'kill %d'":        false,
		"-t repl: 'os.kill(%d, 9)'": true,
		"-t repl: C-d 'kill %d'":    true,
		"-t dev: 'kill %d'":         true,
	} {
		if got := s.hits(runtime, "tmux send-keys "+fmt.Sprintf(keys, runtime)+" Enter"); got != want {
			t.Errorf("%s: reaches the runtime: got %t, want %t", keys, got, want)
		}
	}
}

func TestASilentServerEndsTheAnalysisByItsDeadline(t *testing.T) {
	testenv.Need(t, "tmux")
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if client, err := listener.Accept(); err == nil {
			defer client.Close()
			cancel()
			<-t.Context().Done()
		}
	}()
	request := model.Request{Text: "tmux kill-session -t other", Env: map[string]string{"TMUX": socket + ",1,0"}}
	report := shellparse.Analyze(ctx, request, shellparse.Options{Processes: topology.Live(topology.Options{RuntimePID: os.Getpid()})})
	if !slices.ContainsFunc(report.Failures, func(f model.Failure) bool { return f.Kind == model.FailDeadline }) {
		t.Errorf("got %+v", report)
	}
}
