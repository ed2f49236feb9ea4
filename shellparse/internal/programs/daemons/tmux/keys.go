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

// pythonImports stand for those that were typed at the prompt earlier.
const pythonImports = "import os, signal, subprocess, psutil\n"

// Type evaluates keys as the foreground command of a terminal reads them, and returns the one that reads the next.
// Either is nil if it is not known. Enter may come in a later request, so it is taken as given.
func Type(c engine.Context, foreground []string, keys string) []string {
	if end := strings.IndexAny(keys, endingKeys); end >= 0 {
		Type(c, foreground, keys[:end])
		return Type(c, nil, strings.TrimLeft(keys[end:], endingKeys))
	}
	var pending []string
	for _, line := range strings.FieldsFunc(keys, isControl) {
		pending = append(pending, line)
		next := foreground
		if words := engine.SplitWords(line); readerOf(c, foreground) == nil && opensPrompt(c, words) {
			next = words
		} else if engine.IsListed(strings.TrimSpace(line), `exit,exit(),quit,quit(),.exit,.quit,\q,q,:q,:q!,:wq,:x,logout`) {
			next = nil
		}
		if !slices.Equal(next, foreground) {
			typeLines(c, foreground, pending)
			foreground = next
			pending = nil
		}
	}
	typeLines(c, foreground, pending)
	return foreground
}

// opensPrompt reports whether a line typed at a shell certainly starts a program that reads the next ones.
// With arguments it may do one thing and end.
func opensPrompt(c engine.Context, words []string) bool {
	isPlain := len(words) == 1 || len(words) == 2 && words[0] != "redis-cli" && !strings.ContainsAny(words[1], ";&|<>") && !strings.HasPrefix(words[1], "-")
	return isPlain && readerOf(c, words) != nil
}

func typeLines(c engine.Context, foreground, lines []string) {
	read := readerOf(c, foreground)
	if read == nil {
		read = guessReader
	}
	if len(lines) == 0 || read(c, strings.Join(lines, "\n")) || len(lines) == 1 {
		return
	}
	for _, line := range lines { // a prompt goes on after a line that it rejects
		read(c, line)
	}
}

// A reader evaluates keys, and reports whether they parse.
type reader func(c engine.Context, keys string) bool

// guessReader takes keys for a shell's. Those that are none may be an interpreter's.
func guessReader(c engine.Context, keys string) bool {
	if c.TypeInto([]string{"bash"}, keys) {
		return true
	}
	isJavaScript := c.TypeInto([]string{"node"}, keys)
	return readPython(c, keys) || isJavaScript
}

func readPython(c engine.Context, keys string) bool {
	return c.TypeInto([]string{"python3"}, pythonImports+keys)
}

// readerOf returns how a command reads keys, or nil for a shell and for one that leaves them to the shell.
func readerOf(c engine.Context, argv []string) reader {
	word, args := engine.Shift(argv)
	atPrompt := slices.Contains(args, "-i") || !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	switch name := strings.TrimRight(c.ProgramName(word), "0123456789."); name {
	case "python", "ipython", "bpython", "pypy":
		if atPrompt {
			return readPython
		}
	case "node", "pwsh":
		if atPrompt {
			return inputOf(name)
		}
	case "irb", "pry":
		return inputOf("ruby")
	case "gdb", "lldb":
		return inputOf(name)
	case "ssh":
		return inputOf(argv...)
	case "psql", "mysql", "mariadb", "sqlite", "duckdb", "redis-cli":
		return shellEscapes(`\!`, "system ", ".shell ", ".system ")
	case "vi", "vim", "nvim", "view", "nano":
		return shellEscapes(":!", ":silent !", ":r !", ":terminal ", ":term ")
	case "less", "more", "man":
		return shellEscapes("!")
	}
	return nil
}

func inputOf(argv ...string) reader {
	return func(c engine.Context, keys string) bool { return c.TypeInto(argv, keys) }
}

// shellEscapes is a reader that does nothing to processes, but for the lines that it hands to a shell.
func shellEscapes(prefixes ...string) reader {
	return func(c engine.Context, keys string) bool {
		for line := range strings.Lines(keys) {
			for _, prefix := range prefixes {
				if command, escapes := strings.CutPrefix(strings.TrimSpace(line), prefix); escapes {
					c.TypeInto([]string{"sh"}, command)
				}
			}
		}
		return true
	}
}
