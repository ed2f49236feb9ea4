package makefile

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	anyNumber = 1 << 10 // of arguments

	// unknownCommand is what a scan makes of something that only following the recipe can work out.
	unknownCommand = ";" + engine.Unknown
)

// function evaluates a call. Those that it has itself choose which arguments to expand, or have effects.
func (r *reading) function(name, text string) (result string) {
	if r.scanning && engine.IsListed(name, "if,or,and,foreach,shell,eval,error") {
		return unknownCommand
	}
	switch name {
	case "if":
		args := append(splitArguments(text, 3), "", "")
		if r.nonEmpty(r.expand(strings.TrimSpace(args[0]))) {
			return r.expand(args[1])
		}
		return r.expand(args[2])
	case "or", "and":
		for _, arg := range splitArguments(text, anyNumber) {
			result = r.expand(strings.TrimSpace(arg))
			if r.nonEmpty(result) == (name == "or") {
				break
			}
		}
	case "foreach":
		return r.foreach(append(splitArguments(text, 3), "", ""))
	case "call":
		return r.call(splitArguments(text, anyNumber))
	case "shell":
		return r.output(r.expand(text))
	case "eval":
		outer := r.Context
		r.parse(r.expand(text))
		r.Context = outer
	case "error", "warning", "info":
		r.expand(text)
		r.stopped = r.stopped || name == "error" && r.questions == 0 // after a guess it may not be reached
	case "subst", "patsubst":
		return r.transform(name, splitArguments(text, 3))
	case "findstring", "filter", "filter-out", "word", "addsuffix", "addprefix":
		return r.transform(name, splitArguments(text, 2))
	default:
		return r.transform(name, []string{text})
	}
	return result
}

// transform applies a function of text, which is its last argument. One that is not modelled gives unknown text.
func (r *reading) transform(name string, args []string) string {
	for i := range args {
		args[i] = r.expand(args[i])
	}
	text := args[len(args)-1]
	words := strings.Fields(text)
	switch {
	case name == "subst" && len(args) == 3 && args[0] != "" && len(args[1])*strings.Count(text, args[0]) <= engine.MaxValueBytes:
		return strings.ReplaceAll(text, args[0], args[1])
	case name == "patsubst" && len(args) == 3:
		return patsubst(strings.TrimSpace(args[0]), strings.TrimSpace(args[1]), text)
	case name == "addsuffix":
		return mapWords(text, func(word string) string { return word + args[0] })
	case name == "addprefix":
		return mapWords(text, func(word string) string { return args[0] + word })
	case name == "strip":
		return strings.Join(words, " ")
	case !engine.AllKnown(args):
		return engine.UnknownFrom(args...)
	}
	switch name {
	case "value":
		return cmp.Or(r.lookup(strings.TrimSpace(text)), local("")).text
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
	case "firstword":
		return nth(words, 1)
	case "lastword":
		return nth(words, len(words))
	case "word":
		n, _ := strconv.Atoi(strings.TrimSpace(args[0]))
		return nth(words, n)
	case "findstring":
		if strings.Contains(text, args[0]) {
			return args[0]
		}
		return ""
	case "filter", "filter-out":
		patterns := strings.Fields(args[0])
		return strings.Join(slices.DeleteFunc(words, func(word string) bool {
			r.Spend(len(patterns) / 64)
			return slices.ContainsFunc(patterns, func(pattern string) bool { _, ok := matchStem(pattern, word); return ok }) != (name == "filter")
		}), " ")
	case "dir":
		return mapWords(text, func(word string) string { return cmp.Or(word[:strings.LastIndex(word, "/")+1], "./") })
	case "notdir":
		return mapWords(text, func(word string) string { return word[strings.LastIndex(word, "/")+1:] })
	case "basename":
		return mapWords(text, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "wildcard":
		return mapWords(text, func(word string) string { return strings.Join(r.GlobNames(word), " ") })
	case "abspath", "realpath":
		return mapWords(text, r.Abs)
	}
	return engine.Unknown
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
	return mapWords(r.expand(args[1]), func(word string) string {
		r.Spend(1)
		if widened {
			return ""
		}
		widened = r.allowance.Spent()
		if widened { // the rest of the list counts as one unknown word
			word = r.giveUp("make's $(foreach) has too many words", "")
		}
		return r.expandWith(map[string]*variable{name: local(word)}, args[2])
	})
}

func (r *reading) call(args []string) string {
	const hidden = 10 // an outer call's arguments must not show through
	numbered := map[string]*variable{}
	for i, arg := range append(args, make([]string, hidden)...) {
		numbered[strconv.Itoa(i)] = local(r.expand(arg))
	}
	name := strings.TrimSpace(numbered["0"].text)
	if v := r.lookup(name); v != nil {
		return r.expandWith(numbered, v.text)
	}
	return r.value(name) // empty, or unknown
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

// nth counts from 1.
func nth(words []string, n int) string {
	if n < 1 || n > len(words) {
		return ""
	}
	return words[n-1]
}

func patsubst(from, to, text string) string {
	return mapWords(text, func(word string) string {
		if stem, ok := matchStem(from, word); ok {
			return strings.Replace(to, "%", stem, 1)
		}
		return word
	})
}

func mapWords(text string, f func(string) string) string {
	var out strings.Builder
	for word := range strings.FieldsSeq(text) {
		if out.Len() > engine.MaxValueBytes {
			break
		}
		if word = f(word); word != "" && out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return engine.Bounded(out.String())
}

// matchStem matches a pattern with at most one "%", and returns what that stands for.
func matchStem(pattern, word string) (string, bool) {
	prefix, suffix, wild := strings.Cut(pattern, "%")
	if !wild || len(word) < len(prefix)+len(suffix) || !strings.HasPrefix(word, prefix) || !strings.HasSuffix(word, suffix) {
		return "", pattern == word
	}
	return word[len(prefix) : len(word)-len(suffix)], true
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
