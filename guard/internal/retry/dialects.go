package retry

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// extent returns the text that goes with a kill: the pipeline or loop that only feeds it.
// With once, what takes its place is no longer in a loop of the statement's own.
func (s statement) extent() (start, end int, once bool) {
	switch {
	case model.IsPOSIX(s.dialect):
		return s.extentInPOSIX()
	case s.dialect == model.PowerShell && s.isWholeForEach():
		return s.enclosing.Start, trimEnd(s.text, s.enclosing.End), true
	}
	before := strings.ToLower(s.text[:s.start])
	mayLoop := strings.Contains(before, "{") || strings.Contains(before, "for ") || strings.Contains(before, "\n:")
	return s.start, trimEnd(s.text, s.end), !mayLoop
}

func trimEnd(text string, end int) int {
	return len(strings.TrimRightFunc(text[:end], unicode.IsSpace))
}

// isWholeForEach recognises the body of `... | ForEach-Object { BODY }`.
func (s statement) isWholeForEach() bool {
	if s.enclosing.Start >= s.start || s.enclosing.End <= s.end {
		return false
	}
	before, opens := strings.CutSuffix(strings.TrimSpace(s.text[s.enclosing.Start:s.start]), "{")
	command := strings.ToLower(strings.TrimSpace(before[strings.LastIndex(before, "|")+1:]))
	after := strings.Trim(s.text[s.end:s.enclosing.End], "; \t\r\n")
	return opens && after == "}" && slices.Contains([]string{"%", "foreach", "foreach-object"}, command)
}

// tolerant keeps a kill whose PIDs may be gone from failing what depends on it. With again, they surely are.
func (s statement) tolerant(kill string, again bool) string {
	switch {
	case model.IsPOSIX(s.dialect):
		return s.tolerantInPOSIX(kill, again)
	case s.dialect == model.Cmd && again:
		return "(" + kill + " 2>nul || cd .)"
	case again && strings.HasPrefix(kill, "Stop-Process"):
		return kill + " -ErrorAction Ignore"
	}
	return kill
}

// locateInCmd finds in a cmd script a command whose position is known only in its line as cmd expanded it.
// Variables hardly ever hold a command's name or an operator, so those are counted.
func locateInCmd(script string, command model.Site) (start, end int) {
	lines := strings.SplitAfter(script, "\n")
	if command.End <= command.Start || command.Line < 1 || command.Line > len(lines) {
		return 0, 0
	}
	line := strings.TrimRight(lines[command.Line-1], "\r\n")
	name, _, _ := strings.Cut(command.Text[command.Start:command.End], " ")
	pieces := strings.SplitAfter(line, name)
	earlier := strings.Count(command.Text[:command.Start], name)
	if name == "" || len(pieces) != strings.Count(command.Text, name)+1 || earlier+1 >= len(pieces) {
		return 0, 0
	}
	start = len(strings.Join(pieces[:earlier+1], "")) - len(name)
	end = len(line)
	for _, r := range command.Text[command.End:] {
		if strings.ContainsRune("&|)", r) {
			end = max(strings.LastIndexAny(line[:end], "&|)"), 0)
		}
	}
	offset := len(strings.Join(lines[:command.Line-1], ""))
	return offset + start, offset + end
}

// A word is a part of a call, as it is written.
type word struct {
	start, end int
	text       string
}

// bare is the word without the quotes round it.
func (w word) bare() string { return strings.Trim(w.text, `'"`) }

// base is the last part of the path that the word holds.
func (w word) base() string { return w.bare()[strings.LastIndexAny(w.bare(), `/\`)+1:] }

// words splits a statement that calls a program, up to its redirections.
func (s statement) words() []word {
	if model.IsPOSIX(s.dialect) {
		return s.wordsInPOSIX()
	}
	var words []word
	at := s.start
	for text := range strings.FieldsSeq(s.text[s.start:s.end]) {
		if strings.ContainsAny(text, "<>|#") {
			break
		}
		at += strings.Index(s.text[at:], text)
		words = append(words, word{at, at + len(text), text})
		at += len(text)
	}
	return words
}

// editQuoted carries the edits of a text over to the statement that holds it as a string.
func (s statement) editQuoted(inner string, edits []edit) ([]edit, bool) {
	if model.IsPOSIX(s.dialect) {
		if w, found := s.wordWithValue(inner); found {
			return []edit{{start: w.start, end: w.end, text: quotePOSIX(apply(inner, edits))}}, true
		}
	}
	// Elsewhere, as in a here-document or in code, the rules of quoting are not known, so nothing may need them.
	inner = strings.TrimRight(inner, "\n")
	at := s.start + strings.Index(s.text[s.start:s.end], inner)
	if at < s.start && strings.Count(s.text, inner) == 1 {
		at = strings.Index(s.text, inner)
	} else if at < s.start {
		return nil, false
	}
	var moved []edit
	for _, e := range edits {
		if strings.ContainsAny(e.text, "'\"`$\\\n") {
			return nil, false
		}
		moved = append(moved, edit{start: at + e.start, end: at + e.end, text: e.text})
	}
	return moved, true
}

// quote makes text one argument of a program. It fails where the dialect has no sure way.
func quote(dialect model.Dialect, text string) (string, bool) {
	switch dialect {
	case model.PowerShell:
		return shellword.QuotePowerShell(text), !strings.Contains(text, `"`)
	case model.Cmd:
		return `"` + text + `"`, !strings.ContainsAny(text, "\"%\n")
	}
	return quotePOSIX(text), true
}

func quotePOSIX(text string) string {
	if strings.Contains(text, "'") && !strings.ContainsAny(text, "\"$`\\!") {
		return `"` + text + `"`
	}
	return shellword.Quote(text)
}
