package tmux

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// peers selects the processes of other agents' sessions that run in the server's panes.
func (t *client) peers() []topology.Match {
	return t.Processes().Peers("it runs in this tmux server, whose socket is "+t.socket, func(p *topology.Process) bool {
		first := firstInPane(p)
		if first == nil {
			return false
		}
		server := first.Parent()
		if server == t.server() {
			return t.own
		}
		socket, _, _ := strings.Cut(p.Env()["TMUX"], ",")
		lacksUID := t.Self.IDs() == nil // as a snapshot may, and then only paths that are made alike compare
		if socket == "" || lacksUID && socket != t.socket && path.Base(socket) == path.Base(t.socket) {
			outside := t.Call
			outside.Context = t.Unsetenv("TMUX")
			_, args := engine.Shift(server.Argv())
			socket = socketOf(outside, engine.ParseOptions(args, clientOptions))
		}
		return samePath(t.Call, socket, t.socket)
	})
}

// firstInPane returns the process that a tmux server started for the pane that p runs in, or nil.
func firstInPane(p *topology.Process) *topology.Process {
	for _, parent := range p.Ancestors() {
		if strings.HasPrefix(parent.Name(), "tmux") {
			return p
		}
		p = parent
	}
	return nil
}

// addPeers extends the layout to other agents' panes, for a request that may take them in passing.
func (t *client) addPeers() {
	t.layout()
	if t.own && !t.guessed {
		return
	}
	peers := t.peers()
	if !t.own && len(peers) > 0 {
		t.panes = parsePanes(t.AskTmux(t.socket))
		t.guessed = len(t.panes) == 0
	}
	for _, peer := range peers {
		pid := strconv.Itoa(firstInPane(peer.Process).PID())
		if !t.guessed || len(where(t.panes, panePID, pid)) > 0 {
			continue
		}
		inherited := peer.Env()["TMUX"]
		number := cmp.Or(inherited[strings.LastIndex(inherited, ",")+1:], pid)
		active := "1"
		if slices.ContainsFunc(t.panes, func(p pane) bool { return p[sessionID] == "$"+number }) {
			active = "0"
		}
		t.panes = append(t.panes, pane{
			sessionID: "$" + number, sessionName: number, sessionAttached: "0",
			windowID: "@" + pid, windowIndex: pid, windowName: pid, windowActive: active,
			paneID: cmp.Or(peer.Env()["TMUX_PANE"], "%"+pid), paneIndex: "0", paneActive: "1", panePID: pid, paneCommand: peer.Name(),
		})
	}
}
