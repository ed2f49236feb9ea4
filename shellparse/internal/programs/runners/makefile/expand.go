package makefile

import (
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxDepth bounds references, calls and includes inside one another.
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

func splitArguments(text string, most int) []string {
	var args []string
	for len(args) < most-1 {
		comma := indexOutside(text, ",")
		if comma < 0 {
			break
		}
		args, text = append(args, text[:comma]), text[comma+1:]
	}
	return append(args, text)
}

// reference expands what stands between "$(" and ")".
func (r *reading) reference(text string) string {
	if r.allowance.Spent() && r.depth > 4 { // plain variables still expand, but nothing that can multiply
		return r.giveUp("make's references take too long to expand", r.withDefinitions(text))
	}
	if at := indexOutside(text, " \t"); at > 0 {
		name, rest := firstWord(text)
		if result, ok := r.control(name, rest); ok {
			return result
		}
		if arity := arityOf(name); arity > 0 {
			args := append(splitArguments(rest, arity), "", "")[:arity]
			for i := range args {
				args[i] = r.expand(args[i])
			}
			return r.function(name, args)
		}
	}
	name, substitution, _ := strings.Cut(r.expand(text), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return r.value(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return r.function("patsubst", []string{from, to, r.value(name)})
}

// withDefinitions returns text with the definitions of the variables that it names.
func (r *reading) withDefinitions(text string) string {
	all := []string{text}
	for name := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("$(){},: \t", r) }) {
		if v := r.assigned(name); v != nil && !v.simple {
			all = append(all, v.text)
		}
	}
	return strings.Join(all, "\n")
}

// control evaluates the functions that choose which arguments to expand.
func (r *reading) control(name, text string) (result string, ok bool) {
	const anyNumber = 1 << 10
	switch name {
	case "if":
		args := append(splitArguments(text, 3), "", "")
		if r.nonEmpty(r.expand(strings.TrimSpace(args[0]))) {
			return r.expand(args[1]), true
		}
		return r.expand(args[2]), true
	case "or", "and":
		for _, arg := range splitArguments(text, anyNumber) {
			if result = r.expand(strings.TrimSpace(arg)); r.nonEmpty(result) == (name == "or") {
				break
			}
		}
		return result, true
	case "foreach":
		return r.foreach(append(splitArguments(text, 3), "", "")), true
	case "call":
		return r.call(splitArguments(text, anyNumber)), true
	}
	return "", false
}

func (r *reading) nonEmpty(text string) bool {
	if strings.TrimSpace(strings.Join(engine.KnownParts(text), "")) != "" {
		return true
	}
	return !engine.Known(text) && r.decide()
}

func (r *reading) foreach(args []string) string {
	name := strings.TrimSpace(r.expand(args[0]))
	widened := false
	return mapWords(r.expand(args[1]), func(word string) (result string) {
		r.Spend(1)
		if widened {
			return ""
		}
		if r.allowance.Spent() { // the rest of the list counts as one unknown word
			word = r.giveUp("make's $(foreach) has too many words", "")
			widened = true
		}
		r.within(func() { result = r.expand(args[2]) }, name, word)
		return result
	})
}

func (r *reading) call(args []string) (result string) {
	const hidden = 10 // an outer call's arguments must not show through
	var pairs []string
	for i := range max(len(args), hidden) {
		value := ""
		if i < len(args) {
			value = r.expand(args[i])
		}
		pairs = append(pairs, strconv.Itoa(i), value)
	}
	if v := r.lookup(strings.TrimSpace(pairs[1])); v != nil {
		r.within(func() { result = r.expand(v.text) }, pairs...)
	}
	return result
}

// output is $(shell). All readings share one evaluation of each command.
func (r *reading) output(command string) string {
	key := "$(shell " + command
	result, done := r.results[key]
	if !done {
		result = r.shell(r.Captured(), command)
		r.results[key] = result
	}
	alternatives := result.Out.Alternatives()
	if len(alternatives) > 1 && !r.decide() {
		alternatives = alternatives[len(alternatives)-1:]
	}
	return strings.ReplaceAll(strings.TrimRight(alternatives[0], "\n"), "\n", " ")
}
