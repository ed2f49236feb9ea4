// Package secrets masks tokens and passwords in command lines. It goes by their shape and by the
// words around them, so a secret that looks like any other word gets through.
package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "***"

// minRecalled is the length from which a secret is also masked where nothing marks it as one.
const minRecalled = 6

// Margin is how much more of a text to mask than will be kept, since half of a secret is not recognised.
const Margin = 16 << 10

// A Masker masks related texts. What it finds in one, it also masks in those that follow,
// so that the value of `TOKEN=...` is hidden where $TOKEN was expanded. The zero value is ready to use.
type Masker struct {
	found []string

	// variables were used where a secret belongs, so what is assigned to them is one.
	variables []string
}

// Text returns s with its secrets masked.
func (m *Masker) Text(s string) string {
	lower := strings.ToLower(s)
	if hasAnyClue(lower) {
		s = m.maskInput(s, lower)
		s = m.maskShapes(s, lower, shapes())
	}
	s = m.maskAssignments(s)
	for _, secret := range m.found {
		s = strings.ReplaceAll(s, secret, Placeholder)
	}
	return s
}

// Argv returns a copy of argv with its secrets masked, those that follow an option included.
func (m *Masker) Argv(argv []string) []string {
	// The separator is white space to the expressions, and ends a bare value.
	const separator = "\t"
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = strings.ReplaceAll(arg, separator, " ")
		if i > 0 && strings.HasPrefix(argv[i-1], "-") && marksSecret(argv[i-1]+" ") && !strings.HasPrefix(arg, "-") {
			m.remember(arg)
			words[i] = Placeholder
		} else if name, value, ok := strings.Cut(arg, "="); ok && value != "" && !strings.Contains(name, " ") && marksSecret(name+"=") {
			m.remember(value)
			words[i] = name + "=" + Placeholder
		} else if password, ok := strings.CutPrefix(arg, "pass:"); ok && password != "" {
			m.remember(password)
			words[i] = "pass:" + Placeholder
		}
	}
	if len(words) == 0 {
		return words
	}
	return strings.Split(m.Text(strings.Join(words, separator)), separator)
}

// marksSecret reports whether what follows prefix is a secret. In an argument list that includes any spaces.
func marksSecret(prefix string) bool { return new(Masker).Text(prefix+"x") == prefix+Placeholder }

func (m *Masker) maskShapes(s, lower string, shapes []shape) string {
	for _, shape := range shapes {
		if shape.mayMatch(lower) {
			s = m.mask(s, shape.expression())
		}
	}
	return s
}

func (m *Masker) maskAssignments(s string) string {
	for _, name := range m.variables {
		if strings.Contains(s, name+"=") {
			s = m.mask(s, regexp.MustCompile(`(?:^|[\s;&("'])`+name+`=`+value))
		}
	}
	return s
}

// mask hides what each group of the expression matches.
func (m *Masker) mask(s string, expression *regexp.Regexp) string {
	var b strings.Builder
	done := 0
	for _, match := range expression.FindAllStringSubmatchIndex(s, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] < done {
				continue // it took no part in the match
			}
			found := s[group[0]:group[1]]
			secret := strings.Trim(found, `"'`)
			maskedInURL := strings.HasPrefix(secret, Placeholder+"@")
			if secret == "" || maskedInURL || m.noteReference(found) {
				continue
			}
			m.remember(secret)
			start := group[0] + strings.Index(found, secret)
			b.WriteString(s[done:start] + Placeholder)
			done = start + len(secret)
		}
	}
	return b.String() + s[done:]
}

// noteReference reports whether a value only says where the secret is kept: $NAME, ${NAME} or $(command).
// A name that is not in capitals may as well be a password that begins with a dollar sign.
func (m *Masker) noteReference(value string) bool {
	const capitals = "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	const maxVariables = 8
	rest, ok := strings.CutPrefix(strings.Trim(value, `"`), "$")
	if !ok {
		return false
	}
	name := strings.Trim(rest, "{}")
	isName := name != "" && strings.Trim(name, capitals+"abcdefghijklmnopqrstuvwxyz0123456789") == ""
	if isName && len(m.variables) < maxVariables && !slices.Contains(m.variables, name) {
		m.variables = append(m.variables, name)
	}
	return strings.HasPrefix(rest, "(") || strings.Trim(name, capitals) == ""
}

func (m *Masker) remember(secret string) {
	const maxRecalled = 64
	if len(secret) >= minRecalled && len(m.found) < maxRecalled && !slices.Contains(m.found, secret) {
		m.found = append(m.found, secret)
	}
}
