package syntax

import (
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// A stripper turns TypeScript into JavaScript with the same lines, by the look of its tokens.
type stripper struct{ tokens []token }

// A place is the sort of brackets that tokens stand in.
type place uint8

const (
	inCode place = iota
	inParameters
	inClass
)

func stripTypes(source string) string {
	s := &stripper{tokenize(source)}
	s.strip(0, len(s.tokens)-1, inCode)
	return untokenize(s.tokens)
}

func (s *stripper) drop(from, to int) (next int) {
	for i := from; i < min(to, len(s.tokens)); i++ {
		s.tokens[i].dropped = true
	}
	return max(to, from+1)
}

// strip handles the tokens at one level of brackets. Its depth is that of the brackets, which Parse bounds.
func (s *stripper) strip(from, to int, where place) {
	questions, inDeclaration, declaring := 0, false, false
	for i := from; i < to; {
		t := s.at(i)
		if next := s.declaration(i, where); next > i {
			i = next
			continue
		}
		annotated := where != inCode || declaring
		switch {
		case s.is(i, "let", "const", "var") && !s.is(i-1, "."):
			inDeclaration, declaring = true, true
		case s.is(i, ","):
			declaring = inDeclaration
		case s.is(i, "=", ";", "of", "in"):
			inDeclaration, declaring = inDeclaration && s.is(i, "="), false
		case s.is(i, "?") && (s.is(i+1, ":", ",", ")", "=", ";") || where == inClass && s.is(i+1, "(", "<") && !s.inInitializer(from, i)):
			t.dropped = true
		case s.is(i, "?"):
			questions++
		case s.is(i, ":") && questions > 0:
			questions--
		case s.is(i, ":") && annotated:
			i = s.drop(i, s.typeEnd(i+1))
			continue
		case s.is(i, "!") && t.space == "" && s.at(i-1).endsValue():
			t.dropped = true
		case s.is(i, "as", "satisfies") && s.isCast(i):
			i = s.drop(i, s.typeEnd(i+1))
			continue
		case s.is(i, "<") && s.areTypeArguments(i):
			i = s.drop(i, s.typeArguments(i))
			continue
		case t.kind == js.ClassToken && !s.is(i+1, ":", "("):
			i = s.class(i, to)
			continue
		case s.is(i, "("):
			i = s.parentheses(i, where, questions > 0)
			continue
		case t.opens():
			s.strip(i+1, t.partner, inCode)
		}
		i = s.after(i)
	}
}

func (s *stripper) inInitializer(from, i int) bool {
	for from = max(from, i-longestTypeArguments); i > from && !s.is(i, ";") && (!s.at(i).startsLine() || s.is(i-1, "=") || s.is(i, ".")); i-- {
		if s.is(i, "=") && !s.at(i).dropped {
			return true
		}
	}
	return false
}

func (s *stripper) isCast(i int) bool {
	previous, next := s.at(i-1), s.at(i+1)
	return (previous.endsValue() || previous.dropped) && !s.at(i).startsLine() && (next.isName() || next.opens() || next.endsValue() || next.text == "|")
}

func (s *stripper) areTypeArguments(i int) bool {
	end := s.typeArguments(i)
	return end > i && (s.is(end, "(", ";", ",", ")") || s.at(end).kind == js.TemplateToken || i == 0 || !s.at(i-1).endsValue() && !s.is(i-1, ")", "++", "--"))
}

// parentheses handles what may be parameters, with a return type and perhaps no body.
func (s *stripper) parentheses(i int, where place, inConditional bool) (next int) {
	end, before := s.after(i), i-1
	for before > 0 && s.at(before).dropped {
		before--
	}
	body := end
	if s.is(end, ":") {
		body = s.typeEnd(end + 1)
	}
	declared := s.is(before, "function") || s.is(before-1, "function") || where == inClass && s.at(before).isName() && !s.inInitializer(0, before)
	method := s.is(body, "{") && (!inConditional || body == end) && !s.is(before, "if", "while", "for", "switch", "with", "case") && !s.is(before-1, "case", ".")
	if !declared && !method && (!s.is(body, "=>") || body > end && s.at(before).endsValue() && !s.is(before, "async")) {
		s.strip(i+1, end-1, inCode)
		return end
	}
	if s.is(i+1, "this") && s.is(i+2, ":") {
		if last := s.drop(i+1, s.typeEnd(i+3)); s.is(last, ",") {
			s.drop(last, last+1)
		}
	}
	s.strip(i+1, end-1, inParameters)
	if body > end {
		s.drop(end, body)
	}
	if declared && !s.is(body, "{") { // an overload or an abstract method
		s.at(end - 1).insertion = "{}"
	} else if s.is(before, "constructor") {
		s.at(body).insertion = s.parameterProperties(i+1, end-1)
	}
	return body
}

func (s *stripper) parameterProperties(from, to int) string {
	var assignments strings.Builder
	for i := from; i < to; i = s.after(i) {
		if name := s.at(i + 1); s.isModifier(i) && !name.dropped {
			assignments.WriteString("this." + name.text + "=" + name.text + ";")
		}
	}
	return assignments.String()
}

func (s *stripper) isModifier(i int) bool {
	return s.is(i, "public", "private", "protected", "readonly", "override", "abstract", "declare") && (s.at(i+1).isName() || s.is(i+1, "[", "*"))
}

func (s *stripper) class(i, limit int) (next int) {
	for i++; i < limit && !s.is(i, "{"); i = s.after(i) {
		if end := s.typeArguments(i); end > i {
			i = s.drop(i, end) - 1
		} else if s.is(i, "implements", ",") {
			i = s.drop(i, s.typeEnd(i+1)) - 1
		}
	}
	if i < limit {
		s.strip(i+1, s.at(i).partner, inClass)
	}
	return s.after(i)
}

// declaration handles what only TypeScript can declare at i, and returns the index past it, or i if there is none.
func (s *stripper) declaration(i int, where place) (next int) {
	if strings.HasPrefix(s.at(i).text, decoratorMark) {
		if next = s.typeSuffixes(i + 1); s.is(next, "(") {
			next = s.after(next)
		}
		return s.drop(i, next)
	}
	if where != inCode && s.isModifier(i) || s.is(i, "abstract") && s.is(i+1, "class") {
		return s.drop(i, i+1)
	}
	if where == inClass && s.is(i, "[") && s.is(i+2, ":") { // an index signature
		return s.drop(i, s.typeEnd(s.after(i)+1))
	}
	start := i
	if s.is(i, "export") {
		i++
	}
	named := s.at(i+1).isName() && !s.at(i+1).startsLine() && !s.is(i+1, "in", "of", "instanceof", "as") && !s.is(i-1, ".")
	switch {
	case s.is(start, "import", "export") && s.is(start+1, "type") && (s.is(start+2, "{", "*") || s.is(start, "import") && !s.is(start+2, "from", ",")):
		return s.drop(start, s.statementEnd(start))
	case s.is(start, "import") && s.is(start+2, "="):
		s.at(start).text = "const"
	case s.is(start, "import") && !s.is(start+1, "(", "."), s.is(start, "export") && s.is(start+1, "{", "*"):
		return s.moduleClause(start)
	case !named:
	case s.is(i, "type") && s.is(s.typeArguments(i+2), "="):
		return s.drop(start, s.typeEnd(s.typeArguments(i+2)+1))
	case s.is(i, "interface", "declare"):
		return s.drop(start, s.statementEnd(i))
	case s.is(i, "using") && s.is(i+2, "="):
		s.at(i).text = "const"
		s.at(i - 1).dropped = s.at(i-1).dropped || s.is(i-1, "await")
	case s.is(i, "const") && s.is(i+1, "enum"):
		return s.drop(i, i+1)
	case s.is(i, "enum") && s.is(i+2, "{"):
		return s.enumeration(i)
	}
	return start
}

// statementEnd finds the end of a declaration that has no expression in it.
func (s *stripper) statementEnd(i int) int {
	for i++; i < len(s.tokens)-1 && !s.is(i, ";", "}"); i = max(s.after(i), s.typeArguments(i)) {
		if s.at(i).startsLine() && s.at(i).isName() && !s.is(i, "extends", "from") && !s.is(i-1, ",", "extends", "|", ":") {
			break
		}
	}
	return i
}

// moduleClause drops the types among imported or exported names, and leaves their "as" alone.
func (s *stripper) moduleClause(i int) (next int) {
	for i++; s.at(i).isName() || s.is(i, ",", "*"); {
		i++
	}
	if !s.is(i, "{") {
		return i
	}
	for at := i + 1; at < s.at(i).partner; at++ {
		if s.is(at, "type") && s.at(at+1).isName() && !s.is(at+1, "as") {
			s.at(at).dropped = true
		}
	}
	return s.after(i)
}

// enumeration rewrites an enum as an object.
func (s *stripper) enumeration(i int) (next int) {
	s.at(i).text, s.at(i+1).insertion = "var", "="
	number := 0
	for at := i + 3; at < s.at(i+2).partner; at = s.after(at) {
		switch {
		case s.is(at, "="):
			s.at(at).text = ":"
			if given, err := strconv.Atoi(s.at(at + 1).text); err == nil {
				number = given + 1
			}
		case s.is(at-1, "{", ",") && s.is(at+1, ",", "}"):
			s.at(at).insertion, number = ":"+strconv.Itoa(number), number+1
		}
	}
	return s.after(i + 2)
}
