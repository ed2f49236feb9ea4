package shell

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A parameter is what ${...} has selected: nothing, a string, or with [@] or [*] a list.
type parameter struct {
	values []string
	list   string // "@", "*" or ""
}

func one(text string) parameter { return parameter{values: []string{text}} }

func (p parameter) mapped(f func(string) string) parameter {
	values := make([]string, len(p.values))
	for i, value := range p.values {
		values[i] = f(value)
	}
	return parameter{values, p.list}
}

func (e *expander) parameter(b *builder, exp *syntax.ParamExp, quoted bool) {
	p := e.selected(exp, quoted || b.nestedInQuotes)
	for _, index := range exp.Subscripts {
		p = e.subscripted(p, index)
	}
	if exp.Exp != nil && e.addDefault(b, exp, p, quoted) {
		return
	}
	p = e.transformed(exp, p)
	if exp.Flags != nil {
		p = e.flagged(exp.Flags.Value, p)
	}
	if exp.Length {
		p = e.length(p)
	}
	if p.list != "" && hasFlag(exp, "@") {
		p.list = "@"
	}
	b.hadList = b.hadList || p.list != "" || exp.Split == syntax.OptOn
	separator, _ := utf8.DecodeRuneInString(e.ifs())
	switch {
	case exp.Split == syntax.OptOn && b.splits:
		b.split(strings.Join(p.values, string(separator)), e.ifs(), true)
	case exp.GlobSubst == syntax.OptOn && p.list == "":
		b.add(strings.Join(p.values, ""), quoted)
	case p.list == "*" && quoted:
		b.add(strings.Join(p.values, strings.TrimSuffix(string(separator), string(utf8.RuneError))), true)
	case p.list == "" || !b.splits:
		e.addExpansion(b, strings.Join(p.values, " "), quoted, false)
	default:
		for i, value := range p.values {
			if i > 0 {
				b.flush()
			}
			e.addExpansion(b, value, quoted, false)
		}
	}
}

func (e *expander) selected(exp *syntax.ParamExp, quoted bool) parameter {
	switch {
	case exp.NestedParam != nil:
		return e.subscripted(e.nested(exp.NestedParam, quoted), exp.Index)
	case exp.Param != nil && hasFlag(exp, "k") && (exp.Index == nil || listIndex(exp.Index) != ""):
		return keysOf(e.binding(exp.Param.Value), hasFlag(exp, "v"))
	case exp.Param == nil || exp.Names != 0 || exp.IsSet || hasFlag(exp, "k"):
		return one(engine.Unknown)
	}
	name, index := exp.Param.Value, listIndex(exp.Index)
	if exp.Excl && index != "" {
		return parameter{e.binding(name).allKeys(), index}
	}
	p := e.named(name, exp.Index)
	if !exp.Excl && !hasFlag(exp, "P") {
		return p
	}
	target := strings.Join(p.values, " ")
	if !engine.Known(target) {
		return one(engine.UnknownFrom(target))
	}
	target, subscript, indexed := strings.Cut(strings.TrimSuffix(target, "]"), "[")
	if indexed {
		return e.named(target, literalWord(subscript))
	}
	return e.named(target, nil)
}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

func listIndex(index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") {
		return word.Lit()
	}
	return ""
}

func (e *expander) named(name string, index syntax.ArithmExpr) parameter {
	if text, ok := e.special(name); ok {
		return one(text)
	}
	if name == "argv" && e.dialect == model.Zsh {
		name = "*"
	}
	if name == "@" || name == "*" {
		return e.subscripted(parameter{e.binding(argsKey).values, name}, index)
	}
	b, key := e.binding(name), "0"
	kind := e.get(name).attributes
	isArray := kind&array != 0 || len(b.values) > 1
	switch {
	case engine.IsDigits(name):
		position, _ := strconv.Atoi(name)
		b, key = e.binding(argsKey), strconv.Itoa(position-1)
	case listIndex(index) != "":
		return parameter{b.values, listIndex(index)}
	case index != nil && e.countsFromOne() && kind&associative == 0 && !isArray:
		return e.subscripted(parameter{values: b.values}, index)
	case e.countsFromOne() && isArray && (index == nil || strings.Contains(e.sourceOf(index), ",") && kind&associative == 0 && b.keys == nil):
		return e.subscripted(parameter{b.values, "*"}, index)
	case index != nil:
		key = e.key(name, index)
	}
	if key == engine.Dropped {
		return one(e.c.Outran("a subscript", b.values...))
	}
	if !engine.Known(key) && len(b.values) > 0 && len(b.values) < engine.MaxAlternatives && e.blur == nil { // any of them, or none
		key = slices.Concat(b.allKeys(), []string{"-1"})[e.choose(len(b.values)+1)]
	}
	if text, ok := b.at(key); ok {
		return one(text)
	}
	return parameter{}
}

// key evaluates a subscript.
func (e *expander) key(name string, index syntax.ArithmExpr) string {
	if e.get(e.dereference(name)).attributes&associative != 0 {
		if word, ok := index.(*syntax.Word); ok {
			return e.literal(word)
		}
		return e.sourceOf(index) // a key such as a-b, which the parser took for a sum
	}
	n := e.arithmetic(index)
	switch {
	case n.known() && n.value < 0:
		n.value += int64(len(e.binding(name).values))
	case e.countsFromOne():
		n.value--
	}
	return n.String()
}

func (s *shell) sourceOf(node syntax.Node) string {
	if start, end := int(node.Pos().Offset()), int(node.End().Offset()); start <= end && end <= len(s.text) {
		return s.text[start:end]
	}
	return engine.Unknown
}

// addDefault handles the operators that depend on whether a parameter is set, and reports whether it added the result.
func (e *expander) addDefault(b *builder, exp *syntax.ParamExp, p parameter, quoted bool) bool {
	present := engine.StatusOf(len(p.values) > 0)
	switch exp.Exp.Op {
	case syntax.DefaultUnsetOrNull, syntax.AlternateUnsetOrNull, syntax.AssignUnsetOrNull, syntax.ErrorUnsetOrNull:
		present = nonEmpty(strings.Join(p.values, ""))
	case syntax.DefaultUnset, syntax.AlternateUnset, syntax.AssignUnset, syntax.ErrorUnset:
	default:
		return false
	}
	alternate := exp.Exp.Op == syntax.AlternateUnset || exp.Exp.Op == syntax.AlternateUnsetOrNull
	if e.assume(present) != alternate {
		if alternate {
			b.add("", quoted && p.list != "@")
		}
		return alternate
	}
	switch exp.Exp.Op {
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		text := e.literal(exp.Exp.Word)
		if exp.Param != nil {
			e.set(exp.Param.Value, text)
		}
		e.addExpansion(b, text, quoted, false)
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		e.literal(exp.Exp.Word)
		e.failed = true
	default:
		e.addWord(b, exp.Exp.Word, quoted)
	}
	return true
}

// addWord adds the word of ${a:-word}, whose unquoted text is split like the result of an expansion.
func (e *expander) addWord(b *builder, word *syntax.Word, quoted bool) {
	if word == nil {
		b.add("", quoted)
		return
	}
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok && !quoted && strings.ContainsAny(literal.Value, defaultIFS) {
			e.addExpansion(b, literal.Value, false, false)
		} else {
			e.parts(b, []syntax.WordPart{part}, quoted)
		}
	}
}

func nonEmpty(text string) engine.Status {
	if engine.Known(text) || strings.Join(engine.KnownParts(text), "") != "" {
		return engine.StatusOf(text != "")
	}
	return engine.Undecided
}

func (e *expander) count(b binding) string {
	if b.openEnded() {
		return engine.UnknownFrom(b.values...)
	}
	return strconv.Itoa(len(b.values))
}

func (e *expander) length(p parameter) parameter {
	if p.list != "" {
		return one(e.count(binding{values: p.values}))
	}
	return one(whenKnown(strings.Join(p.values, " "), func(text string) string { return strconv.Itoa(utf8.RuneCountInString(text)) }))
}

func (e *expander) transformed(exp *syntax.ParamExp, p parameter) parameter {
	switch {
	case len(exp.Modifiers) > 0:
		return p.mapped(func(text string) string { return e.modified(text, textsOf(nil, exp.Modifiers)) })
	case exp.Exp != nil && slices.Contains([]syntax.ParExpOperator{syntax.MatchEmpty, syntax.ArrayExclude, syntax.ArrayIntersect}, exp.Exp.Op):
		return e.filtered(exp, p)
	case exp.Width || exp.Exp != nil && hasFlag(exp, "M"):
		return one(engine.UnknownFrom(p.values...))
	case exp.Slice != nil:
		return e.slice(exp, p)
	case exp.Repl != nil:
		return p.mapped(e.replacer(exp.Repl))
	case exp.Exp != nil:
		return p.mapped(e.operator(exp.Exp))
	}
	return p
}

func whenKnown(text string, f func(string) string) string {
	if !engine.Known(text) {
		return engine.UnknownFrom(text)
	}
	return f(text)
}

func (e *expander) slice(exp *syntax.ParamExp, p parameter) parameter {
	offset, length := e.arithmetic(exp.Slice.Offset), number{value: 1 << 30}
	if exp.Slice.Length != nil {
		length = e.arithmetic(exp.Slice.Length)
	}
	if !offset.known() || !length.known() {
		return one(engine.UnknownFrom(p.values...))
	}
	bounds := func(size int) (int, int) {
		start, end := offset.value, int64(size)+length.value
		if start < 0 {
			start += int64(size)
		}
		if start = min(max(start, 0), int64(size)); length.value >= 0 {
			end = start + min(length.value, int64(size))
		}
		return int(start), int(min(max(end, start), int64(size)))
	}
	if p.list == "" {
		return p.mapped(func(text string) string {
			return whenKnown(text, func(text string) string {
				runes := []rune(text)
				start, end := bounds(len(runes))
				return string(runes[start:end])
			})
		})
	}
	values := p.values
	if exp.Param != nil && !isName(exp.Param.Value) {
		values = slices.Concat([]string{e.name}, values)
	}
	start, end := bounds(len(values))
	if (binding{values: values}).openEnded() && end == len(values) {
		start = min(start, end-1)
	}
	return parameter{values[start:end], p.list}
}

func (e *expander) replacer(repl *syntax.Replace) func(string) string {
	glob, with, before, after := e.pattern(repl.Orig), e.literal(repl.With), "", ""
	if rest, ok := strings.CutPrefix(glob, "#"); ok && !repl.All {
		glob, before = rest, "^"
	} else if rest, ok := strings.CutPrefix(glob, "%"); ok && !repl.All {
		glob, after = rest, "$"
	}
	re := compileGlob(e.c, before, glob, after, 0)
	return func(text string) string {
		switch {
		case glob == "" && before+after == "":
			return text
		case re == nil || !engine.Known(text) || repl.All && len(text)*len(with) > 4*engine.MaxValueBytes:
			return engine.UnknownFrom(text, glob)
		case repl.All:
			return re.ReplaceAllLiteralString(text, with)
		}
		if at := re.FindStringIndex(text); at != nil {
			return text[:at[0]] + with + text[at[1]:]
		}
		return text
	}
}

func (e *expander) operator(exp *syntax.Expansion) func(string) string {
	firstRune := func(change func(string) string) func(string) string {
		return func(text string) string {
			_, size := utf8.DecodeRuneInString(text)
			return change(text[:size]) + text[size:]
		}
	}
	switch exp.Op {
	case syntax.RemSmallPrefix:
		return e.remover("^", exp.Word, "(.*)$", pattern.Shortest)
	case syntax.RemLargePrefix:
		return e.remover("^", exp.Word, "(.*)$", 0)
	case syntax.RemSmallSuffix:
		return e.remover("^(.*)", exp.Word, "$", 0)
	case syntax.RemLargeSuffix:
		return e.remover("^(.*?)", exp.Word, "$", 0)
	case syntax.UpperAll:
		return strings.ToUpper
	case syntax.LowerAll:
		return strings.ToLower
	case syntax.UpperFirst:
		return firstRune(strings.ToUpper)
	case syntax.LowerFirst:
		return firstRune(strings.ToLower)
	case syntax.OtherParamOps:
		known := map[string]func(string) string{"Q": engine.Quote, "E": engine.Unescape, "U": strings.ToUpper, "L": strings.ToLower}
		if f := known[e.literal(exp.Word)]; f != nil {
			return f
		}
	default:
		return func(text string) string { return text }
	}
	return func(text string) string { return engine.UnknownFrom(text) }
}

// remover strips a pattern from one end. The other group of the expression is what stays.
func (e *expander) remover(before string, word *syntax.Word, after string, mode pattern.Mode) func(string) string {
	re := compileGlob(e.c, before, e.pattern(word), after, mode)
	return func(text string) string {
		if re == nil || !engine.Known(text) {
			return engine.UnknownFrom(text)
		}
		e.c.SpendOn(text)
		switch groups := re.FindStringSubmatch(text); {
		case groups == nil:
			return text
		case after == "$":
			return groups[1]
		default:
			return groups[len(groups)-1]
		}
	}
}
