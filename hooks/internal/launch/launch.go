// Package launch writes, and recognises again, the commands and plugins by which a runtime starts the guard.
//
// Settings travel to machines that have no guardctl. So each launcher tries the
// installed path, then PATH, and failing both refuses only commands that name a kill.
package launch

import (
	"path"
	"strings"
)

// A Front is the program that a runtime is to call.
type Front struct {
	Program   string   // guardctl, or the guardhook beside it
	KillWords []string // what is refused where there is neither
	Watch     bool     // its hooks start the watcher
}

// Argv returns the arguments that answer one of a runtime's tool calls.
func (f Front) Argv(runtime string) []string {
	return f.argv(runtime, ToolCall)
}

func (f Front) argv(runtime string, occasion Occasion) []string {
	argv := []string{f.Program, "hook", runtime}
	if programName(f.Program) == "guardhook" {
		argv = []string{f.Program, runtime}
	}
	if occasion != ToolCall {
		argv = append(argv, string(occasion))
	}
	if f.Watch && occasion != Notes {
		argv = append(argv, WatchOption)
	}
	return argv
}

func programName(program string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/"))), ".exe")
}

// missing is the reason given where there is no guardctl. It needs no escaping in any shell, nor in JSON.
const missing = "Blocked: this command names a way to kill processes, and guardctl, which would check its targets, " +
	"is not installed here. Ask the user to put guardctl on PATH (go install ./cmd/guardctl in its checkout)."

// alternatives joins the words for a regular expression that ignores case.
func (f Front) alternatives() string {
	words := make([]string, len(f.KillWords))
	for i, word := range f.KillWords {
		words[i] = strings.Map(func(r rune) rune {
			if r == '-' || r == '_' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
				return r
			}
			return '.'
		}, strings.ToLower(word))
	}
	return strings.Join(words, "|")
}

// The fallback's pattern finds a whole word in the JSON string that holds the command.
// Paths and descriptions elsewhere in the payload do not count.
const (
	patternStart = `"(command|cmd|code)" *: *"((\\.|[^"\\])*(\\.|[^"\\a-z0-9_]))?(`
	patternEnd   = `)[^a-z0-9_]`
)

func (f Front) pattern() string { return patternStart + f.alternatives() + patternEnd }

func wordsIn(command string) []string {
	_, rest, _ := strings.Cut(command, patternStart)
	words, _, _ := strings.Cut(rest, patternEnd)
	return strings.Split(words, "|")
}
