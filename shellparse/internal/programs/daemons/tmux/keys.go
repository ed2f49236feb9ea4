package tmux

import (
	"net/url"
	"path"

	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// endingKeys are Ctrl-C, Ctrl-D, Ctrl-Z and Ctrl-\.
const endingKeys = "\x03\x04\x1a\x1c"

func (t *client) sendKeys(o engine.Options) {
	if o.Has("X", "M", "K") { // these go to a mode or a key table
		return
	}
	var keys strings.Builder
	for _, key := range o.Operands {
		switch code, err := strconv.ParseUint(strings.TrimPrefix(key, "0x"), 16, 7); {
		case err == nil && (o.Has("H") || !o.Has("l") && strings.HasPrefix(key, "0x")):
			keys.WriteByte(byte(code))
		case o.Has("l"):
			keys.WriteString(key)
		default:
			keys.WriteString(keyText(key))
		}
	}
	if p, found := t.find(o.Value("t"), paneTarget); found && EndsForeground(keys.String()) {
		t.stop([]pane{p}, o.Value("t"))
	}
	target := o.Value("t")
	reader := Type(t.inPane(t.paneID(target)), t.foreground(target), keys.String())
	t.noteForeground(target, reader)
}

// foregroundState names the note of what the command has started in the pane that a target means.
func (t *client) foregroundState(target string) string {
	if p, found := t.find(target, paneTarget); found {
		target = p[paneID]
	}
	return url.PathEscape(t.socket + " " + strings.TrimSuffix(strings.TrimSuffix(target, ":0"), ":"))
}

func (t *client) noteForeground(target string, argv []string) {
	t.SetDaemonState(t.foregroundState(target), engine.Join(argv)+"\n")
}

// foreground returns the command that reads a pane's keys, or nil if that is not known.
func (t *client) foreground(target string) []string {
	if noted := t.DaemonState(t.foregroundState(target)); noted != "" {
		return engine.SplitWords(noted)
	}
	server := *t
	if !t.own {
		server.panes = parsePanes(t.AskTmux(t.socket))
	}
	p, found := server.find(target, paneTarget)
	pid, err := strconv.Atoi(p[panePID])
	if !found || err != nil || t.own && p[paneID] == t.ownPaneID() {
		return nil
	}
	running := t.Processes().Where("", func(process *topology.Process) bool {
		return !process.Planned() && process.Under(pid) && (process.Name() == p[paneCommand] || path.Base(process.Program()) == p[paneCommand])
	})
	if len(running) != 1 {
		return nil
	}
	return running[0].Argv()
}

// keyText is what a key sends. An argument that names no key is text.
func keyText(key string) string {
	name := strings.ToLower(key)
	for _, control := range []string{"c-", "^"} {
		if letter, ok := strings.CutPrefix(name, control); ok && len(letter) == 1 {
			return string(rune(letter[0] & 0x1f))
		}
	}
	switch name {
	case "enter", "kpenter":
		return "\n"
	case "space":
		return " "
	case "escape":
		return "\x1b"
	case "tab", "bspace", "up", "down", "left", "right", "home", "end", "pageup", "pagedown":
		return ""
	}
	return key
}

// EndsForeground reports whether keys would end or suspend an agent that reads them.
func EndsForeground(keys string) bool {
	return strings.ContainsAny(keys, endingKeys) || slices.ContainsFunc(strings.FieldsFunc(keys, isControl), func(line string) bool {
		return slices.Contains([]string{"exit", "quit", "/exit", "/quit"}, strings.TrimSpace(line))
	})
}

func isControl(r rune) bool { return r < ' ' && r != '\t' }
