// Package toolcheck helps tests run one command line against the models and against the real tools.
package toolcheck

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/awk"
	"github.com/guardctl/guardctl/shellparse/internal/languages/shell"
	"github.com/guardctl/guardctl/shellparse/internal/programs/files"
	"github.com/guardctl/guardctl/shellparse/internal/programs/filters"
	"github.com/guardctl/guardctl/shellparse/internal/programs/jq"
	"github.com/guardctl/guardctl/shellparse/internal/programs/killers"
	"github.com/guardctl/guardctl/shellparse/internal/programs/lookups"
	"github.com/guardctl/guardctl/shellparse/internal/programs/wrappers"
	"github.com/guardctl/guardctl/topology"
)

// World is a snapshot of a shell, a runtime (PID 20) that is a client of port 8080, and two servers.
const World = `{"version": 1, "os": "linux", "host": 20, "time": "2026-12-01T10:00:00Z", "processes": [
{"pid": 1, "ppid": 0, "name": "bash", "argv": ["-bash"], "user": "dev", "started": "2026-12-01T09:00:00Z"},
{"pid": 20, "ppid": 1, "name": "node", "argv": ["node", "agent.js"], "user": "dev", "started": "2026-12-01T09:01:00Z",
 "sockets": [{"proto": "tcp", "state": "established", "local_port": 50111, "remote_port": 8080}]},
{"pid": 30, "ppid": 20, "name": "node", "argv": ["node", "server.js"], "user": "dev", "started": "2026-12-01T09:02:00Z",
 "sockets": [{"proto": "tcp", "state": "listen", "local_port": 3000}]},
{"pid": 40, "ppid": 20, "name": "python3", "argv": ["/usr/bin/python3", "api.py"], "user": "dev", "started": "2026-12-01T09:03:00Z",
 "sockets": [{"proto": "tcp", "state": "listen", "local_port": 8080}]}]}`

// Recorded returns World under the rules of a system.
func Recorded(tb testing.TB, system string) *topology.Table {
	table, err := topology.Load(strings.NewReader(strings.Replace(World, "linux", system, 1)), topology.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

func program(name string) engine.Entry {
	for _, lookup := range []func(string) engine.Program{wrappers.Lookup, awk.Lookup} {
		if run := lookup(name); run != nil {
			return engine.Entry{Names: name, Run: run}
		}
	}
	return engine.FindEntry(slices.Concat(shell.Programs, filters.Programs, jq.Programs, killers.Programs, lookups.Programs, files.Programs, wrappers.Programs), name)
}

// Evaluate runs something in a fresh machine, where $U is unknown. A crash or a hang fails the test.
func Evaluate(tb testing.TB, table *topology.Table, dir string, run func(engine.Context) engine.Result) (result engine.Result, effects []model.Effect) {
	tb.Helper()
	library := engine.Library{
		Program: program, Language: func(model.Dialect) engine.Language { return shell.Evaluate }, NamesKill: func(string) bool { return false },
		ReadKernelFile: lookups.ReadKernelFile, WriteKernelFile: func(engine.Context, string, string) {},
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	machine := engine.NewMachine(ctx, "", engine.Settings{Library: &library, Processes: table, Dir: filepath.ToSlash(dir), Env: engine.MapEnv{"U": engine.Unknown}})
	machine.Protect(func() { result = run(machine.Start([]string{"bash"}, true).Captured()) })
	for _, gap := range machine.Gaps() {
		if gap.Cause == model.GapCrash || gap.Cause == model.GapDeadline {
			tb.Error(gap.Message)
		}
	}
	return result, machine.Effects()
}

// Model evaluates a command line.
func Model(tb testing.TB, table *topology.Table, dir, command string) (engine.Result, []model.Effect) {
	tb.Helper()
	return Evaluate(tb, table, dir, func(c engine.Context) engine.Result { return c.Eval(engine.Source{Dialect: model.Bash, Text: command}) })
}

// Survives fails the test if a program crashes or hangs on the arguments and input.
func Survives(tb testing.TB, stdin string, argv ...string) {
	tb.Helper()
	Evaluate(tb, Recorded(tb, topology.Linux), "/nonexistent", func(c engine.Context) engine.Result { return c.WithStdin(stdin).Run(argv) })
}

// Real runs a command line with bash. Give it nothing that sends a signal.
func Real(tb testing.TB, dir, command string) engine.Result {
	tb.Helper()
	cmd := exec.Command(testenv.Need(tb, "bash"), "-c", command)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	out, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		tb.Fatal(err)
	}
	return engine.Result{Out: engine.Text(string(out)), Status: engine.Status(cmd.ProcessState.ExitCode())}
}
