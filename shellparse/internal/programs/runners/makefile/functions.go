package makefile

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// arityOf is how many arguments a function takes, or 0 for what is none.
func arityOf(name string) int {
	switch name {
	case "subst", "patsubst", "wordlist":
		return 3
	case "findstring", "filter", "filter-out", "word", "addsuffix", "addprefix", "join", "file":
		return 2
	case "strip", "sort", "words", "firstword", "lastword", "dir", "notdir", "suffix", "basename", "wildcard",
		"abspath", "realpath", "shell", "eval", "value", "origin", "flavor", "error", "warning", "info":
		return 1
	}
	return 0
}

// function applies a function to expanded arguments.
func (r *reading) function(name string, args []string) string {
	switch name {
	case "shell":
		return r.output(args[0])
	case "eval":
		outer := r.Context
		r.parse(args[0])
		r.Context = outer
		return ""
	case "error": // after a guess it may not be reached
		r.stopped = r.stopped || r.questions == 0
		return ""
	case "warning", "info":
		return ""
	case "value", "origin", "flavor":
		return r.describe(name, r.lookup(strings.TrimSpace(args[0])))
	case "subst":
		if args[0] == "" || len(args[1])*strings.Count(args[2], args[0]) > engine.MaxValueBytes {
			return args[2] + args[1]
		}
		return strings.ReplaceAll(args[2], args[0], args[1])
	case "addsuffix":
		return mapWords(args[1], func(word string) string { return word + args[0] })
	case "addprefix":
		return mapWords(args[1], func(word string) string { return args[0] + word })
	case "patsubst":
		return mapWords(args[2], func(word string) string {
			if stem, ok := matchStem(strings.TrimSpace(args[0]), word); ok {
				return strings.Replace(strings.TrimSpace(args[1]), "%", stem, 1)
			}
			return word
		})
	case "strip":
		return strings.Join(strings.Fields(args[0]), " ")
	}
	if !engine.AllKnown(args) {
		return engine.UnknownFrom(args...)
	}
	if len(args) == 1 {
		return r.ofWords(name, args[0])
	}
	return r.ofSeveral(name, args)
}

func (r *reading) describe(function string, v *variable) string {
	switch {
	case v == nil && function == "value":
		return ""
	case v == nil:
		return "undefined"
	case function == "value":
		return v.text
	case function == "origin":
		return []string{"default", "environment", "file", "command line", "override"}[v.origin]
	}
	return engine.Unknown
}

func (r *reading) ofWords(name, text string) string {
	words := strings.Fields(text)
	switch name {
	case "sort":
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " ")
	case "words":
		return strconv.Itoa(len(words))
	case "firstword":
		return wordRange(words, 1, 1)
	case "lastword":
		return wordRange(words, len(words), len(words))
	}
	return mapWords(text, func(word string) string {
		switch dir, file := path.Split(word); name {
		case "dir":
			if dir == "" {
				return "./"
			}
			return dir
		case "notdir":
			return file
		case "suffix":
			return path.Ext(word)
		case "basename":
			return strings.TrimSuffix(word, path.Ext(word))
		case "wildcard":
			return strings.Join(r.GlobNames(word), " ")
		}
		return r.Abs(word)
	})
}

func (r *reading) ofSeveral(name string, args []string) string {
	number := func(text string) int { n, _ := strconv.Atoi(strings.TrimSpace(text)); return n }
	switch name {
	case "findstring":
		if strings.Contains(args[1], args[0]) {
			return args[0]
		}
		return ""
	case "filter", "filter-out":
		patterns := strings.Fields(args[0])
		return mapWords(args[1], func(word string) string {
			r.Spend(len(patterns) / 64)
			if slices.ContainsFunc(patterns, func(pattern string) bool { _, ok := matchStem(pattern, word); return ok }) != (name == "filter") {
				return ""
			}
			return word
		})
	case "word":
		return wordRange(strings.Fields(args[1]), number(args[0]), number(args[0]))
	case "wordlist":
		return wordRange(strings.Fields(args[2]), number(args[0]), number(args[1]))
	case "join":
		return engine.Unknown
	}
	return r.file(strings.TrimSpace(args[0]), args[1])
}

// file is $(file), whose first argument is a redirection.
func (r *reading) file(redirection, text string) string {
	switch name := strings.TrimLeft(redirection, "<> "); {
	case strings.HasPrefix(redirection, ">>"):
		r.AppendFile(name, engine.Text(text+"\n"))
	case strings.HasPrefix(redirection, ">"):
		r.WriteFile(name, engine.Text(text+"\n"))
	default:
		content, _ := r.ReadFile(name)
		return strings.TrimSuffix(content.Flat(), "\n")
	}
	return ""
}

// wordRange counts from 1, and includes both ends.
func wordRange(words []string, from, to int) string {
	if to = min(to, len(words)); from < 1 || from > to {
		return ""
	}
	return strings.Join(words[from-1:to], " ")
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
	if !wild {
		return "", pattern == word
	}
	rest, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(rest, suffix)
	return stem, starts && ends
}
