package topology

import "slices"

// isHelper tells, of a child of the runtime, an MCP server or the like from a command.
func (t *Table) isHelper(child *Process) bool {
	runtime, name := t.Runtime(), programName(child)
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
	case t.kin.profile.Name == "": // only Linux can say who holds a pipe, and an embedder may give one to every command
		return false
	case isShell(name) && name != "cmd": // on Windows, cmd starts npx for a helper
		return false
	case t.os == Darwin && (child.Group() == runtime.Group() || child.Session() == runtime.Session()):
		return true // the known runtimes give each command a new session
	}
	return t.source.feeds(runtime, child, 0)
}
