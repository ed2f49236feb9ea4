package retry

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// parse returns an empty file for text that does not parse. The analyser has parsed it, so its depth is bounded.
func parse(dialect model.Dialect, text string) *syntax.File {
	variants := []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX}
	if dialect == model.Zsh {
		variants = []syntax.LangVariant{syntax.LangZsh, syntax.LangBash}
	}
	for _, variant := range variants {
		if file, err := syntax.NewParser(syntax.Variant(variant)).Parse(strings.NewReader(text), ""); err == nil {
			return file
		}
	}
	return &syntax.File{}
}

func startOf(node syntax.Node) int { return int(node.Pos().Offset()) }
func endOf(node syntax.Node) int   { return int(node.End().Offset()) }

// lineage returns a statement's node and then those round it, or nil.
func (s statement) lineage() []*syntax.Stmt {
	var lineage []*syntax.Stmt
	syntax.Walk(s.tree(), func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		// A here-document makes a statement reach past its neighbours, so the command's own end counts.
		reaches := stmt.Cmd != nil && startOf(stmt) <= s.start && s.start < endOf(stmt)
		isIt := startOf(stmt) == s.start && s.end <= endOf(stmt)
		if reaches && (isIt || startOf(stmt) < s.start && s.start < endOf(stmt.Cmd)) {
			lineage = append(lineage, stmt)
		}
		return reaches
	})
	slices.Reverse(lineage)
	if len(lineage) == 0 || startOf(lineage[0]) != s.start {
		return nil
	}
	return lineage
}

// widest returns the lineage from the outermost statement that does nothing but find processes and kill them.
func (s statement) widest() []*syntax.Stmt {
	lineage := s.lineage()
	for len(lineage) > 1 && onlyFeeds(lineage[1].Cmd, lineage[0]) {
		lineage = lineage[1:]
	}
	return lineage
}

func onlyFeeds(outer syntax.Command, kill *syntax.Stmt) bool {
	switch outer := outer.(type) {
	case *syntax.BinaryCmd:
		return isPipe(outer) && outer.Y == kill
	case *syntax.ForClause:
		return isWholeBody(outer.Do, kill)
	case *syntax.WhileClause:
		return isWholeBody(outer.Do, kill)
	}
	return false
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// isWholeBody allows a loop's pauses and progress messages, which would be untrue once the kill is replaced.
func isWholeBody(body []*syntax.Stmt, kill *syntax.Stmt) bool {
	doesMore := func(stmt *syntax.Stmt) bool {
		return stmt != kill && (len(stmt.Redirs) > 0 || !slices.Contains([]string{"echo", "sleep"}, programOf(stmt.Cmd)))
	}
	return slices.Contains(body, kill) && !slices.ContainsFunc(body, doesMore)
}

func programOf(node syntax.Node) string {
	if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func (s statement) extentInPOSIX() (start, end int, once bool) {
	lineage := s.widest()
	if lineage == nil {
		return 0, 0, false
	}
	stmt := lineage[0]
	end = endOf(stmt.Cmd)
	for _, redirect := range stmt.Redirs {
		if endOf(redirect) > end && (redirect.Op == syntax.RdrIn || redirect.Op == syntax.WordHdoc) {
			end = endOf(redirect)
		}
	}
	if hasHereDocument(s.text[startOf(stmt.Cmd):end]) { // its lines would be left behind, as commands
		return 0, 0, false
	}
	return startOf(stmt.Cmd), end, !slices.ContainsFunc(lineage[1:], mayRepeat)
}

func hasHereDocument(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, "<<<", ""), "<<")
}

func mayRepeat(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return true
	}
	return false
}

func (s statement) tolerantInPOSIX(kill string, again bool) string {
	lineage := s.widest()
	quiet := ""
	if again && len(lineage[0].Redirs) == 0 {
		quiet = " 2>/dev/null"
	}
	matters := !s.outermost || strings.Contains(s.text, "set -")
	if len(lineage) > 1 {
		list, isList := lineage[1].Cmd.(*syntax.BinaryCmd)
		matters = !isList || list.Op != syntax.OrStmt || list.X != lineage[0]
	}
	// Bash's kill succeeds if it reaches any one of its PIDs.
	if !matters || !again && s.dialect == model.Bash && strings.HasPrefix(kill, "kill ") {
		return kill + quiet
	}
	return "{ " + kill + quiet + " || true; }"
}

// waitsForMatches recognises a loop that looks for processes until they are gone, which those that are spared never are.
func waitsForMatches(dialect model.Dialect, text string) bool {
	if !strings.Contains(text, "while") && !strings.Contains(text, "until") {
		return false
	}
	waits := false
	syntax.Walk(parse(dialect, text), func(node syntax.Node) bool {
		if loop, ok := node.(*syntax.WhileClause); ok {
			syntax.Walk(&syntax.File{Stmts: loop.Cond}, func(node syntax.Node) bool {
				waits = waits || slices.Contains([]string{"pgrep", "pidof", "ps", "kill"}, programOf(node))
				return !waits
			})
		}
		return !waits
	})
	return waits
}

// followsPlainJob reports whether $!, at this statement, is the PID of a program that the same source started.
func (s statement) followsPlainJob() bool {
	if !model.IsPOSIX(s.dialect) {
		return false
	}
	var last *syntax.Stmt
	syntax.Walk(s.tree(), func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok && stmt.Background && endOf(stmt) <= s.start {
			last = stmt
		}
		return true
	})
	return slices.Contains(s.tree().Stmts, last) && programOf(last.Cmd) != ""
}

func (s statement) wordsInPOSIX() []word {
	lineage := s.lineage()
	if lineage == nil {
		return nil
	}
	var words []word
	if call, ok := lineage[0].Cmd.(*syntax.CallExpr); ok {
		for _, assignment := range call.Assigns {
			words = append(words, s.wordAt(assignment))
		}
		for _, arg := range call.Args {
			words = append(words, s.wordAt(arg))
		}
	}
	return words
}

func (s statement) wordAt(node syntax.Node) word {
	return word{startOf(node), endOf(node), s.text[startOf(node):endOf(node)]}
}

// wordWithValue finds the word of a statement that stands for value, and has no expansion.
func (s statement) wordWithValue(value string) (found word, ok bool) {
	syntax.Walk(s.tree(), func(node syntax.Node) bool {
		w, isWord := node.(*syntax.Word)
		if ok || !isWord || startOf(w) < s.start || endOf(w) > s.end {
			return !ok
		}
		found = s.wordAt(w)
		literal, isLiteral := literalOf(w)
		ok = isLiteral && literal == value
		return false
	})
	return found, ok
}

func literalOf(w *syntax.Word) (string, bool) {
	var value strings.Builder
	for _, part := range w.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unquoted, _ := shellword.Cut(part.Value)
			value.WriteString(unquoted)
		case *syntax.SglQuoted:
			value.WriteString(part.Value)
		case *syntax.DblQuoted:
			inside := (&syntax.Word{Parts: part.Parts}).Lit()
			value.WriteString(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", "\\`", "`").Replace(inside))
		default:
			return "", false
		}
	}
	return value.String(), true
}

// takesList reports whether `a && b` can stand for the statement without brackets.
func (s statement) takesList() bool {
	if !model.IsPOSIX(s.dialect) {
		return s.start == 0 && trimEnd(s.text, s.end) == trimEnd(s.text, len(s.text)) && !strings.ContainsAny(s.text, "<>|")
	}
	lineage := s.lineage()
	if lineage == nil || len(lineage[0].Redirs) > 0 || lineage[0].Negated {
		return false
	}
	if len(lineage) > 1 {
		if list, isList := lineage[1].Cmd.(*syntax.BinaryCmd); isList {
			return list.Op == syntax.AndStmt
		}
	}
	return !lineage[0].Background
}

// oneLine prints a script on a line, without its comments. It returns "" if that cannot be done.
func oneLine(dialect model.Dialect, text string) string {
	var b strings.Builder
	err := syntax.NewPrinter(syntax.SingleLine(true)).Print(&b, parse(dialect, text))
	line := strings.TrimSpace(b.String())
	if err != nil || strings.Contains(line, "\n") {
		return ""
	}
	return line
}
