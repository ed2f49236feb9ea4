package makefile

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// An origin is where a variable was set. A later one wins over an earlier.
type origin int

const (
	fromDefault origin = iota
	fromEnvironment
	fromFile
	fromCommandLine
	fromOverride
)

type variable struct {
	text   string
	simple bool // text is expanded already
	origin origin

	expanding bool
}

// A scope holds variables for a target, a loop or a call.
type scope struct {
	outer     *scope
	variables map[string]*variable
	job       job // for the automatic variables
}

// expandWith expands text with more variables.
func (r *reading) expandWith(variables map[string]*variable, text string) string {
	r.scope = &scope{outer: r.scope, variables: variables}
	defer func() { r.scope = r.scope.outer }()
	return r.expand(text)
}

func local(text string) *variable { return &variable{text: text, simple: true, origin: fromOverride} }

// assigned returns a variable that the Makefile or the command line set, or nil.
func (r *reading) assigned(name string) *variable {
	for s := r.scope; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v
		}
		if s.job.name != "" && strings.IndexAny(name, "@<^+?*") == 0 {
			return local(s.job.automatic(name))
		}
	}
	return r.variables[name]
}

func (r *reading) lookup(name string) *variable {
	if v := r.assigned(name); v != nil {
		return v
	}
	if value, set := r.Env.Lookup(name); set && name != "SHELL" {
		return &variable{text: value.Flat(), simple: true, origin: fromEnvironment}
	}
	if text := r.predefined(name); text != "" {
		return &variable{text: text, simple: true}
	}
	return nil
}

func (r *reading) predefined(name string) string {
	for _, variable := range [...][2]string{
		{"MAKE,MAKE_COMMAND", "make"}, {"SHELL", "/bin/sh"}, {".SHELLFLAGS", "-c"}, {"CURDIR,PWD", r.Dir},
		{"RM", "rm -f"}, {"CC,AR,AS,LD", strings.ToLower(name)}, {"CXX", "g++"},
		{"MAKE_VERSION,MAKE_HOST,MAKELEVEL,.FEATURES,.VARIABLES,.SHELLSTATUS", engine.Unknown},
	} {
		if engine.IsListed(name, variable[0]) {
			return variable[1]
		}
	}
	return ""
}

func (r *reading) define(name, text string) {
	r.variables[name] = &variable{text: text, simple: true, origin: fromFile}
}

// value expands a variable.
func (r *reading) value(name string) string {
	v := r.lookup(name)
	switch {
	case !engine.Known(name):
		return name
	case v == nil:
		return ""
	case v.simple:
		return v.text
	case v.expanding:
		return engine.Unknown
	}
	v.expanding = true
	defer func() { v.expanding = false }()
	return r.expand(v.text)
}

type assignment struct {
	name, operator, text string
	override, export     bool
}

// parseAssignment recognises a line whose first ":" or "=" outside references is part of an assignment's operator.
func parseAssignment(line string) (a assignment, ok bool) {
	at := indexOutside(line, ":=")
	if at < 0 {
		return a, false
	}
	end := len(line) - len(strings.TrimLeft(line[at:], ":"))
	if end == len(line) || line[end] != '=' {
		return a, false
	}
	if at == end && at > 0 && strings.ContainsRune("+?!", rune(line[at-1])) {
		at--
	}
	a = assignment{name: line[:at], operator: line[at : end+1], text: strings.TrimLeft(line[end+1:], " \t")}
	for {
		word, rest := firstWord(a.name)
		if rest == "" || word != "override" && word != "export" && word != "private" {
			a.name = strings.TrimSpace(a.name)
			return a, indexOutside(a.name, " \t") < 0
		}
		a.name, a.override, a.export = rest, a.override || word == "override", a.export || word == "export"
	}
}

func (r *reading) assign(variables map[string]*variable, a assignment, from origin) {
	name := r.expand(a.name)
	old := r.lookup(name)
	if a.export {
		r.exported[name] = true
	}
	if a.override {
		from = fromOverride
	}
	if old != nil && (old.origin > from || a.operator == "?=" || old.origin == fromEnvironment && from == fromFile && r.options.Has("e")) {
		return
	}
	v := &variable{text: a.text, origin: from}
	switch {
	case a.operator[0] == ':':
		v.text, v.simple = r.expand(a.text), true
	case a.operator == "!=":
		v.text, v.simple = r.output(r.expand(a.text)), true
	case a.operator == "+=" && old != nil:
		if v.simple = old.simple; v.simple {
			v.text = r.expand(a.text)
		}
		if old.text != "" {
			v.text = engine.Bounded(old.text + " " + v.text)
			r.SpendOn(v.text)
		}
	}
	variables[name] = v
	clear(r.scanned)
}

// maxDepth bounds references and calls inside one another.
const maxDepth = 100

func (r *reading) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	if r.depth >= maxDepth {
		return r.giveUp("make's references are nested too deeply", text)
	}
	r.depth++
	defer func() { r.depth-- }()
	var out strings.Builder
	for out.Len() <= engine.MaxValueBytes {
		before, after, _ := strings.Cut(text, "$")
		if out.WriteString(before); after == "" {
			break
		}
		r.Spend(1)
		switch end := closing(after); {
		case after[0] == '$':
			out.WriteByte('$')
			text = after[1:]
		case end > 0:
			out.WriteString(r.reference(after[1:end]))
			text = after[min(end+1, len(after)):]
		default:
			out.WriteString(r.value(after[:1]))
			text = after[1:]
		}
	}
	r.SpendOn(out.String())
	return engine.Bounded(out.String())
}

// closing finds the end of the bracket that text starts with. It returns 0 if there is none.
func closing(text string) int {
	kind := strings.IndexByte("({", text[0])
	if kind < 0 {
		return 0
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case ")}"[kind]:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

// reference expands what stands between "$(" and ")".
func (r *reading) reference(text string) string {
	if r.allowance.Spent() && r.depth > 4 { // plain variables still expand, but nothing that can multiply
		return r.giveUp("make's references take too long to expand", text)
	}
	if name, rest := firstWord(text); rest != "" && !strings.ContainsAny(name, "$:") {
		return r.function(name, rest)
	}
	name, substitution, _ := strings.Cut(r.expand(text), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return r.value(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return patsubst(from, to, r.value(name))
}

// giveUp leaves text unread, and with it the definitions of the variables that it names.
func (r *reading) giveUp(why, text string) string {
	unread := []string{text}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("$(){},: \t", r) }) {
		if v := r.assigned(name); v != nil && !v.simple {
			unread = append(unread, v.text)
		}
	}
	r.GiveUp(model.GapBudget, why, strings.Join(unread, "\n"))
	if r.scanning {
		return unknownCommand
	}
	return engine.Unknown
}
