package secrets

import (
	"slices"
	"strings"
	"sync"
)

const (
	quotedWord = `"(?:[^"\\]|\\.)*"|'[^']*'`

	// inCommand is a piece of one simple command.
	inCommand = `(?:` + escapedQuote + `|` + quotedWord + `|\\(?s:.)|[<>]&|[^\n;&|)"'\\])`

	// secretReader is the part of a command which says that its standard input is a secret.
	secretReader = `(?:\bsudo(?:` + nextArg + `(?:-[A-Za-z]*[CDghpRTUu]["']?` + gap + `(?:` + quotedWord + `|\S+)|-[^\s"']+))*?` +
		nextArg + `(?:-[A-Za-z]*S[A-Za-z]*|--stdin)\b` +
		`|-[\w-]*(?:pass|token|secret|key)[\w-]*(?:-stdin|-fd[ =]0|[ =](?:stdin|fd:0|/dev/stdin|-(?:\s|$)))` +
		`|-stdinpass\b|--with-(?:token|api-key)\b` +
		`|\b(?:secrets?|secret-tool|pass|vault|keyring)[ \t]+(?:set|create|put|store|insert|login|versions add)\b` +
		`|(?:^|[\s"'(|]|bin/)(?:(?:ch|smb|ht|vnc)?passwd|su(?:[ \t]+[\w-]+)*[ \t]+-c|kinit|cryptsetup)(?:[\s"';)]|$))`

	// writer prints its arguments. A format is no secret if arguments follow it.
	writer = `\b(?:echo(?:[ \t]+-[neE]+)*|yes|Write-Output|printf(?:[ \t]+--)?(?:[ \t]+(?:"(?:%s|\\n|:)+"|'(?:%s|\\n|:)+'|(?:%s|\\+n)+))?)[ \t]+`

	piped   = `[ \t]*\|&?(?:\s|\\\n)*`
	decoded = `(?:(?:base64|tr|cat|head|rev|xxd)\b[^\n;&|]*` + piped + `)*`

	// intoReader follows what is written to a reader of secrets, which may be behind ssh or docker exec.
	intoReader = piped + decoded + `(?:[^\n;&|]|\\\n)*?` + secretReader
)

// maskInput hides what a command is given on its standard input, if it takes that for a secret.
func (m *Masker) maskInput(s, lower string) string {
	if reader := readerShape(); !reader.mayMatch(lower) || !reader.expression().MatchString(s) {
		return s
	}
	s = m.maskShapes(s, lower, inputShapes())
	s = m.maskGroups(s, lower)
	return m.maskHereDocuments(s)
}

var readerShape = sync.OnceValue(func() shape {
	return newShape(secretReader, "sudo", "stdin", "pass", "token", "key", "secret", "vault", "su ", "kinit", "cryptsetup").
		with("|", "<", "input", "communicate")
})

var inputShapes = sync.OnceValue(func() []shape {
	const (
		word        = `((?:` + escapedQuote + `|` + quotedWord + `|\\.|[^\s;&|<>)"'\\])+)`
		hereString  = `<<<[ \t]*\$?'([^']*)'|<<<[ \t]*` + word
		restOfWords = `(?:` + inCommand + `|["')])*?`
	)
	return []shape{
		newShape(writer+`(`+inCommand+`+?)(?:[ \t]+2>\S+)?`+intoReader, "|"),
		newShape(`(?:^|[\n;({])[ \t]*(`+quotedWord+`)`+intoReader, "|"), // PowerShell
		newShape(secretReader+restOfWords+`(?:`+hereString+`|<[ \t]*<\(`+writer+`(`+inCommand+`+?)\))`, "<<<", "<("),
		newShape(`(?:`+hereString+`)(?:`+intoReader+`|[^\n;&|]*?`+secretReader+`)`, "<<<"),
		newShape(`(?:\binput\s*[=:]\s*|\.communicate\(\s*)b?(`+quotedWord+`)`, "input", "communicate"),
	}
})

var groupShapes = sync.OnceValues(func() (group, member shape) {
	return newShape(`([({](?:`+quotedWord+`|[^(){}"'])*[)}])`+intoReader, ") |", ")|", "} |", "}|"),
		newShape(writer + `((?:` + quotedWord + `|[^\s;&|)"']|[ \t]+[^\s;&|)"'}]|[ \t]+(?:` + quotedWord + `))+)`)
})

// maskGroups handles several writers that share a pipe: (echo old; echo new) | passwd.
func (m *Masker) maskGroups(s, lower string) string {
	group, member := groupShapes()
	if !group.mayMatch(lower) {
		return s
	}
	for _, match := range slices.Backward(group.expression().FindAllStringSubmatchIndex(s, -1)) {
		s = s[:match[2]] + m.mask(s[match[2]:match[3]], member.expression()) + s[match[3]:]
	}
	return s
}

var hereDocumentShape = sync.OnceValue(func() shape { return newShape(`(?:^|[^<])<<-?[ \t]*["'\\]*(\w+)`) })

// maskHereDocuments hides the documents that start on a line with a reader of secrets.
// Sudo takes only the first line, and leaves the rest to its command.
func (m *Masker) maskHereDocuments(s string) string {
	if !strings.Contains(s, "<<") {
		return s
	}
	lines := strings.Split(s, "\n")
	for i := 0; i < len(lines); i++ {
		start := hereDocumentShape().expression().FindStringSubmatch(lines[i])
		if start == nil {
			continue
		}
		reader := readerShape().expression().FindString(lines[i])
		for reader != "" && i+1 < len(lines) {
			i++
			secret := strings.TrimSpace(lines[i])
			if strings.TrimRight(secret, `"')`) == start[1] {
				break
			}
			if secret != "" && !m.noteReference(secret) {
				m.remember(secret)
				lines[i] = strings.Replace(lines[i], secret, Placeholder, 1)
			}
			if strings.HasPrefix(reader, "sudo") {
				break
			}
		}
	}
	return strings.Join(lines, "\n")
}
