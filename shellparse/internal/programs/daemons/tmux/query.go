package tmux

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// query prints what may feed a later kill.
func (t *client) query(command string, o engine.Options) engine.Result {
	if t.Unread && command != "has-session" || o.Has("f") {
		return engine.Unmodelled()
	}
	listsAll := command == "list-sessions" || strings.HasPrefix(command, "list-") && o.Has("a")
	if strings.HasPrefix(command, "list-") {
		t.NoteListing(stateName)
		t.addPeers()
	}
	if !t.own && (!listsAll || len(t.panes) == 0) {
		return engine.Unmodelled()
	}
	kind := sessionTarget
	if command == "display-message" {
		kind = paneTarget
	} else if command == "list-panes" && !o.Has("s") {
		kind = windowTarget
	}
	target, found := t.find(o.Value("t"), kind)
	if !found && !listsAll {
		return engine.Unmodelled()
	}
	rows, format := t.rows(command, o, target)
	var out strings.Builder
	for _, p := range rows {
		t.SpendOn(format)
		if out.Len() < engine.MaxValueBytes {
			out.WriteString(t.expand(format, p) + "\n")
		}
	}
	if !t.own && t.guessed {
		out.WriteString(engine.Unknown + "\n")
	}
	return engine.Result{Out: engine.Text(out.String()), Status: engine.Undecided}
}

// rows returns a pane for each line of a listing, and the format of a line.
func (t *client) rows(command string, o engine.Options, target pane) ([]pane, string) {
	rows, prefix := t.layout(), "#S:"
	if !o.Has("a") && command != "list-sessions" {
		rows, prefix = where(rows, sessionID, target[sessionID]), ""
	}
	switch command {
	case "list-sessions":
		rows = where(where(rows, windowActive, "1"), paneActive, "1")
		return rows, cmp.Or(o.Value("F"), "#S: #{session_windows} windows (created)#{?session_attached, (attached),}")
	case "list-windows":
		return where(rows, paneActive, "1"), cmp.Or(o.Value("F"), prefix+"#I: #W#{?window_active,*,} (#{window_panes} panes) #{window_id}")
	case "list-panes":
		if prefix += "#I."; !o.Has("a", "s") {
			rows, prefix = where(rows, windowID, target[windowID]), ""
		}
		return rows, cmp.Or(o.Value("F"), prefix+"#P: [size] [history] #D#{?pane_active, (active),}")
	case "display-message":
		if o.Has("p") {
			return []pane{target}, cmp.Or(o.Value("F"), strings.Join(o.Operands, " "), engine.Unknown)
		}
	}
	return nil, ""
}

// expand fills in a format's variables and simple conditions. The rest is unknown.
func (t *client) expand(format string, p pane) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, "#")
		if out.WriteString(before); !found || after == "" {
			return out.String()
		}
		name, rest, closed := strings.Cut(after[1:], "}")
		switch letter := strings.IndexByte("SIWPD", after[0]); {
		case letter >= 0:
			out.WriteString(cmp.Or(p[[]field{sessionName, windowIndex, windowName, paneIndex, paneID}[letter]], engine.Unknown))
			format = after[1:]
		case after[0] == '{' && closed && !strings.Contains(name, "#"):
			out.WriteString(t.condition(name, p))
			format = rest
		case after[0] == '{' || after[0] == '(':
			return out.String() + engine.Unknown
		default:
			out.WriteByte('#')
			format = strings.TrimPrefix(after, "#")
		}
	}
}

func (t *client) condition(expression string, p pane) string {
	parts := strings.Split(expression, ",")
	name, conditional := strings.CutPrefix(parts[0], "?")
	switch value := cmp.Or(t.variable(name, p), engine.Unknown); {
	case !conditional || !engine.Known(value):
		return value
	case len(parts) != 3:
		return engine.Unknown
	case value != "0":
		return parts[1]
	}
	return parts[2]
}

// variableNames are the formats' names for the fields.
var variableNames = [fieldCount]string{
	"session_id", "session_name", "session_attached", "window_id", "window_index", "window_name",
	"window_active", "pane_id", "pane_index", "pane_active", "pane_pid", "pane_current_command",
}

func (t *client) variable(name string, p pane) string {
	switch at := slices.Index(variableNames[:], name); {
	case at >= 0:
		return p[at]
	case name == "socket_path":
		return t.socket
	case !t.own && len(t.panes) == 0:
	case name == "pid" && t.own && t.server() != nil:
		return strconv.Itoa(t.server().PID())
	case name == "session_windows":
		return strconv.Itoa(len(firstOfEach(where(t.layout(), sessionID, p[sessionID]), windowID)))
	case name == "window_panes":
		return strconv.Itoa(len(where(where(t.layout(), sessionID, p[sessionID]), windowID, p[windowID])))
	}
	return ""
}
