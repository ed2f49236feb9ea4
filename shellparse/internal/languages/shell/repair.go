package shell

import (
	"errors"
	"strings"

	"github.com/guardctl/guardctl/internal/model"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	// maxRepairBytes bounds the text that is read again for the repairs of one script.
	maxRepairBytes = 4 << 20

	// maxLookBack is how far before an error its enclosing expansion may start.
	maxLookBack = 4 << 10

	// unknownOf, with a closing brace, has an unknown value and still runs the substitutions inside it.
	unknownOf = "${EPOCHREALTIME%"
)

// A repairer rewrites what shells accept and the parser does not. A shell only looks for the end of an
// expansion as it reads, and judges the inside when it gets there. Lines keep their numbers.
type repairer struct {
	c       engine.Context
	variant syntax.LangVariant
	spent   int
}

// repair returns text without the cause of err, or "" if a shell would reject it too.
func (r *repairer) repair(text string, err error) string {
	at := max(0, min(errorOffset(err), len(text)-1))
	if syntax.IsIncomplete(err) { // a document may end at "EOF)"
		delimiter, open := r.openDocument(text)
		if end := "\n" + delimiter + ")"; open && strings.Contains(text[at:], end) {
			return text[:at] + strings.Replace(text[at:], end, "\n"+delimiter+"\n)", 1)
		}
	}
	if r.variant == syntax.LangZsh {
		if longer := r.lengthen(text[:at], text[at:]); longer != "" {
			return longer
		}
	}
	for start := at; start >= max(0, at-maxLookBack) && r.spent < maxRepairBytes; start-- {
		if repaired := r.enclosing(text, start, at); repaired != "" && repaired != text {
			return repaired
		}
	}
	return r.respell(text, at)
}

// enclosing repairs the construct that opens at start, if there is one and it reaches the error.
func (r *repairer) enclosing(text string, start, at int) string {
	opener := openerAt(text[start:])
	if opener == "" {
		return ""
	}
	inside := start + len(opener)
	end := closerOf(text, inside, opener)
	r.spent += end - start
	// Only the parser knows whether this is quoted, or a closing backquote.
	if end < at || errorOffset(r.errorOf(text[:inside])) < start {
		return ""
	}
	before, body, after := text[:inside], text[inside:end], text[end:]
	if delimiter, open := r.openDocument(text[:start]); open {
		if opener == "$(" || after == "" || strings.Contains(body, "\n"+delimiter+"\n") {
			return text[:start] + `\` + text[start:] // it fails the one command that reads the document
		}
	}
	switch {
	case after == "" || opener == "$(" || strings.HasPrefix(text[start:], unknownOf):
		return ""
	case opener == "${":
		return text[:start] + unknownOf + body + after
	case opener == "`" && at >= inside: // the lines before the error run
		kept := strings.LastIndexByte(text[inside:at], '\n') + 1
		return before + body[:kept] + strings.Repeat("\n", strings.Count(body[kept:], "\n")) + after
	case opener == "[" && !strings.Contains(body, `"`): // the key of an associative array
		return before + `"` + body + `"` + after
	case opener == "[" || opener == "`" || strings.HasPrefix(body, unknownOf) && strings.HasSuffix(body, "}"):
		return ""
	case opener != "$[" && !strings.HasPrefix(after, "))"): // a subshell, and no arithmetic
		return text[:inside-1] + " (" + body + after
	case strings.HasSuffix(strings.TrimRight(text[:start], " "), "for"):
		body = strings.ReplaceAll(body, ";", "};"+unknownOf)
	}
	return before + unknownOf + body + "}" + after
}

// respell tries, on the line of the error, spellings that mean the same and that the parser is less strict about.
func (r *repairer) respell(text string, at int) string {
	line := strings.LastIndexByte(text[:at], '\n') + 1
	for _, pair := range [][2]string{
		{"let ", `l\et `}, {"export ", `e\xport `}, {"declare ", `d\eclare `}, {"local ", `l\ocal `},
		{"readonly ", `r\eadonly `}, {"typeset ", `t\ypeset `}, {"! ! ", ""}, {"time ! ", "! time "}, {"([", `(""[`},
	} {
		if found := strings.LastIndex(text[line:min(at+len(pair[0]), len(text))], pair[0]); found >= 0 {
			repaired := text[:line+found] + pair[1] + text[line+found+len(pair[0]):]
			if next := errorOffset(r.errorOf(repaired)); next < 0 || next > at+len(pair[1]) {
				return repaired
			}
		}
	}
	return ""
}

func (r *repairer) read(text string) ([]*syntax.Stmt, error) {
	r.spent += max(len(text), 1<<10) // a new parser has its cost too
	return parseAs(r.c, text, r.variant)
}

func (r *repairer) errorOf(text string) error {
	_, err := r.read(text)
	return err
}

func openerAt(text string) string {
	for _, opener := range []string{"${", "$((", "$(", "$[", "((", "[", "`"} {
		if strings.HasPrefix(text, opener) {
			return opener
		}
	}
	return ""
}

// closerOf finds the partner of the opener's last character, or else the end of the text.
func closerOf(text string, from int, opener string) int {
	left := opener[len(opener)-1]
	right := "})]`"[strings.IndexByte("{([`", left)]
	depth := 0
	for i := from; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case char == right && depth == 0:
			return i
		case char == right:
			depth--
		case char == left:
			depth++
		}
	}
	return len(text)
}

// errorOffset is where a syntax error is, or -1.
func errorOffset(err error) int {
	var invalid syntax.ParseError
	var foreign syntax.LangError
	switch {
	case errors.As(err, &invalid):
		return int(invalid.Pos.Offset())
	case errors.As(err, &foreign):
		return int(foreign.Pos.Offset())
	}
	return -1
}

// openDocument returns the delimiter of the here-document in which text ends.
func (r *repairer) openDocument(text string) (delimiter string, open bool) {
	if !strings.Contains(text, "<<") {
		return "", false
	}
	r.spent += len(text)
	file, err := syntax.NewParser(syntax.Variant(r.variant), syntax.RecoverErrors(model.MaxNesting)).Parse(strings.NewReader(text), "")
	if err != nil {
		return "", false
	}
	for node := range syntax.Preorder(file) {
		if doc, ok := node.(*syntax.Redirect); ok && (doc.Op == syntax.Hdoc || doc.Op == syntax.DashHdoc) && !doc.ClosePos.IsValid() {
			return strings.Trim(text[doc.Word.Pos().Offset():doc.Word.End().Offset()], `'"\`), true
		}
	}
	return "", false
}

// lengthen rewrites the form of zsh at which the parser stopped, or returns "". Lines keep their numbers.
func (r *repairer) lengthen(before, rest string) string {
	previous := strings.TrimRight(before, " \t")
	switch {
	case strings.HasPrefix(rest, ";") && strings.HasSuffix(strings.TrimRight(previous, "!|"), "&"):
		return before + " " + rest[1:]
	case !strings.HasSuffix(previous, "]]") && !strings.HasSuffix(previous, "))"):
		return ""
	case strings.HasPrefix(rest, "{"):
		return before + "; then " + closeIf(rest, blockEnd(rest))
	}
	statements, err := r.read(rest)
	if at := errorOffset(err); len(statements) == 0 && at > 0 && strings.HasPrefix(rest[at:], ")") {
		statements, _ = r.read(rest[:at])
	}
	if len(statements) == 0 {
		return ""
	}
	return before + "; then " + closeIf(rest, min(int(statements[0].End().Offset()), len(rest)))
}

// closeIf adds the "fi" to an if whose body, text[:end], follows its test directly.
func closeIf(text string, end int) string {
	body, after := text[:end], strings.TrimLeft(text[end:], " \t")
	switch {
	case strings.HasPrefix(after, "elif"):
		return strings.TrimSuffix(body, ";") + "; " + after
	case strings.HasPrefix(after, "else"):
		return strings.TrimSuffix(body, ";") + "; " + closeIf(after, blockEnd(after))
	case strings.HasSuffix(body, ";") || strings.HasSuffix(body, "&"):
		return body + " fi; " + after
	}
	return body + "; fi " + after
}

// blockEnd returns the end of the first block in braces.
func blockEnd(text string) int {
	return min(closerOf(text, strings.Index(text, "{")+1, "{")+1, len(text))
}
