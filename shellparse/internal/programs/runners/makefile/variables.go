package makefile

import (
	"strings"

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
}

// A scope holds variables for a target, a loop or a call.
type scope struct {
	outer     *scope
	variables map[string]*variable
	job       *job // for the automatic variables
}

// within evaluates f with more variables, given as names and values in turn.
func (r *reading) within(f func(), pairs ...string) {
	r.scope = &scope{outer: r.scope, variables: map[string]*variable{}}
	for i := 0; i+1 < len(pairs); i += 2 {
		r.scope.variables[pairs[i]] = &variable{text: pairs[i+1], simple: true, origin: fromOverride}
	}
	f()
	r.scope = r.scope.outer
}

// assigned returns a variable that the Makefile or the command line set, or nil.
func (r *reading) assigned(name string) *variable {
	for s := r.scope; s != nil; s = s.outer {
		if v := s.variables[name]; v != nil {
			return v
		}
		if s.job == nil {
			continue
		}
		if text, ok := s.job.automatic(name); ok {
			return &variable{text: text, simple: true, origin: fromOverride}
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
	switch name {
	case "MAKE", "MAKE_COMMAND":
		return "make"
	case "SHELL":
		return "/bin/sh"
	case ".SHELLFLAGS":
		return "-c"
	case "CURDIR", "PWD":
		return r.Dir
	case "RM":
		return "rm -f"
	case "CC", "AR", "AS", "LD":
		return strings.ToLower(name)
	case "CXX":
		return "g++"
	case "MAKE_VERSION", "MAKE_HOST", "MAKELEVEL", ".FEATURES", ".VARIABLES", ".SHELLSTATUS":
		return engine.Unknown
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
	case r.expanding[v]:
		return engine.Unknown
	}
	r.expanding[v] = true
	defer delete(r.expanding, v)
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

// assign sets a global variable.
func (r *reading) assign(a assignment, from origin) { r.assignIn(r.variables, a, from) }

func (r *reading) assignIn(variables map[string]*variable, a assignment, from origin) {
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
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], " \t")
	}
	return text, ""
}

// indexOutside finds the first of some characters that is not inside parentheses or braces.
func indexOutside(text, characters string) int {
	if at := strings.IndexAny(text, characters); at < 0 || !strings.ContainsAny(text[:at], "({") {
		return at
	}
	depth := 0
	for i := range len(text) {
		switch b := text[i]; {
		case depth == 0 && strings.IndexByte(characters, b) >= 0:
			return i
		case b == '(' || b == '{':
			depth++
		case (b == ')' || b == '}') && depth > 0:
			depth--
		}
	}
	return -1
}
