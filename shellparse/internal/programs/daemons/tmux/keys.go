package tmux

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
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
	Type(t.inPane(t.paneID(o.Value("t"))), keys.String())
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
	case "tab", "escape", "bspace", "up", "down", "left", "right", "home", "end", "pageup", "pagedown":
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

// Type evaluates keys as a shell that reads them would. Enter may come in a later request, so it is taken as given.
func Type(c engine.Context, keys string) {
	if lines := strings.FieldsFunc(keys, isControl); len(lines) > 0 {
		c.Run([]string{"bash", "-c", strings.Join(lines, "\n")})
	}
}
