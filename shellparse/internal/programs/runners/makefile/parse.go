package makefile

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A parser reads one text, evaluating it as it goes.
type parser struct {
	*reading
	lines      []string
	next       int
	conditions []condition
	current    *rule // the rule that a recipe line belongs to
}

type condition struct{ active, taken bool }

func (r *reading) include(file string) {
	if r.depth >= maxDepth || r.including[r.Abs(file)] {
		return
	}
	outer := r.Context
	r.including[r.Abs(file)] = true
	defer delete(r.including, r.Abs(file))
	r.depth++
	r.define("MAKEFILE_LIST", strings.TrimSpace(r.value("MAKEFILE_LIST")+" "+file))
	r.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		r.Context = outer.Enter("makefile", home)
		r.parse(text)
		return engine.Result{}
	})
	r.Context = outer
	r.depth--
}

func (r *reading) parse(text string) {
	p := parser{reading: r, lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	r.Spend(len(p.lines) / 16)
	if len(r.rules) == 0 {
		r.rules = make(map[string]*target, len(p.lines)/2)
	}
	for p.next < len(p.lines) && !r.stopped {
		number, line := p.next+1, p.logicalLine()
		prefix := "\t"
		if v := r.variables[".RECIPEPREFIX"]; v != nil && v.text != "" {
			prefix = v.text[:1]
		}
		if command, ok := strings.CutPrefix(line, prefix); ok && p.current != nil {
			if p.active() {
				p.current.addCommand(strings.ReplaceAll(command, "\\\n"+prefix, "\\\n"), number)
			}
			continue
		}
		r.Context = r.AtLine(number)
		p.statement(joinContinued(line))
	}
}

// logicalLine takes the next line with those that continue it.
func (p *parser) logicalLine() string {
	start := p.next
	for p.next++; p.next < len(p.lines); p.next++ {
		if last := p.lines[p.next-1]; (len(last)-len(strings.TrimRight(last, `\`)))%2 == 0 {
			break
		}
	}
	return strings.Join(p.lines[start:p.next], "\n")
}

func joinContinued(line string) string {
	if !strings.Contains(line, "\n") {
		return line
	}
	parts := strings.Split(line, "\\\n")
	for i := 1; i < len(parts); i++ {
		parts[i-1], parts[i] = strings.TrimRight(parts[i-1], " \t"), strings.TrimLeft(parts[i], " \t")
	}
	return strings.Join(parts, " ")
}

func withoutComment(line string) string {
	if !strings.Contains(line, "#") {
		return line
	}
	line = strings.ReplaceAll(line, `\#`, "\x00")
	if at := indexOutside(line, "#"); at >= 0 {
		line = line[:at]
	}
	return strings.ReplaceAll(line, "\x00", "#")
}

// active needs only the innermost condition, since one inside an inactive branch is inactive too.
func (p *parser) active() bool {
	return len(p.conditions) == 0 || p.conditions[len(p.conditions)-1].active
}

func (p *parser) statement(raw string) {
	line := withoutComment(raw)
	word, rest := firstWord(line)
	if word == "" || p.conditional(line) {
		return
	}
	if second, name := firstWord(rest); word == "define" || second == "define" && (word == "export" || word == "override") {
		if word == "define" {
			name = rest
		}
		p.definition(word+" "+name, word != "define")
		return
	}
	if !p.active() {
		return
	}
	p.current = nil
	if a, ok := parseAssignment(line); ok {
		p.assign(a, fromFile)
		return
	}
	switch word {
	case "include", "-include", "sinclude":
		p.includeAll(strings.Fields(p.expand(rest)))
	case "export", "unexport":
		p.exportAll = p.exportAll && rest != "" || rest == "" && word == "export"
		for name := range strings.FieldsSeq(p.expand(rest)) {
			p.exported[name] = word == "export"
		}
	case "undefine":
		delete(p.variables, strings.TrimSpace(p.expand(rest)))
	case "vpath":
	default:
		p.rule(raw, line)
	}
}

func (p *parser) includeAll(patterns []string) {
	for _, pattern := range patterns {
		if strings.HasSuffix(pattern, ".d") { // a compiler's list of headers, and there may be thousands
			continue
		}
		files := p.GlobNames(pattern)
		for _, dir := range p.options.Values("I") {
			if len(files) == 0 {
				files = p.GlobNames(dir + "/" + pattern)
			}
		}
		for _, file := range files {
			p.include(file)
		}
	}
}

// definition reads up to the matching endef. The header's first word is a modifier, or "define".
func (p *parser) definition(header string, modified bool) {
	var body []string
	for depth := 1; p.next < len(p.lines); {
		line := p.logicalLine()
		switch word, _ := firstWord(withoutComment(line)); word {
		case "define":
			depth++
		case "endef":
			depth--
		}
		if depth == 0 {
			break
		}
		body = append(body, joinContinued(line))
	}
	if !modified {
		_, header = firstWord(header)
	}
	if !strings.Contains(header, "=") {
		header += "="
	}
	if a, ok := parseAssignment(header); ok && p.active() {
		a.text, p.current = strings.Join(body, "\n"), nil
		p.assign(a, fromFile)
	}
}

// conditional handles a line if it is part of a conditional.
func (p *parser) conditional(line string) bool {
	last := len(p.conditions) - 1
	switch word, rest := firstWord(line); {
	case slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef"}, word):
		holds := p.active() && p.test(word, rest)
		p.conditions = append(p.conditions, condition{active: holds, taken: holds || !p.active()})
	case word == "else" && last >= 0:
		word, rest = firstWord(rest)
		taken := p.conditions[last].taken
		holds := !taken && (word == "" || p.test(word, rest))
		p.conditions[last] = condition{active: holds, taken: taken || holds}
	case word == "endif" && last >= 0:
		p.conditions = p.conditions[:last]
	default:
		return false
	}
	return true
}

func (p *parser) test(kind, text string) bool {
	text = strings.TrimSpace(text)
	if kind == "ifdef" || kind == "ifndef" {
		v := p.lookup(strings.TrimSpace(p.expand(text)))
		return (v != nil && p.nonEmpty(v.text)) == (kind == "ifdef")
	}
	var a, b string
	if inner, ok := strings.CutPrefix(text, "("); ok {
		if sides := splitArguments(strings.TrimSuffix(inner, ")"), 2); len(sides) == 2 {
			a, b = strings.TrimRight(sides[0], " \t"), strings.TrimLeft(sides[1], " \t")
		}
	} else if text != "" {
		a, b, _ = strings.Cut(text[1:], text[:1])
		b = strings.Trim(strings.TrimSpace(b), `"'`)
	}
	if a, b = p.expand(a), p.expand(b); !engine.Known(a + b) {
		return p.decide()
	}
	return (a == b) == (kind == "ifeq")
}

func (p *parser) rule(raw, line string) {
	recipe, inline := "", false
	if at := indexOutside(line, ";"); at >= 0 {
		_, recipe, inline = strings.Cut(raw[min(at, len(raw)):], ";")
		line = line[:at]
	}
	expand := p.expand
	colon := indexOutside(line, ":")
	if colon < 0 { // a reference may expand to a rule, or to nothing
		line, expand = p.expand(line), func(text string) string { return text }
		if colon = strings.IndexByte(line, ':'); colon < 0 {
			return
		}
	}
	targets := strings.Fields(strings.TrimSuffix(expand(line[:colon]), "&"))
	rest, double := strings.CutPrefix(line[colon+1:], ":")
	if a, ok := parseAssignment(rest); ok {
		if inline {
			a.text += ";" + recipe
		}
		for _, name := range targets {
			p.target(name).assignments = append(p.target(name).assignments, a)
		}
		return
	}
	p.current = &rule{targets: targets, home: p.Home(), double: double}
	rest = expand(rest)
	if pattern, prerequisites, static := strings.Cut(rest, ":"); static {
		p.current.static, rest = strings.TrimSpace(pattern), prerequisites
	}
	p.current.prerequisites = strings.Fields(strings.ReplaceAll(rest, "|", " "))
	if inline {
		p.current.addCommand(recipe, p.next)
	}
	p.addRule(p.current)
}
