package tmux

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// kill serves every command that destroys panes.
func (t *client) kill(command string, o engine.Options) engine.Result {
	if !t.own {
		return engine.Exit(engine.Undecided)
	}
	if command == "kill-server" {
		matches := t.Processes().TheRuntime("it runs in this tmux server, whose socket is " + t.socket)
		if server := t.server(); server != nil {
			matches = append(matches, t.Processes().Protected(matches[0].Why, func(p *topology.Process) bool { return p.Under(server.PID()) })...)
		}
		t.Stop(model.BySession, t.socket, matches)
		return engine.Exit(engine.Undecided)
	}
	doomed := t.doomedBy(command, o)
	t.stop(doomed, o.Value("t"))
	if len(doomed) > 0 && strings.HasPrefix(command, "kill-") {
		t.remove(doomed)
	}
	return engine.Exit(engine.Undecided)
}

func (t *client) doomedBy(command string, o engine.Options) []pane {
	kind, id, siblings := windowTarget, windowID, sessionID
	switch command {
	case "kill-session":
		kind, id = sessionTarget, sessionID
	case "kill-pane", "respawn-pane":
		kind, id, siblings = paneTarget, paneID, windowID
	}
	replaces := command != "kill-session" && command != "kill-window" && command != "kill-pane"
	if o.Has("C") || replaces && !o.Has("k") {
		return nil
	}
	target, found := t.find(o.Value("t"), kind)
	all := t.layout()
	switch {
	case !found && o.Has("a") && kind == sessionTarget && t.guessed && engine.Known(o.Value("t")):
		return all // the session to keep is not the runtime's
	case !found:
		return nil
	case !o.Has("a") || replaces:
		return where(all, id, target[id])
	case kind != sessionTarget:
		all = where(all, siblings, target[siblings])
	}
	return slices.DeleteFunc(slices.Clone(all), func(p pane) bool { return p[id] == target[id] })
}

// stop reports the protected processes in panes.
func (t *client) stop(panes []pane, target string) {
	for _, p := range panes {
		view := t.Processes()
		pid, _ := strconv.Atoi(p[panePID])
		why := "it runs in pane " + p[paneID] + " of the tmux session " + engine.Quote(p[sessionName])
		t.Stop(model.BySession, target, view.Protected(why, func(process *topology.Process) bool {
			return process.Under(pid) || process == view.Runtime() && p[paneID] == t.ownPaneID()
		}))
	}
}
