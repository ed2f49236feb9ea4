package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A redirection has had its word expanded.
type redirection struct {
	op         syntax.RedirOperator
	descriptor string
	word       string // a path, a descriptor or a document
}

// A reader is the command of a >(...), waiting for what gets written to its path.
type reader struct {
	path string
	body []*syntax.Stmt
}

func (s *shell) redirected(c engine.Context, statement *syntax.Stmt, final bool) {
	waiting := len(s.readers)
	if len(statement.Redirs) == 0 {
		s.command(c, statement.Cmd, final)
	} else {
		each(s, c, expandAll(s, c, func(e *expander) []redirection { return e.redirections(statement.Redirs) }), func(list []redirection) {
			if s.persistent != nil && !s.readsOwnTerminal() && replacesInput(statement, list) {
				s.endShell(c, engine.ByExec, s.sourceOf(statement))
			}
			s.withRedirections(c, list, func(c engine.Context) { s.command(c, statement.Cmd, final) })
		})
	}
	for len(s.readers) > waiting {
		r := s.readers[len(s.readers)-1]
		s.readers = s.readers[:len(s.readers)-1]
		written, _ := c.ReadFile(r.path)
		read := func(text string) engine.Result { return s.subshell(c.Via(">(...)").Fork().WithStdin(text), r.body) }
		if s.vars.Ended() {
			s.vars.Aside(c, func() { c.ForEach(written, read) })
		} else {
			s.print(c, c.ForEach(written, read).Out)
		}
	}
}

// replacesInput recognises `exec <file`, after which a shell reads no more commands from whoever drives it.
func replacesInput(statement *syntax.Stmt, list []redirection) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	isInput := func(r redirection) bool { return r.descriptor == "0" && r.word != "0" && r.word != "/dev/tty" }
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec" && slices.ContainsFunc(list, isInput)
}

func (e *expander) redirections(list []*syntax.Redirect) []redirection {
	expanded := make([]redirection, len(list))
	for i, r := range list {
		expanded[i] = redirection{op: r.Op, descriptor: "1"}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			expanded[i].descriptor, expanded[i].word = "0", e.document(r)
		case syntax.WordHdoc:
			expanded[i].descriptor, expanded[i].word = "0", e.literal(r.Word)+"\n"
		case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
			expanded[i].descriptor = "0"
			fallthrough
		default:
			expanded[i].word = strings.Join(e.fields([]*syntax.Word{r.Word}), " ")
		}
		if r.N != nil {
			expanded[i].descriptor = r.N.Value
		}
	}
	return expanded
}

func (e *expander) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	delimiter := r.Word.Lit()
	quoted := delimiter == "" || strings.Contains(delimiter, `\`)
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		switch literal, ok := part.(*syntax.Lit); {
		case ok && quoted:
			text.WriteString(literal.Value)
		case ok:
			text.WriteString(unquote(literal.Value, "$`\\"))
		default:
			text.WriteString(e.joined(&syntax.DblQuoted{Parts: []syntax.WordPart{part}}))
		}
	}
	if r.Op == syntax.DashHdoc {
		return e.c.Regexp(`(?m)^\t+`).ReplaceAllString(text.String(), "")
	}
	return text.String()
}

// withRedirections sets up input, evaluates the command, and then writes its output.
// A redirection that would fail is passed over, since the file may be there by then.
func (s *shell) withRedirections(c engine.Context, list []redirection, evaluate func(engine.Context)) {
	inputs := []*engine.Input{c.Stdin}
	var target *redirection
	for i, r := range list {
		switch r.op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			inputs = s.openInput(c, r.descriptor, engine.Text(r.word), inputs)
		case syntax.RdrIn, syntax.RdrInOut:
			content, _ := c.ReadProduct(r.word)
			inputs = s.openInput(c, r.descriptor, content, inputs)
		case syntax.DplIn:
			if r.descriptor == "0" && r.word != "0" {
				inputs = []*engine.Input{s.descriptor(r.word)}
			}
		default:
			if r.descriptor != "1" {
				r.write(c, engine.Text(engine.Unknown)) // only standard output is followed
			} else if r.word != "1" && r.word != "/dev/stdout" {
				if target != nil {
					target.write(c, engine.Value{})
				}
				target = &list[i]
			}
		}
	}
	s.redirecting++
	defer func() { s.redirecting-- }()
	each(s, c, inputs, func(input *engine.Input) {
		c := c
		if c.Stdin = input; target == nil {
			evaluate(c)
			return
		}
		if target.isFile() {
			c.Work()
		}
		c.Unread = !target.isFile()
		s.outer, s.out = append(s.outer, s.out), nil
		evaluate(c)
		written := s.out.since(nil)
		s.out, s.outer = s.outer[len(s.outer)-1], s.outer[:len(s.outer)-1]
		target.write(c, written)
	})
}

func (r redirection) isFile() bool {
	if r.op == syntax.DplOut && strings.Trim(r.word, "0123456789-") == "" {
		return false
	}
	return r.word != "/dev/null" && r.word != "/dev/stderr" && r.word != "/dev/stdout"
}

func (r redirection) write(c engine.Context, text engine.Value) {
	switch {
	case !r.isFile():
	case r.op == syntax.AppOut || r.op == syntax.AppAll || r.op == syntax.AppClob || r.op == syntax.AppAllClob:
		c.AppendFile(r.word, text)
	default:
		c.WriteFile(r.word, text)
	}
}

// openInput returns the alternatives for standard input after content is opened on a descriptor.
func (s *shell) openInput(c engine.Context, descriptor string, content engine.Value, stdin []*engine.Input) []*engine.Input {
	if descriptor != "0" {
		s.descriptors[descriptor] = engine.NewInput(content.Flat())
		return stdin
	}
	stdin = nil
	for _, text := range content.Alternatives() {
		stdin = append(stdin, c.WithStdin(text).Stdin)
	}
	return stdin
}

func (s *shell) descriptor(number string) *engine.Input {
	if input := s.descriptors[number]; input != nil || number == "-" {
		return input
	}
	return engine.NewInput(engine.Unknown)
}
