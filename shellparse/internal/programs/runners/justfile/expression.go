package justfile

import (
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// An expression is evaluated as it is parsed.
type expression struct {
	*session
	tokens   []string
	locals   map[string]string
	skipping bool // in a branch that is not taken
}

func (s *session) evaluate(tokens []string, locals map[string]string) string {
	if len(tokens) == 0 {
		return ""
	}
	return (&expression{session: s, tokens: tokens, locals: locals}).next()
}

func (s *session) variable(name string) string {
	value, done := s.values[name]
	v, defined := s.variables[name]
	switch {
	case done:
		return value
	case !defined:
		return engine.Unknown
	}
	outer := s.Context
	s.values[name], s.Context = engine.Unknown, s.Enter("variable "+name, v.home)
	s.values[name], s.Context = s.evaluate(v.tokens, nil), outer
	return s.values[name]
}

// interpolate fills in each {{expression}}.
func (s *session) interpolate(text string, locals map[string]string) string {
	var out strings.Builder
	for out.Len() <= engine.MaxValueBytes {
		before, after, found := strings.Cut(text, "{{")
		if out.WriteString(before); !found {
			break
		}
		var escaped bool
		if text, escaped = strings.CutPrefix(after, "{{"); escaped {
			out.WriteString("{{")
			continue
		}
		after, text, _ = strings.Cut(after, "}}")
		tokens, _ := tokenize(s.Context, after)
		out.WriteString(s.evaluate(tokens, locals))
	}
	return engine.Bounded(out.String())
}

func (e *expression) take() (token string) {
	token, e.tokens = engine.Shift(e.tokens)
	return token
}

func (e *expression) accept(token string) bool {
	return len(e.tokens) > 0 && e.tokens[0] == token && e.take() == token
}

// next consumes one whole expression.
func (e *expression) next() string {
	for value := e.operand(); ; value = engine.Bounded(value) {
		switch e.SpendOn(value); {
		case e.accept("+"):
			value += e.operand()
		case e.accept("/"):
			value += "/" + e.operand()
		case e.accept("||") || e.accept("&&"):
			value = engine.UnknownFrom(value, e.operand())
		default:
			return value
		}
	}
}

func (e *expression) operand() string {
	token := e.take()
	if token == "" || e.depth >= maxDepth {
		return engine.Unknown
	}
	e.Spend(1)
	e.depth++
	defer func() { e.depth-- }()
	switch local, isLocal := e.locals[token]; {
	case token[0] == '"':
		return token[1:]
	case token[0] == '`':
		return e.output(token[1:])
	case token == "/":
		return "/" + e.operand()
	case token == "if":
		return e.conditional()
	case token == "(":
		defer e.accept(")")
		return e.next()
	case e.accept("("):
		return e.call(token, e.arguments())
	case isLocal:
		return local
	}
	return e.variable(token)
}

// arguments consumes expressions up to a closing parenthesis.
func (e *expression) arguments() (args []string) {
	for len(e.tokens) > 0 && !e.accept(")") {
		args = append(args, e.next())
		e.accept(",")
	}
	return args
}

func (e *expression) output(command string, args ...string) string {
	if e.skipping {
		return ""
	}
	out := e.Captured().Run(append(append(e.shell(), command, command), args...)).Out
	return strings.TrimSuffix(out.Flat(), "\n")
}

func (e *expression) conditional() string {
	left, operator, right := e.next(), e.take(), e.next()
	holds := engine.StatusOf((left == right) == (operator == "=="))
	if !engine.Known(left+right) || strings.HasSuffix(operator, "~") {
		holds = engine.Undecided
	}
	yes := e.branch(holds.MaySucceed())
	e.accept("else")
	no := e.branch(holds.MayFail())
	switch {
	case holds == engine.Success || yes == no:
		return yes
	case holds == engine.Failure:
		return no
	}
	return engine.Unknown
}

func (e *expression) branch(mayBeTaken bool) string {
	skipping := e.skipping
	e.skipping = skipping || !mayBeTaken
	defer func() { e.skipping = skipping }()
	if !e.accept("{") { // else if, or a parameter's default
		return e.operand()
	}
	defer e.accept("}")
	return e.next()
}

func (e *expression) call(name string, given []string) string {
	args := append(given, "", "", "")
	switch name {
	case "env", "env_var", "env_var_or_default":
		if value, set := e.Env.Lookup(args[0]); set {
			return value.Flat()
		}
		return args[1]
	case "shell":
		return e.output(args[0], given[min(1, len(given)):]...)
	case "os":
		return systemName(e.Context)
	case "just_executable":
		return "just"
	case "justfile", "source_file":
		return e.file
	case "justfile_directory", "justfile_dir", "source_directory", "source_dir":
		return path.Dir(e.file)
	case "invocation_directory", "invocation_dir":
		return e.called
	case "quote":
		return engine.Quote(args[0])
	case "join":
		return path.Join(given...)
	case "require", "which":
		return args[0]
	}
	return engine.UnknownFrom(given...)
}
