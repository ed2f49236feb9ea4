package tmux

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// create follows new-session, new-window and split-window.
func (t *client) create(command string, o engine.Options) engine.Result {
	if command == "new-window" && o.Has("k") && strings.Trim(o.Value("t"), ":") != "" && !strings.HasSuffix(o.Value("t"), ":") {
		t.kill(command, o)
	}
	result, id := engine.Exit(engine.Undecided), engine.Unknown
	p, added := t.add(command, o)
	if added {
		id = p[paneID]
	}
	if !o.Has("d") {
		t.moved = id
	}
	if o.Has("P") {
		if result.Out = engine.Text(engine.Unknown); added {
			result.Out = engine.Text(t.expand(cmp.Or(o.Value("F"), "#S:#I.#P"), p) + "\n")
		}
	}
	t.start(o, id)
	target := o.Value("t") // the new pane is the active one there
	if added {
		target = id
	} else if command == "new-session" {
		target = o.Value("s")
	}
	if added || command == "new-session" || !o.Has("d") {
		t.noteForeground(target, engine.SplitWords(strings.Join(o.Operands, " ")))
	}
	return result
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
