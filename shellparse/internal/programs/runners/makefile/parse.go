package makefile

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A parser reads one text, evaluating it as it goes.
type parser struct {
	*reading
	unread     string
	line       int // how many have been read
	conditions []condition
	current    *rule // the rule that a recipe line belongs to
}

type condition struct{ active, taken bool }

func (r *reading) include(file string) {
	if r.including[r.Abs(file)] {
		return
	}
	outer := r.Context
	r.including[r.Abs(file)] = true
	r.define("MAKEFILE_LIST", strings.TrimSpace(r.value("MAKEFILE_LIST")+" "+file))
	r.IncludeRecipes(file, func(text string, home engine.Home) engine.Result {
		r.Context = outer.Enter("makefile", home)
		r.parse(text)
		return engine.Result{}
	})
	r.Context = outer
	delete(r.including, r.Abs(file))
}

func (r *reading) parse(text string) {
	p := parser{reading: r, unread: strings.ReplaceAll(text, "\r\n", "\n")}
	lines := strings.Count(text, "\n")
	r.Spend(lines / 16)
	r.texts = append(r.texts, text)
	if len(r.rules) == 0 {
		r.rules = make(map[string]*target, lines/2)
	}
	for p.unread != "" && !r.stopped {
		number := p.line + 1
		line := p.logicalLine()
		prefix := "\t"
		if v := r.variables[".RECIPEPREFIX"]; v != nil && v.text != "" {
			prefix = v.text[:1]
		}
		if body, ok := strings.CutPrefix(line, prefix); !ok || p.current == nil {
			r.Context = r.AtLine(number)
			p.statement(joinContinued(line))
		} else if p.active() {
			p.current.recipe = append(p.current.recipe, command{strings.ReplaceAll(body, "\n"+prefix, "\n"), number})
		}
	}
}

// logicalLine takes the next line with those that continue it.
func (p *parser) logicalLine() string {
	text := p.unread
	for {
		line, rest, _ := strings.Cut(p.unread, "\n")
		end := len(text) - len(p.unread) + len(line)
		p.unread = rest
		p.line++
		if rest == "" || (len(line)-len(strings.TrimRight(line, `\`)))%2 == 0 {
			return text[:end]
		}
	}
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
	if word == "" || p.conditional(word, rest) {
		return
	}
	if second, _ := firstWord(rest); word == "define" || second == "define" && (word == "export" || word == "override") {
		p.definition(strings.Replace(line, "define", "", 1))
		return
	}
	if !p.active() {
		return
	}
	p.current = nil
	switch a, assigns := parseAssignment(line); {
	case assigns:
		p.assign(p.variables, a, fromFile)
	case word == "include" || word == "-include" || word == "sinclude":
		p.includeAll(strings.Fields(p.expand(rest)))
	case word == "export" || word == "unexport":
		p.exportAll = p.exportAll && rest != "" || rest == "" && word == "export"
		for name := range strings.FieldsSeq(p.expand(rest)) {
			p.exported[name] = word == "export"
		}
	case word == "undefine":
		delete(p.variables, strings.TrimSpace(p.expand(rest)))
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

// definition reads up to the matching endef.
func (p *parser) definition(header string) {
	var body []string
	for depth := 1; p.unread != ""; {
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
	if a, ok := parseAssignment(header + " ="); ok && p.active() {
		a.text, p.current = strings.Join(body, "\n"), nil
		p.assign(p.variables, a, fromFile)
	}
}

// conditional handles a line if it is part of a conditional.
func (p *parser) conditional(word, rest string) bool {
	last := len(p.conditions) - 1
	switch {
	case word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef":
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
		p.current.recipe = []command{{recipe, p.line}}
	}
	p.addRule(p.current)
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if at := strings.IndexAny(text, " \t"); at >= 0 {
		return text[:at], strings.TrimLeft(text[at:], " \t")
	}
	return text, ""
}

// indexOutside finds the first of one or two characters that is not inside parentheses or braces.
func indexOutside(text, characters string) int {
	depth := 0
	for i := range len(text) {
		switch b := text[i]; {
		case depth == 0 && (b == characters[0] || b == characters[len(characters)-1]):
			return i
		case b == '(' || b == '{':
			depth++
		case (b == ')' || b == '}') && depth > 0:
			depth--
		}
	}
	return -1
}
