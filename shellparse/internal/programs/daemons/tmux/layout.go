package tmux

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A field is a fact about a pane. The order is that of engine.Context.AskTmux.
type field int

const (
	sessionID field = iota
	sessionName
	sessionAttached
	windowID
	windowIndex
	windowName
	windowActive
	paneID
	paneIndex
	paneActive
	panePID
	paneCommand
	fieldCount
)

// A pane is one pane as one session shows it.
type pane [fieldCount]string

const (
	stateName = "tmux"

	// guessedMark is a line in the noted state that says that the server did not answer.
	guessedMark = "guessed\n"

	// maxPanes bounds what a loop can add.
	maxPanes = 1024
)

// layout lists the panes of the runtime's server, as the command has left them so far. Other servers have none, but for addPeers.
func (t *client) layout() []pane {
	if t.loaded || !t.own {
		return t.panes
	}
	t.loaded = true
	text := t.DaemonState(stateName)
	if text == "" {
		socket, _, _ := strings.Cut(t.Inherited("TMUX"), ",")
		text = t.AskTmux(socket)
	}
	t.SpendOn(text)
	text, t.guessed = strings.CutPrefix(text, guessedMark)
	t.panes = parsePanes(text)
	if len(t.panes) == 0 {
		t.panes, t.guessed = []pane{t.guessOwnPane()}, true
	}
	return t.panes
}

func parsePanes(text string) (panes []pane) {
	for line := range strings.Lines(text) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == int(fieldCount) {
			panes = append(panes, pane(fields))
		}
	}
	return panes
}

// save keeps a changed layout for the command's later calls.
func (t *client) save() {
	var text strings.Builder
	if t.guessed {
		text.WriteString(guessedMark)
	}
	for _, p := range t.panes {
		text.WriteString(strings.Join(p[:], "\t") + "\n")
	}
	t.SetDaemonState(stateName, text.String())
}

// server returns the process that $TMUX names, or nil.
func (t *client) server() *topology.Process {
	fields := strings.Split(t.Inherited("TMUX"), ",")
	if len(fields) < 2 {
		return nil
	}
	pid, _ := strconv.Atoi(fields[1])
	if p := t.Processes().Get(pid); p != nil && strings.HasPrefix(p.Name(), "tmux") {
		return p
	}
	return nil
}

// ownPaneID is the pane of the runtime. Without $TMUX_PANE it is only a label.
func (t *client) ownPaneID() string { return cmp.Or(t.Inherited("TMUX_PANE"), "%own") }

// guessOwnPane tells what it can from the environment and the process table. A session is named after its
// number unless it was given a name, and a server keeps the arguments of the client that made its first session.
func (t *client) guessOwnPane() pane {
	inherited := t.Inherited("TMUX")
	number := inherited[strings.LastIndex(inherited, ",")+1:]
	p := pane{
		sessionID: "$" + number, sessionName: number, sessionAttached: "1",
		windowID: "@own", windowIndex: "@own", windowName: "@own", windowActive: "1",
		paneID: t.ownPaneID(), paneIndex: t.ownPaneID(), paneActive: "1", panePID: engine.Unknown, paneCommand: t.Processes().Runtime().Name(),
	}
	if p[paneID] == "%0" {
		p[windowID], p[windowIndex], p[paneIndex] = "@0", "0", "0"
	}
	server := t.server()
	if server == nil {
		return p
	}
	if argv := server.Argv(); number == "0" && len(argv) > 0 {
		if words := engine.ParseOptions(argv[1:], clientOptions).Operands; len(words) > 0 && findCommand(words[0]).name == "new-session" {
			o := engine.ParseOptions(words[1:], "+ "+findCommand("new").options)
			p[sessionName], p[windowName] = cmp.Or(o.Value("s"), number), cmp.Or(o.Value("n"), p[windowName])
		}
	}
	for _, first := range t.Processes().Protected("", func(p *topology.Process) bool { return p.PPID() == server.PID() }) {
		p[panePID] = strconv.Itoa(first.PID())
	}
	return p
}

func where(panes []pane, f field, value string) []pane {
	return slices.DeleteFunc(slices.Clone(panes), func(p pane) bool { return p[f] != value })
}

// firstOfEach keeps the first pane for each value of a field.
func firstOfEach(panes []pane, f field) []pane {
	return slices.CompactFunc(slices.Clone(panes), func(p, q pane) bool { return p[f] == q[f] })
}

// set changes a field of the panes that share another with like.
func (t *client) set(like pane, shared, f field, value string) {
	for i := range t.panes {
		if t.panes[i][shared] == like[shared] {
			t.panes[i][f] = value
		}
	}
}

func (t *client) activateWindow(p pane) {
	t.set(p, sessionID, windowActive, "0")
	t.set(p, windowID, windowActive, "1")
}

func (t *client) activatePane(p pane) {
	t.set(p, windowID, paneActive, "0")
	t.set(p, paneID, paneActive, "1")
}

// change follows a renaming or a selection, which alters what later targets mean.
func (t *client) change(command string, o engine.Options) {
	kind, name := windowTarget, strings.Join(o.Operands, " ")
	switch command {
	case "rename-session":
		kind = sessionTarget
	case "select-pane":
		kind = paneTarget
	}
	p, found := t.find(o.Value("t"), kind)
	if !found || len(o.List) > len(o.Values("t")) {
		return
	}
	switch command {
	case "rename-session":
		t.set(p, sessionID, sessionName, name)
	case "rename-window":
		t.set(p, windowID, windowName, name)
	case "select-window":
		if current, _ := t.current(); current[sessionID] == p[sessionID] {
			t.moved = p[paneID]
		}
		t.activateWindow(p)
	case "select-pane":
		if p[paneActive] != "1" {
			t.moved = p[paneID]
		}
		t.activatePane(p)
	}
	t.save()
}

// add notes a new session, window or pane, and returns its pane.
func (t *client) add(command string, o engine.Options) (pane, bool) {
	unique := t.UniqueName()
	p, found := pane{sessionID: "$" + unique, sessionName: cmp.Or(o.Value("s"), unique), sessionAttached: "0"}, t.own
	switch command {
	case "new-session":
		found = found && len(where(t.layout(), sessionName, p[sessionName])) == 0
	case "new-window":
		session, _, _ := strings.Cut(o.Value("t"), ":")
		p, found = t.find(session, sessionTarget)
	default:
		p, found = t.find(o.Value("t"), paneTarget)
	}
	if !found || len(t.panes) >= maxPanes {
		return pane{}, false
	}
	if command != "split-window" {
		p[windowIndex] = nextIndex(where(t.panes, sessionID, p[sessionID]), windowIndex)
		p[windowID], p[windowName], p[windowActive] = "@"+unique, cmp.Or(o.Value("n"), "@"+unique), "0"
	}
	p[paneIndex] = nextIndex(where(t.panes, windowID, p[windowID]), paneIndex)
	p[paneID], p[paneActive], p[panePID], p[paneCommand] = "%"+unique, "0", strconv.Itoa(t.Fork().Self.PID()), engine.Unknown
	at := len(t.panes)
	for i, other := range t.panes { // a session's panes stay together, and so do a window's
		if other[sessionID] == p[sessionID] && (command != "split-window" || other[windowID] == p[windowID]) {
			at = i + 1
		}
	}
	t.panes = slices.Insert(t.panes, at, p)
	if command != "split-window" || !o.Has("d") {
		t.activatePane(p)
	}
	if command == "new-session" || command == "new-window" && !o.Has("d") {
		t.activateWindow(p)
	}
	t.save()
	return p, true
}

// remove notes that panes are gone. Which ones tmux then makes active depends on a history that is not known.
func (t *client) remove(gone []pane) {
	t.panes = slices.DeleteFunc(slices.Clone(t.panes), func(p pane) bool { return slices.Contains(gone, p) })
	if own, found := first(where(t.panes, paneID, t.ownPaneID())); found {
		if len(where(where(t.panes, sessionID, own[sessionID]), windowActive, "1")) == 0 {
			t.activateWindow(own)
		}
		if len(where(where(t.panes, windowID, own[windowID]), paneActive, "1")) == 0 {
			t.activatePane(own)
		}
	}
	t.moved = ""
	t.save()
}

func nextIndex(panes []pane, f field) string {
	next := 0
	for _, p := range panes {
		index, _ := strconv.Atoi(p[f])
		next = max(next, index+1)
	}
	return strconv.Itoa(next)
}
