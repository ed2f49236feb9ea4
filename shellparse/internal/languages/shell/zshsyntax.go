package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// What has no long form becomes a pipe to one of these commands, which no text can name.
const (
	alwaysMark    = "\uE00Aalways"
	argumentsMark = "\uE00Aanonymous"
)

// longForms rewrites the forms of zsh that the parser lacks. Lines keep their numbers.
func (r *repairer) longForms(text string) string {
	for r.spent < maxRepairBytes {
		next := r.replaceKeyword(text)
		if next == "" {
			next = r.lengthen(text, r.errorOf(text))
		}
		if next == "" {
			break
		}
		text = next
	}
	return text
}

// replaceKeyword rewrites the first reserved word that the parser would take for a program's name.
func (r *repairer) replaceKeyword(text string) string {
	for _, keyword := range []string{"repeat", "foreach", "end"} {
		if keyword == "end" && !r.inForeach {
			break
		}
		at := r.findCommand(text, keyword)
		if at < 0 {
			continue
		}
		before, after := text[:at], strings.TrimLeft(text[at+len(keyword):], " \t")
		switch keyword {
		case "repeat":
			count := after[:strings.IndexAny(after+" ", " \t\n;")]
			if strings.HasPrefix(after, "$(") {
				count = after[:min(closerOf(after, len("$("), "(")+1, len(after))]
			}
			return before + fmt.Sprintf("for ((_%d = %s; _%[1]d-- > 0;))", at, count) + after[len(count):]
		case "foreach":
			r.inForeach = true
			if head, body := forHead("for " + after); head != "" {
				return before + head + " do " + body
			}
		default:
			return before + "done " + after
		}
	}
	return ""
}

// findCommand returns where a word first stands as a command's name, or -1.
func (r *repairer) findCommand(text, word string) int {
	for from := 0; r.spent < maxRepairBytes; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		from = at + len(word)
		// The parser rejects "]]" at just that place only where a command starts.
		if startsWithWord(text[at:], word) && errorOffset(r.errorOf(text[:at]+"]] ")) == at {
			return at
		}
	}
	return -1
}

func startsWithWord(text, word string) bool {
	rest, ok := strings.CutPrefix(text, word)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n;&|)"))
}

// forHead turns `for x (a b) rest` into `for x in a b;` and the rest.
func forHead(text string) (head, rest string) {
	names, list, _ := strings.Cut(text[len("for"):], "(")
	end := closerOf(list, 0, "(")
	if joinNames(names) == "" || end == len(list) {
		return "", ""
	}
	return "for " + joinNames(names) + " in " + strings.ReplaceAll(list[:end], "\n", " \\\n") + ";", strings.TrimLeft(list[end+1:], " \t;")
}

// joinNames makes one word of a loop's variables, with commas, or returns "" if the text is anything else.
func joinNames(text string) string {
	names := strings.Fields(text)
	if slices.Contains(names, "in") || !isName(strings.Join(names, "")) {
		return ""
	}
	return strings.Join(names, ",")
}

// lengthen rewrites the short form at which the parser stopped, or returns "".
func (r *repairer) lengthen(text string, err error) string {
	at := errorOffset(err)
	if at < 0 || at >= len(text) {
		return ""
	}
	before, rest := text[:at], text[at:]
	previous := strings.TrimRight(before, " \t")
	_, isForeign := errors.AsType[syntax.LangError](err)
	switch {
	case isForeign && rest[0] == '{': // the body of a for
		end := blockEnd(rest)
		return before + " do " + closed(rest[:end], "done") + rest[end:]
	case rest[0] == ';' && strings.HasSuffix(strings.TrimRight(previous, "!|"), "&"):
		return before + " " + rest[1:]
	case startsWithWord(rest, "for") || strings.HasPrefix(rest, "for(("):
		return r.lengthenFor(before, rest)
	case strings.HasSuffix(previous, "]]") || strings.HasSuffix(previous, "))"):
		return r.lengthenConditional(before, rest)
	case !strings.HasSuffix(previous, "}") || strings.ContainsAny(rest[:1], "|&;(){}"):
		return ""
	case startsWithWord(rest, "always"):
		return before + "| { " + alwaysMark + ";" + strings.TrimPrefix(strings.TrimLeft(rest[len("always"):], " \t"), "{")
	}
	return before + "| " + argumentsMark + " " + rest
}

func (r *repairer) lengthenFor(before, loop string) string {
	if head, body := forHead(loop); head != "" {
		return before + head + body
	}
	if names, words, _ := strings.Cut(loop[len("for"):], " in "); strings.Contains(joinNames(names), ",") {
		return before + "for " + joinNames(names) + " in " + words
	}
	head := r.listEnd(":  " + loop[len("for"):]) // the name and the words, read as a command
	if open := strings.Index(loop, "(("); open >= 0 && strings.TrimSpace(loop[:open]) == "for" {
		head = min(closerOf(loop, open+1, "(")+1, len(loop))
	}
	body := strings.TrimLeft(loop[head:], " \t;")
	end := r.listEnd(body)
	if head == 0 || end == 0 {
		return ""
	}
	return before + strings.TrimSuffix(loop[:head], ";") + "; do " + closed(body[:end], "done") + body[end:]
}

// lengthenConditional rewrites an if or a while whose body follows its test directly.
func (r *repairer) lengthenConditional(before, body string) string {
	end := r.listEnd(body)
	if strings.HasPrefix(body, "{") {
		end = blockEnd(body)
	}
	keyword := max(strings.LastIndex(before, "if "), strings.LastIndex(before, "while "), strings.LastIndex(before, "until "))
	if end == 0 || keyword < 0 {
		return ""
	}
	list := body[:end]
	after := strings.TrimLeft(body[end:], " \t")
	switch {
	case !strings.HasPrefix(before[keyword:], "if"):
		return before + "; do " + closed(list, "done") + after
	case startsWithWord(after, "elif"):
		return before + "; then " + closed(list, "") + after
	case startsWithWord(after, "else"):
		otherwise := blockEnd(after)
		return before + "; then " + closed(list, "") + closed(after[:otherwise], "fi") + after[otherwise:]
	}
	return before + "; then " + closed(list, "fi") + after
}

// blockEnd returns the end of the first block in braces.
func blockEnd(text string) int {
	return min(closerOf(text, strings.Index(text, "{")+1, "{")+1, len(text))
}

// closed returns a list with a keyword after it, and then the list's own separator.
func closed(list, keyword string) string {
	if strings.HasSuffix(list, ";") || strings.HasSuffix(list, "&") {
		return list + " " + keyword + "; "
	}
	return list + "; " + keyword + " "
}

// listEnd returns the end of the first statement with its separator, or zero if there is none.
func (r *repairer) listEnd(text string) int {
	statements, err := r.read(text)
	if at := errorOffset(err); len(statements) == 0 && at > 0 && at < len(text) && text[at] == ')' {
		statements, _ = r.read(text[:at])
	}
	if len(statements) == 0 {
		return 0
	}
	return min(int(statements[0].End().Offset()), len(text))
}

// markedPipe evaluates what longForms has written as a pipe, and reports whether it is that.
func (s *shell) markedPipe(c engine.Context, pipe *syntax.BinaryCmd) bool {
	isCallOf := func(statement *syntax.Stmt, name string) bool {
		call, ok := statement.Cmd.(*syntax.CallExpr)
		return ok && len(call.Args) > 0 && call.Args[0].Lit() == name
	}
	if block, ok := pipe.Y.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 && isCallOf(block.Stmts[0], alwaysMark) {
		s.vars.Finally(func() { s.statement(c, pipe.X, false) }, func() {
			status := s.status
			s.statements(c, block.Stmts[1:], false)
			s.status = status
		})
		return true
	}
	declaration, ok := pipe.X.Cmd.(*syntax.FuncDecl)
	if !ok || !isCallOf(pipe.Y, argumentsMark) {
		return false
	}
	s.define(c, &syntax.FuncDecl{Name: &syntax.Lit{Value: argumentsMark}, Body: declaration.Body})
	s.statement(c, pipe.Y, false)
	return true
}
