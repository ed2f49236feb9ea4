package engine

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
)

// A Setting is a variable that a .env file assigns.
type Setting struct {
	Name  string // Unknown for a line that is
	Value Value
	Maybe bool // only some of the file's alternatives assign it
}

// LoadDotenv returns c with the assignments of a .env file. Without override, what is set already stays.
func (c Context) LoadDotenv(file string, override bool) Context {
	for _, setting := range c.ReadDotenv(file, override) {
		old, set := c.Env.Lookup(setting.Name)
		if set && !override || !Known(setting.Name) {
			continue
		}
		if setting.Maybe {
			setting.Value = setting.Value.Or(old)
		}
		c.Env = &changedEnv{c.Env, setting.Name, setting.Value, true}
	}
	return c
}

// ReadDotenv is ParseDotenv for a file, which may be missing.
func (c Context) ReadDotenv(file string, override bool) []Setting {
	content, exists := c.ReadFile(file)
	if exists == Undecided {
		content = content.Or(Value{})
	}
	return c.ParseDotenv(content, override)
}

// ParseDotenv lists by name what the text of a .env file assigns. It reads what any of the common loaders reads.
// With override, a reference to a variable finds the file's own value before the environment's.
func (c Context) ParseDotenv(content Value, override bool) (settings []Setting) {
	values := map[string][]string{}
	texts := content.Alternatives()
	for _, text := range texts {
		file := dotenvFile{c: c, override: override, values: map[string]string{}}
		file.parse(text)
		for name, value := range file.values {
			values[name] = append(values[name], value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		settings = append(settings, Setting{name, OneOf(values[name]...), len(values[name]) < len(texts)})
	}
	return settings
}

type dotenvFile struct {
	c        Context
	override bool
	values   map[string]string
}

func (f dotenvFile) parse(text string) {
	text = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text)
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		left, _, assigns := strings.Cut(line, "=")
		words := strings.Fields(left)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		switch {
		case len(words) != 1 || words[0][0] == '#':
		case !Known(left):
			f.values[Unknown] = UnknownFrom(line)
		case assigns:
			f.values[words[0]], rest = f.value(strings.TrimLeft(text[len(left)+1:], " \t"))
		}
		text = rest
	}
}

const quotedValue = `(?s)^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\x60(?:\\.|[^\x60\\])*\x60)`

// value reads the value that text starts with, and returns the lines after it.
func (f dotenvFile) value(text string) (value, rest string) {
	end := len(f.c.Regexp(quotedValue).FindString(text)) - 1
	if end < 0 {
		value, rest, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, "#")
		return f.expand(strings.TrimSpace(value)), rest
	}
	_, rest, _ = strings.Cut(text[end:], "\n")
	if text[0] != '"' {
		return text[1:end], rest
	}
	return f.expand(strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`).Replace(text[1:end])), rest
}

// expand replaces $NAME, ${NAME} and ${NAME:-default}. Other forms, and what a command in $(...) prints, are unknown.
func (f dotenvFile) expand(text string) string {
	if strings.Contains(text, "$(") {
		return Unknown
	}
	size := 0
	expanded := os.Expand(text, func(reference string) string {
		name, fallback, _ := strings.Cut(strings.Replace(reference, ":-", "-", 1), "-")
		value, assigned := f.values[name]
		if inherited, set := f.c.Env.Lookup(name); set && (!assigned || !f.override) {
			value = inherited.Flat()
		}
		size += len(value)
		if size > MaxValueBytes || strings.ContainsAny(name, ":+?=#%/*@!") || strings.Contains(reference, "$") {
			return Unknown
		}
		f.c.SpendOn(value)
		return cmp.Or(value, fallback)
	})
	return strings.ReplaceAll(expanded, Unknown+"}", Unknown) // the end of a reference within a reference
}
