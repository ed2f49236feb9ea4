// Package toolcheck helps tests run one command line against the models and against the real tools.
package toolcheck

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/testenv"
	"github.com/guardctl/guardctl/shellparse/internal/awk"
	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/shellparse/internal/jq"
	"github.com/guardctl/guardctl/shellparse/internal/programs/files"
	"github.com/guardctl/guardctl/shellparse/internal/programs/filters"
	"github.com/guardctl/guardctl/shellparse/internal/programs/killers"
	"github.com/guardctl/guardctl/shellparse/internal/programs/lookups"
	"github.com/guardctl/guardctl/shellparse/internal/programs/wrappers"
	"github.com/guardctl/guardctl/shellparse/internal/shell"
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

func program(name string) core.Program {
	for _, lookup := range []func(string) core.Program{
		shell.Lookup, killers.Lookup, wrappers.Lookup, files.Lookup, filters.Lookup, awk.Lookup, jq.Lookup, lookups.Lookup,
	} {
		if found := lookup(name); found != nil {
			return found
		}
	}
	return nil
}

// Evaluate runs something in a fresh machine, where $U is unknown. A crash or a hang fails the test.
func Evaluate(tb testing.TB, table *topology.Table, dir string, run func(core.Context) core.Result) (result core.Result, effects []model.Effect) {
	tb.Helper()
	library := core.Library{
		Program: program, Language: func(model.Dialect) core.Language { return shell.Evaluate }, NamesKill: func(string) bool { return false },
		ReadKernelFile: lookups.ReadKernelFile, WriteKernelFile: func(core.Context, string, string) {},
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	machine := core.NewMachine(ctx, "", core.Settings{Library: &library, Processes: table, Dir: filepath.ToSlash(dir), Env: core.MapEnv{"U": core.Unknown}})
	machine.Protect(func() { result = run(machine.Start([]string{"bash"}, true).Captured()) })
	for _, failure := range machine.Failures() {
		if failure.Kind == model.FailCrash || failure.Kind == model.FailDeadline {
			tb.Error(failure.Message)
		}
	}
	return result, machine.Effects()
}

// Model evaluates a command line.
func Model(tb testing.TB, table *topology.Table, dir, command string) (core.Result, []model.Effect) {
	tb.Helper()
	return Evaluate(tb, table, dir, func(c core.Context) core.Result { return c.Eval(core.Source{Dialect: model.Bash, Text: command}) })
}

// Survives fails the test if a program crashes or hangs on the arguments and input.
func Survives(tb testing.TB, stdin string, argv ...string) {
	tb.Helper()
	Evaluate(tb, Recorded(tb, topology.Linux), "/nonexistent", func(c core.Context) core.Result { return c.WithStdin(stdin).Run(argv) })
}

// Real runs a command line with bash. Give it nothing that sends a signal.
func Real(tb testing.TB, dir, command string) core.Result {
	tb.Helper()
	cmd := exec.Command(testenv.Need(tb, "bash"), "-c", command)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	out, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		tb.Fatal(err)
	}
	return core.Result{Out: core.Text(string(out)), Status: core.Status(cmd.ProcessState.ExitCode())}
}
