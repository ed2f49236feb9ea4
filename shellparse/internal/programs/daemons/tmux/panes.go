package tmux

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// kill serves every command that destroys panes. Other agents count unless it names its one target.
func (t *client) kill(command string, o engine.Options) {
	if command == "kill-server" {
		t.killServer()
		return
	}
	target := o.Value("t")
	sweeps := strings.HasPrefix(command, "kill-") && (o.Has("a") || t.CameFromListing(stateName, "-t "+target))
	if sweeps {
		t.addPeers()
	}
	doomed := t.doomedBy(command, o)
	if sweeps {
		t.Stop(model.BySession, target, slices.DeleteFunc(t.peers(), func(peer topology.Match) bool {
			return len(where(doomed, panePID, strconv.Itoa(firstInPane(peer.Process).PID()))) == 0
		}))
	}
	t.stop(doomed, target)
	if t.own && len(doomed) > 0 && strings.HasPrefix(command, "kill-") {
		t.remove(doomed)
	}
}

func (t *client) killServer() {
	var matches []topology.Match
	if t.own {
		matches = t.Processes().TheRuntime("it runs in this tmux server, whose socket is " + t.socket)
		if server := t.server(); server != nil {
			matches = append(matches, t.Processes().Protected(matches[0].Why, func(p *topology.Process) bool { return p.Under(server.PID()) })...)
		}
	}
	t.Stop(model.BySession, t.socket, append(matches, t.peers()...))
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
	if !t.own {
		return
	}
	for _, p := range panes {
		view := t.Processes()
		pid, _ := strconv.Atoi(p[panePID])
		why := "it runs in pane " + p[paneID] + " of the tmux session " + engine.Quote(p[sessionName])
		t.Stop(model.BySession, target, view.Protected(why, func(process *topology.Process) bool {
			return process.Under(pid) || process == view.Runtime() && p[paneID] == t.ownPaneID()
		}))
	}
}

// create follows new-session, new-window and split-window.
func (t *client) create(command string, o engine.Options) engine.Result {
	if command == "new-window" && o.Has("k") && strings.Trim(o.Value("t"), ":") != "" && !strings.HasSuffix(o.Value("t"), ":") {
		t.kill(command, o)
	}
	id := engine.Unknown
	printed := engine.Unknown
	target := o.Value("t") // the new pane is the active one there
	p, added := t.add(command, o)
	if added {
		id = p[paneID]
		printed = t.expand(cmp.Or(o.Value("F"), "#S:#I.#P"), p) + "\n"
		target = id
	} else if command == "new-session" {
		target = o.Value("s")
	}
	if !o.Has("d") {
		t.moved = id
	}
	t.start(o, id)
	if added || command == "new-session" || !o.Has("d") {
		t.noteForeground(target, engine.SplitWords(strings.Join(o.Operands, " ")))
	}
	if o.Has("P") {
		return engine.Skipped(printed)
	}
	return engine.Exit(engine.Undecided)
}

// inPane is where the server runs a command for a pane.
func (t *client) inPane(id string) engine.Context {
	c := t.UnderDaemon().Setenv("TMUX_PANE", engine.Text(id))
	c.Unread = true
	if t.own {
		return c.Setenv("TMUX", engine.Text(t.Inherited("TMUX")))
	}
	return c.Setenv("TMUX", engine.Text(t.socket+","+engine.Unknown))
}

// start runs a pane's command: one word with the shell, and several directly.
func (t *client) start(o engine.Options, id string) {
	if len(o.Operands) == 0 {
		return
	}
	c := t.inPane(id)
	if o.Has("c") {
		c.Dir = c.Abs(o.Value("c"))
	}
	c, _ = c.WithAssignments(o.Values("e"))
	if len(o.Operands) == 1 {
		c.Run([]string{"bash", "-c", o.Operands[0]})
	} else {
		c.Run(o.Operands)
	}
}

func (t *client) runShell(command string, o engine.Options) {
	if len(o.Operands) == 0 {
		return
	}
	text, status := o.Operands[0], engine.Undecided
	if strings.Contains(text, "#") {
		p, _ := t.find(o.Value("t"), paneTarget)
		text = t.expand(text, p)
	}
	switch {
	case o.Has("C"):
		t.runText(text)
	case !o.Has("F"):
		status = t.inPane("").Shell(text).Status
	}
	if command != "if-shell" {
		return
	}
	if len(o.Operands) > 1 && status.MaySucceed() {
		t.runText(o.Operands[1])
	}
	if len(o.Operands) > 2 && status.MayFail() {
		t.runText(o.Operands[2])
	}
}
