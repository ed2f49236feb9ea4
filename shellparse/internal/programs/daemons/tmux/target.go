package tmux

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A targetKind is what a command expects after -t.
type targetKind int

const (
	sessionTarget targetKind = iota
	windowTarget
	paneTarget
)

// current is the pane that a command without a target means: not the
// client's own, but the one that is active in the client's session.
func (t *client) current() (pane, bool) {
	if t.moved != "" {
		return first(where(t.layout(), paneID, t.moved))
	}
	// Without the variable, tmux goes by the terminal or the latest activity: the runtime's either way.
	inside, _ := first(where(t.layout(), paneID, cmp.Or(t.Getenv("TMUX_PANE"), t.ownPaneID())))
	return activePane(t.findWindow(where(t.panes, sessionID, inside[sessionID]), ""))
}

func first(panes []pane) (pane, bool) {
	if len(panes) == 0 {
		return pane{}, false
	}
	return panes[0], true
}

// paneID returns the ID that a target means, which may be unknown.
func (t *client) paneID(target string) string {
	p, _ := t.find(target, paneTarget)
	return cmp.Or(p[paneID], engine.Unknown)
}

// find resolves "session:window.pane" as tmux does. For a session or window it returns the active pane.
func (t *client) find(target string, kind targetKind) (pane, bool) {
	if !engine.Known(target) {
		return pane{}, false
	}
	session, window, index, qualified, dotted := splitTarget(target, kind)
	current, inside := t.current()
	if session == "" && window == "" && index == "" {
		return current, inside
	}
	all := t.layout()
	if session != "" {
		return activePane(t.findPanes(t.findWindow(findSession(all, session), window), index))
	}
	ownSession := where(all, sessionID, current[sessionID])
	var panes []pane
	switch {
	case strings.HasPrefix(index, "%") && window == "":
		panes = where(all, paneID, index)
	case window == "":
		if panes = t.findPanes(where(ownSession, windowID, current[windowID]), index); len(panes) == 0 && !dotted && !qualified && index[0] != '=' {
			panes = t.findWindowOrSession(ownSession, index)
		}
	case qualified:
		panes = t.findPanes(t.findWindow(ownSession, window), index)
	default:
		panes = t.findPanes(t.findWindowOrSession(ownSession, window), index)
	}
	return activePane(panes)
}

func splitTarget(target string, kind targetKind) (session, window, index string, qualified, dotted bool) {
	if session, window, qualified = strings.Cut(target, ":"); !qualified {
		session, window = "", target
	}
	if window, index, dotted = strings.Cut(window, "."); qualified || dotted {
		return session, window, index, qualified, dotted
	}
	switch {
	case strings.HasPrefix(target, "%"), kind == paneTarget && !strings.HasPrefix(target, "$") && !strings.HasPrefix(target, "@"):
		return "", "", target, false, false
	case strings.HasPrefix(target, "$"), kind == sessionTarget && !strings.HasPrefix(target, "@"):
		return target, "", "", false, false
	}
	return "", target, "", false, false
}

func activePane(panes []pane) (pane, bool) {
	return first(append(where(panes, paneActive, "1"), panes...))
}

func findSession(all []pane, name string) []pane {
	if strings.HasPrefix(name, "$") {
		return where(all, sessionID, name)
	}
	return byName(all, sessionID, sessionName, name)
}

func (t *client) findWindowOrSession(session []pane, name string) []pane {
	if strings.HasPrefix(name, "@") {
		return where(t.layout(), windowID, name)
	}
	if panes := t.findWindow(session, name); len(panes) > 0 {
		return panes
	}
	return t.findWindow(findSession(t.layout(), name), "")
}

// findWindow returns the panes of one window of a session.
func (t *client) findWindow(session []pane, name string) []pane {
	switch {
	case name == "":
		return where(session, windowActive, "1")
	case name[0] == '@':
		return where(session, windowID, name)
	}
	if p, found := t.byPosition(firstOfEach(session, windowID), windowActive, name); found {
		return where(session, windowID, p[windowID])
	}
	if panes := where(session, windowIndex, strings.TrimPrefix(name, "=")); len(panes) > 0 {
		return panes
	}
	return byName(session, windowID, windowName, name)
}

// findPanes narrows a window's panes.
func (t *client) findPanes(window []pane, index string) []pane {
	switch {
	case index == "":
		return window
	case index[0] == '%':
		return where(window, paneID, index)
	}
	if p, found := t.byPosition(window, paneActive, index); found {
		return []pane{p}
	}
	return where(window, paneIndex, index)
}

// byPosition resolves the tokens for the first, the last, and an offset from the active one.
func (t *client) byPosition(list []pane, active field, token string) (pane, bool) {
	if len(list) == 0 || t.guessed {
		return pane{}, false
	}
	offset, err := strconv.Atoi(token)
	switch {
	case engine.IsListed(token, "^,{start},{top-left},top-left"):
		return list[0], true
	case engine.IsListed(token, "$,{end},{bottom-right},bottom-right"):
		return list[len(list)-1], true
	case token == "+" || token == "{next}":
		offset = 1
	case token == "-" || token == "{previous}":
		offset = -1
	case err != nil || engine.IsDigits(token):
		return pane{}, false
	}
	at := slices.IndexFunc(list, func(p pane) bool { return p[active] == "1" })
	return list[(at+offset%len(list)+2*len(list))%len(list)], true
}

// byName tries the exact name, then a prefix, then a glob. An ambiguous name selects nothing, and "=" asks for the first only.
func byName(panes []pane, id, f field, name string) []pane {
	name, exact := strings.CutPrefix(name, "=")
	tests := []func(string) bool{
		func(own string) bool { return own == name },
		func(own string) bool { return !exact && strings.HasPrefix(own, name) },
		func(own string) bool { matched, _ := path.Match(name, own); return !exact && matched },
	}
	for _, test := range tests {
		matches := slices.DeleteFunc(slices.Clone(panes), func(p pane) bool { return !test(p[f]) })
		if len(firstOfEach(matches, id)) > 1 {
			return nil
		}
		if len(matches) > 0 {
			return matches
		}
	}
	return nil
}
