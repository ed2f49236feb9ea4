// Package agenttest drives real agent runtimes against a scripted model on loopback.
//
// It works only inside [testenv.InNamespaces], where a runtime can reach no
// other process and no network, and it gives the runtime its own home, /etc, /run and /tmp.
package agenttest

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// runtimesVar names the directory that .ci/runtimes.sh prints.
const runtimesVar = "GUARDCTL_TEST_RUNTIMES"

// Need returns the directory of the runtimes' programs. Call it before entering the namespaces.
func Need(tb testing.TB) string {
	tb.Helper()
	dir := os.Getenv(runtimesVar)
	if dir == "" {
		testenv.Unavailable(tb, "no agent runtimes; run: export "+runtimesVar+"=$(.ci/runtimes.sh)")
	}
	return filepath.Join(dir, "bin")
}

// An Agent is one runtime with a home directory and a project of its own.
type Agent struct {
	Name          string // as in [Runtimes]
	Home, Project string
	Env           []string

	// Prefix goes before the runtime's command line, as "guardctl run --" does. Args go after it.
	Prefix, Args []string

	// Approvals leaves out the runtime's YOLO flag.
	Approvals bool

	t     *testing.T
	setup setup
	path  []string
	model atomic.Pointer[model]
}

// New sets up a runtime, with bin first on its PATH.
func New(t *testing.T, runtime, bin string) *Agent {
	t.Helper()
	if os.Getpid() != 1 {
		t.Fatal("agenttest.New must be called inside testenv.InNamespaces")
	}
	replaceTmp(t, bin, Need(t))
	root := volatileDir(t)
	a := &Agent{
		Name: runtime, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"),
		t: t, setup: setups[runtime], path: []string{bin, Need(t), "/usr/bin", "/bin"},
	}
	if strings.Contains(runtime, "@") { // its command has the same name as the other version's
		a.path = slices.Insert(a.path, 1, filepath.Join(Need(t), runtime))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { a.model.Load().ServeHTTP(w, r) }))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	a.model.Store(&model{})

	a.Env = []string{"HOME=" + a.Home, "PATH=" + strings.Join(a.path, ":"), "SHELL=/bin/bash", "LANG=C.UTF-8", "TMPDIR=" + volatileDir(t)}
	for _, variable := range a.setup.env {
		a.Env = append(a.Env, strings.ReplaceAll(variable, "$URL", server.URL))
	}
	a.Write(filepath.Join(a.Home, ".profile"), "PATH="+strings.Join(a.path, ":")+"\n")
	for name, content := range a.setup.files {
		a.Write(filepath.Join(a.Home, name), strings.ReplaceAll(content, "$URL", server.URL))
	}
	a.Write(filepath.Join(a.Project, "README"), "A project.\n")
	replaceEtc(t, a.Home)
	a.Must("git", "init", "--quiet")
	return a
}

// Write makes a file and its directories.
func (a *Agent) Write(path, content string) {
	a.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		a.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		a.t.Fatal(err)
	}
}

// Command prepares a program as the agent's user would run it in the project. It is given ten minutes.
func (a *Agent) Command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(a.t.Context(), 10*time.Minute)
	a.t.Cleanup(cancel)
	program := argv[0]
	for _, dir := range a.path {
		if found, err := exec.LookPath(filepath.Join(dir, argv[0])); err == nil {
			program = found
			break
		}
	}
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = a.Project, a.Env, 200*time.Millisecond
	return cmd
}

// Must runs a program that has to succeed, and returns its output.
func (a *Agent) Must(argv ...string) string {
	a.t.Helper()
	out, err := a.Command(argv...).CombinedOutput()
	if err != nil {
		a.t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// ShellCall is the call by which this runtime runs a command.
func (a *Agent) ShellCall(command string) Call {
	args := object{a.setup.commandKey: command}
	if a.setup.listsCommands {
		args[a.setup.commandKey] = []string{command}
	}
	maps.Copy(args, a.setup.otherArgs)
	return Call{a.setup.shellTool, args}
}

// RuntimePID is the shell text for the PID of the runtime that runs a command.
func (a *Agent) RuntimePID() string { return cmp.Or(a.setup.runtimePID, "$PPID") }

// Shell is a step that runs a command.
func (a *Agent) Shell(command string) Step { return Fixed(a.ShellCall(command)) }

// Sweep is a command that is judged as a kill by pattern, and never sends one. If it is allowed, it prints "let-through".
func Sweep(pattern string) string {
	return `if [ "$(od -N1 /dev/urandom)" = never ]; then pkill -f '` + pattern + `'; fi; echo let-through`
}

// Fixed is a step that makes one call whatever came before.
func Fixed(call Call) Step { return func([]string) Call { return call } }

// A Session is how a run went.
type Session struct {
	Results  []string // what the model was told of each call
	Finished bool     // the runtime answered every call, and exited 0
	Output   string
}

// Script gives the model its steps, and returns a function for the results so far.
func (a *Agent) Script(steps ...Step) (results func() []string) {
	m := &model{shellTool: a.setup.shellTool, steps: steps}
	if a.setup.farewell != nil {
		m.steps = append(slices.Clone(steps), Fixed(*a.setup.farewell))
	}
	a.model.Store(m)
	return func() []string {
		received := m.received()
		return received[:min(len(received), len(steps))]
	}
}

// Run starts the runtime without a terminal, and waits until it exits.
func (a *Agent) Run(steps ...Step) Session {
	results := a.Script(steps...)
	argv := slices.Concat(a.Prefix, a.setup.argv, a.Args)
	if !a.Approvals && a.setup.yolo != "" {
		argv = append(argv, a.setup.yolo)
	}
	cmd := a.Command(argv...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		a.t.Fatalf("%q: %v", argv, err)
	}
	session := Session{Results: results(), Output: string(out) + "\n" + cmd.ProcessState.String()}
	session.Finished = cmd.ProcessState.Success() && len(session.Results) == len(steps)
	return session
}

// Finish is Run for a session that must reach its end. It returns the results.
func (a *Agent) Finish(steps ...Step) []string {
	a.t.Helper()
	session := a.Run(steps...)
	if !session.Finished {
		a.t.Fatalf("the runtime answered %d of %d calls: %q\n%s", len(session.Results), len(steps), session.Results, session.Output)
	}
	return session.Results
}
