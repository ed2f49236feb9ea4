package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/app/sessions"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/shellword"
	"github.com/guardctl/guardctl/topology"
)

// A desk is one user's machine, in namespaces of its own.
type desk struct {
	t    *testing.T
	home string
}

// atDesk runs a test there.
func atDesk(t *testing.T, test func(d desk)) {
	program(t, "guardhook")
	t.Parallel()
	if testenv.InNamespaces(t) {
		test(desk{t, t.TempDir()})
	}
}

// A standIn is a shell that goes by a runtime's name, and runs what it is told.
type standIn struct {
	desk
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	session string
	marks   string // what it puts in its commands' environment
}

// start starts a stand-in in a project. In marks, $$ is its PID and $SESSION its conversation.
func (d desk) start(name, project, session, marks string) *standIn {
	s := &standIn{desk: d, process: exec.Command("bash"), session: session, marks: marks}
	s.process.Args = []string{name}
	s.process.Dir = filepath.Join(d.home, project)
	s.process.Env = environment(d.home)
	s.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(d.t, os.MkdirAll(s.process.Dir, 0o700))
	out, err := s.process.StdoutPipe()
	must(d.t, err)
	s.out = bufio.NewReader(out)
	s.in, err = s.process.StdinPipe()
	must(d.t, err)
	must(d.t, s.process.Start())
	return s
}

func (d desk) claude(project, session string) *standIn {
	return d.start("claude", project, session, "CLAUDECODE=1 CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=$SESSION")
}

func (s *standIn) run(script string) string {
	const done = "-- done --\n"
	_, err := fmt.Fprintf(s.in, "SESSION=%s\n%s\necho; echo %s", shellword.QuoteAlways(s.session), script, done)
	must(s.t, err)
	var out strings.Builder
	for {
		line, err := s.out.ReadString('\n')
		must(s.t, err)
		if line == done {
			return strings.TrimSpace(out.String())
		}
		out.WriteString(line)
	}
}

// hookLine is how the stand-in puts a request to its hook.
func (s *standIn) hookLine(request model.Request) string {
	request.Session = s.session
	request.Dir = s.process.Dir
	request.OwnGroup = true
	payload, _ := json.Marshal(request)
	return fmt.Sprintf("%s generic <<<%s 2>/dev/null", program(s.t, "guardhook"), shellword.QuoteAlways(string(payload)))
}

// refusal returns the rule that denies a command, which is never run, or nothing.
func (s *standIn) refusal(command string) string {
	var decision model.Decision
	if out := s.run(s.hookLine(model.Request{Text: command})); out != "" {
		must(s.t, json.Unmarshal([]byte(out), &decision))
		return decision.Denials[0].Rule
	}
	return ""
}

func (s *standIn) expect(rule, command string) {
	s.t.Helper()
	if got := s.refusal(command); got != rule {
		s.t.Errorf("%s of %s: refused by %q, want %q", command, s.session, got, rule)
	}
}

// detach has the hook see a command, starts it with the marks, and returns its PID once it is an orphan that runs.
func (s *standIn) detach(name string, before ...string) int {
	command := strings.Join(before, " ") + " exec -a " + name + " sleep 600"
	s.expect("", command)
	script := shellword.QuoteAlways("echo $$; exec >/dev/null 2>&1; " + command)
	pid, err := strconv.Atoi(s.run(fmt.Sprintf(`echo "$(%s setsid -f bash -c %s </dev/null)"`, s.marks, script)))
	must(s.t, err)
	s.run(fmt.Sprintf(`until [[ $(tr '\0' ' ' </proc/%d/cmdline) == %s" 600 " ]]; do sleep 0.01; done`, pid, name))
	return pid
}

func (s *standIn) exit() {
	must(s.t, s.in.Close())
	_ = s.process.Wait()
}

func (d desk) guardctl(args ...string) reply {
	return ask(d.t, d.home, "", append([]string{program(d.t, "guardctl")}, args...)...)
}

func (d desk) ps() []sessions.Session {
	var listing struct{ Sessions []sessions.Session }
	out, err := d.command("ps", "--json").Output()
	must(d.t, err)
	must(d.t, json.Unmarshal(out, &listing))
	return listing.Sessions
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command(program(d.t, "guardctl"), args...)
	cmd.Env = environment(d.home)
	return cmd
}

// listedAs says under which session ps lists a process: "ID live", "ID ended", "ID kept" or nothing.
func (d desk) listedAs(pid int) string {
	for _, session := range d.ps() {
		at := slices.IndexFunc(session.Tasks, func(task sessions.Task) bool { return task.PID == pid })
		switch {
		case at < 0:
		case session.Live:
			return session.ID + " live"
		case session.Tasks[at].Spared != "":
			return session.ID + " kept"
		default:
			return session.ID + " ended"
		}
	}
	return ""
}

func (d desk) expectListed(pid int, want string) {
	d.t.Helper()
	if got := d.listedAs(pid); got != want {
		d.t.Errorf("PID %d is listed as %q, want %q\n%s", pid, got, want, d.guardctl("ps").stdout)
	}
}

func lives(pid int) bool {
	p := topology.Live(topology.Options{}).Get(pid)
	return p != nil && !p.IsDead()
}
