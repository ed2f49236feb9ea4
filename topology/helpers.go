package topology

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// inHelper reports whether a descendant of a runtime is a helper, or a part of one. line has it first, and the runtime's child last.
// What a spawner starts is told apart as if the runtime had started it.
func (t *Table) inHelper(runtime *Process, profile model.Profile, line []*Process) bool {
	for _, p := range slices.Backward(line) {
		if !isSpawner(profile, p) {
			return t.isHelper(runtime, profile, p)
		}
	}
	return true
}

func isSpawner(profile model.Profile, p *Process) bool {
	return slices.ContainsFunc(profile.Spawners, func(part string) bool {
		argv := p.Argv()
		return len(argv) > 1 && strings.Contains(strings.ReplaceAll(argv[1], `\`, "/"), part)
	})
}

// isHelper tells, of a child of a runtime, an MCP server or the like from a command.
func (t *Table) isHelper(runtime *Process, profile model.Profile, child *Process) bool {
	name := programName(child)
	if name == "guardhook" || name == "guardctl" && slices.Contains(child.Argv(), "hook") {
		return false
	}
	if isShell(name) && hasInlineScript(child) && child.Session() == child.PID() {
		return false
	}
	// A shell that ran a command in its own place leaves its path in "_".
	if last := child.Env()["_"]; last != "" && last != runtime.Env()["_"] && child.Session() == child.PID() {
		return false
	}
	switch {
	case t.os == Linux:
	case profile.Name == "": // only Linux can say who holds a pipe, and an embedder may give one to every command
		return false
	case isShell(name) && name != "cmd": // on Windows, cmd starts npx for a helper
		return false
	case t.os == Darwin && (child.Group() == runtime.Group() || child.Session() == runtime.Session()):
		return true // the known runtimes give each command a new session
	}
	return t.source.feeds(runtime, child, 0)
}

// claimsOnHelper finds the session of a helper that has outlived its runtime. Most have no marks, but the watcher keeps a list.
func (t *Table) claimsOnHelper(line []*Process) []Claim {
	top := line[len(line)-1]
	if parent := top.Parent(); parent != nil && !t.adopts(parent) {
		return nil
	}
	for _, session := range t.noted(model.SessionQuery{ActiveSince: top.Started().Add(-clockSlack), BornBy: top.Birth()}) {
		if slices.Contains(session.Helpers, top.ID()) && !t.isTakenOver(line) {
			return []Claim{{Session: session}}
		}
	}
	return nil
}
