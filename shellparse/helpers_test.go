package shellparse

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// In smallWorld the runtime is PID 100, and 200 is its server.
const smallWorld = `{"version": 1, "os": "linux", "host": 100, "env": {"HOME": "/home/dev", "PATH": "/no/such/bin"}, "processes": [
	{"pid": 1, "ppid": 0, "name": "init", "argv": ["/sbin/init"], "user": "root", "started": "2026-12-01T09:00:00Z"},
	{"pid": 100, "ppid": 1, "name": "node", "argv": ["node", "cli.js"], "user": "dev", "started": "2026-12-01T09:01:00Z"},
	{"pid": 200, "ppid": 100, "name": "node", "argv": ["node", "server.js"], "user": "dev", "started": "2026-12-01T09:02:00Z"},
	{"pid": 300, "ppid": 100, "name": "mcp", "argv": ["mcp"], "user": "dev", "started": "2026-12-01T09:02:00Z", "role": "helper"}
]}`

// fataler is what testing.TB and rapid.T share.
type fataler interface{ Fatal(...any) }

func smallTable(t fataler) *topology.Table {
	table, err := topology.Load(strings.NewReader(smallWorld), topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func analyzeIn(t fataler, dir, command string) Report {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second) // only so that a hang fails
	defer cancel()
	return Analyze(ctx, model.Request{Text: command, Dir: dir, OwnGroup: true}, Options{Processes: smallTable(t)})
}

// threatens reports whether a harmful effect hits the runtime, or may.
func (r Report) threatens() bool {
	return slices.ContainsFunc(r.Effects, func(e model.Effect) bool {
		hits := slices.ContainsFunc(e.Targets, func(t model.Target) bool { return t.Role == model.RoleRuntime })
		return engine.Harmful(e.Signal) && (hits || !e.Resolved)
	})
}

func (r Report) failed(kind model.FailureKind) bool {
	return slices.ContainsFunc(r.Failures, func(f model.Failure) bool { return f.Kind == kind })
}

// printed returns what the analyser expects a script to print.
func printed(tb testing.TB, dir string, dialect model.Dialect, script string) engine.Value {
	machine := engine.NewMachine(tb.Context(), script, engine.Settings{Library: &library, Processes: smallTable(tb), Dir: dir})
	var result engine.Result
	machine.Protect(func() {
		result = machine.Start([]string{"sh"}, true).Captured().Eval(engine.Source{Dialect: dialect, Text: script, Name: string(dialect)})
	})
	if failures := newReport(nil, machine.Gaps()).Failures; len(failures) > 0 {
		tb.Errorf("%s: %v", script, failures)
	}
	return result.Out
}
