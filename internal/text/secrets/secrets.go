// Package secrets masks tokens and passwords in command lines. It goes by their shape and by the
// words around them, so a secret that looks like any other word gets through.
package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// placeholder stands where a secret was.
const placeholder = "***"

const (
	secretName = `(?:token(?:_\w+)?\b|secret|passw(?:or)?d|passphrase|[_-]pass\b|_pwd\b|(?:api|access|private|secret|signing|encryption|master)[_-]?key|_key\b|credentials?|[_-]auth\b|cookie)`
	value      = `("(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"';&|)]+)`
)

// A shape finds one kind of secret: the first group of its expression.
type shape struct {
	clues      []string // lower case; the expression is compiled only for text that has one
	expression func() *regexp.Regexp
}

func newShape(expression string, clues ...string) shape {
	return shape{clues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

var shapes = sync.OnceValue(func() []shape {
	names := []string{"token", "secret", "pass", "_pwd", "key", "credential", "auth", "cookie"}
	return []shape{
		newShape(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(.+?)(?:-----END|$)`, "private key"),
		newShape(`(?i)(?:\bbearer|authorization\\?["']?\s*[:=](?:\s*\\?["']?(?:bearer|basic|token|digest)\b)?)\s*\\?["']?([\w.~+/=-]{4,})`, "bearer", "authorization"),
		newShape(`(?i)`+secretName+`[\w-]*\\?["']?(?:=|[ \t]+=[ \t]+|:[ \t]*)\\?`+value, names...),
		newShape(`(?i)(?:^|\s)-[\w-]*?(?:`+secretName+`|requirepass)[ \t]+("[^"]*"?|'[^']*'?|[^\s"';&|)-][^\s"';&|)]*)`, names...),
		newShape(`://[^\s/:@]*:([^\s/]+)@`, "://"),
		newShape(`://([\w-]{20,})@`, "://"),
		newShape(`\bcurl\b[^\n;|&]*?\s(?:-u|--user)[ =]?["']?[^\s:]*:([^\s"']+)`, "curl"),
		newShape(`\b(?:mysql\w*|mariadb[\w-]*)\s(?:[^\n;|&]*?\s)?-p`+value, "mysql", "mariadb"),
		newShape(`\b(?:sshpass|(?:docker|podman) login)\s(?:[^\n;|&]*?\s)??-p\s*`+value, "sshpass", " login"),
		newShape(`\bredis-cli\s(?:[^\n;|&]*?\s)?-a\s+`+value, "redis-cli"),
		newShape(`\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xai-|npm_|hf_|pypi-|AIza)[\w-]{16,}|A[KS]IA[0-9A-Z]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
			"sk-", "k_live", "k_test", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xai-", "npm_", "hf_", "pypi-", "aiza", "akia", "asia", "eyj"),
	}
})

// minRecalled is the length from which a secret is also masked where nothing marks it as one.
const minRecalled = 6

// A Masker masks related texts. What it finds in one, it also masks in those that follow,
// so that the value of `TOKEN=...` is hidden where $TOKEN was expanded. The zero value is ready to use.
type Masker struct {
	found []string
}

// Text returns s with its secrets masked.
func (m *Masker) Text(s string) string {
	lower := strings.ToLower(s)
	for _, shape := range shapes() {
		if slices.ContainsFunc(shape.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			s = m.mask(s, shape.expression())
		}
	}
	for _, secret := range m.found {
		s = strings.ReplaceAll(s, secret, placeholder)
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
			words[i] = placeholder
		} else if name, value, ok := strings.Cut(arg, "="); ok && value != "" && !strings.Contains(name, " ") && marksSecret(name+"=") {
			m.remember(value)
			words[i] = name + "=" + placeholder
		}
	}
	if len(words) == 0 {
		return words
	}
	return strings.Split(m.Text(strings.Join(words, separator)), separator)
}

// marksSecret reports whether what follows prefix is a secret. In an argument list that includes any spaces.
func marksSecret(prefix string) bool { return new(Masker).Text(prefix+"x") == prefix+placeholder }

func (m *Masker) mask(s string, expression *regexp.Regexp) string {
	var b strings.Builder
	done := 0
	for _, match := range expression.FindAllStringSubmatchIndex(s, -1) {
		found := s[match[2]:match[3]]
		secret := strings.Trim(found, `"'`)
		if secret == "" || isReference(found) {
			continue
		}
		m.remember(secret)
		start := match[2] + strings.Index(found, secret)
		b.WriteString(s[done:start] + placeholder)
		done = start + len(secret)
	}
	return b.String() + s[done:]
}

// isReference reports whether a value only says where the secret is kept: $NAME, ${NAME} or $(command).
func isReference(value string) bool {
	name, ok := strings.CutPrefix(strings.Trim(value, `"`), "$")
	return ok && (strings.HasPrefix(name, "(") || strings.Trim(name, "{}_ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "")
}

func (m *Masker) remember(secret string) {
	const maxRecalled = 64
	if len(secret) >= minRecalled && len(m.found) < maxRecalled && !slices.Contains(m.found, secret) {
		m.found = append(m.found, secret)
	}
}
