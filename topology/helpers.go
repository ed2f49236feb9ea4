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
	// macOS does not say who holds a pipe. The known runtimes keep their helpers in their own group, and no command.
	if t.os == Darwin && t.kin.profile.Name != "" && child.Group() == runtime.Group() {
		return !isShell(name)
	}
	return t.source.feeds(runtime, child, 0)
}
