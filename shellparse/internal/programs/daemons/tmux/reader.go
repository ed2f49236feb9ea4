package tmux

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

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
