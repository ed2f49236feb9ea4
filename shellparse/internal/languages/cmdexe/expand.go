package cmdexe

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A picker settles on one alternative of each variable that an expansion reads, and notes those that had several.
type picker struct {
	frame
	names  []string
	values []engine.Value
	picked []string
}

func (p *picker) read(name string) string {
	v := p.variable(name)
	if text, single := v.Single(); single {
		return text
	}
	at := slices.Index(p.names, strings.ToUpper(name))
	if at < 0 {
		p.names, p.values = append(p.names, strings.ToUpper(name)), append(p.values, v)
	}
	if at >= 0 && at < len(p.picked) {
		return p.picked[at]
	}
	return v.Alternatives()[0]
}

// forAlternatives expands something and uses the result, once for each way that its variables may stand.
func forAlternatives[T any](f frame, expand func(p *picker) T, use func(T)) {
	p := &picker{frame: f}
	first := expand(p)
	if p.names == nil {
		use(first)
		return
	}
	combinations := engine.Combinations(p.values)
	f.branch(len(combinations), func(i int) {
		p.picked = combinations[i]
		use(expand(p))
	})
}

// percents replaces %name% and, in a batch file, %1 and %%. On a command line what is not defined stays as it is.
func (p *picker) percents(line string) string {
	var out strings.Builder
	for out.Len() <= engine.MaxValueBytes {
		before, after, found := strings.Cut(line, "%")
		if out.WriteString(before); !found {
			break
		}
		line = p.percent(&out, after)
	}
	p.c.SpendOn(out.String())
	return engine.Bounded(out.String())
}

func (p *picker) percent(out *strings.Builder, text string) (rest string) {
	isBatch := p.run.script.source.Path != ""
	if isBatch {
		if rest, doubled := strings.CutPrefix(text, "%"); doubled {
			out.WriteByte('%')
			return rest
		}
		if value, rest, ok := p.modified(text, p.argument); ok {
			out.WriteString(value)
			return rest
		}
	}
	reference, rest, closed := strings.Cut(text, "%")
	if closed {
		if value, defined := p.reference(reference); defined || isBatch {
			out.WriteString(value)
			return rest
		}
	}
	if !isBatch {
		out.WriteByte('%')
	}
	return text
}

func (p *picker) argument(name byte) (string, bool) {
	args := p.run.args
	switch at := int(name-'0') + p.shifted(); {
	case name == '*':
		return strings.Join(args[1:], " "), true
	case !isDigit(name):
		return "", false
	case p.shifted() < 0:
		return engine.UnknownFrom(args...), true
	case at < len(args):
		return args[at], true
	}
	return "", true
}

// reference evaluates name, name:old=new or name:~start,length.
func (p *picker) reference(text string) (value string, defined bool) {
	name, edit, _ := strings.Cut(text, ":")
	if !engine.Known(name) && !strings.Contains(name, " ") {
		return engine.UnknownFrom(name), true
	}
	value = p.read(name)
	old, replacement, replaces := strings.Cut(edit, "=")
	switch {
	case value == "":
		return "", false
	case edit == "":
	case !engine.Known(value + edit):
		value = engine.UnknownFrom(value, edit)
	case edit[0] == '~':
		value = substring(value, edit[1:])
	case replaces && old != "":
		value = replace(value, old, replacement)
	}
	return value, true
}

func substring(value, bounds string) string {
	first, second, hasLength := strings.Cut(bounds, ",")
	start, _ := strconv.Atoi(first)
	if start < 0 {
		start = max(0, len(value)+start)
	}
	value = value[min(start, len(value)):]
	if length, _ := strconv.Atoi(second); length < 0 {
		return value[:max(0, len(value)+length)]
	} else if hasLength {
		return value[:min(length, len(value))]
	}
	return value
}

// replace ignores case. A leading "*" takes in everything up to the first match.
func replace(value, old, replacement string) string {
	old, fromStart := strings.CutPrefix(old, "*")
	var out strings.Builder
	for i := 0; i < len(value) && out.Len() <= engine.MaxValueBytes; i++ {
		switch {
		case old == "" || len(value)-i < len(old) || !strings.EqualFold(value[i:i+len(old)], old):
			out.WriteByte(value[i])
		case fromStart:
			return replacement + value[i+len(old):]
		default:
			out.WriteString(replacement)
			i += len(old) - 1
		}
	}
	return out.String()
}

// modified reads a one-letter variable that may have modifiers, as in ~dp0.
func (p *picker) modified(text string, lookup func(byte) (string, bool)) (value, rest string, ok bool) {
	if text == "" {
		return "", "", false
	}
	if text[0] != '~' {
		value, ok = lookup(text[0])
		return value, text[1:], ok
	}
	for end := len(text) - len(strings.TrimLeft(text[1:], "fdpnxsatzFDPNXSATZ")); end > 0; end-- {
		if end < len(text) {
			if value, ok = lookup(text[end]); ok {
				return p.pathParts(unquote(value), strings.ToLower(text[1:end])), text[end+1:], true
			}
		}
	}
	return "", "", false
}

func (p *picker) pathParts(file, modifiers string) string {
	if modifiers == "" || file == "" {
		return file
	}
	if !engine.Known(file) || strings.ContainsAny(modifiers, "atz") {
		return engine.UnknownFrom(file)
	}
	full := p.context().Abs(slashed(file))
	directory, name := path.Split(full)
	drive, extension := "", path.Ext(name)
	if len(directory) > 1 && directory[1] == ':' {
		drive, directory = directory[:2], directory[2:]
	}
	result := ""
	for i, part := range []string{drive, directory, strings.TrimSuffix(name, extension), extension} {
		if strings.Contains(modifiers, "dpnx"[i:i+1]) || !strings.ContainsAny(modifiers, "dpnx") {
			result += part
		}
	}
	return strings.ReplaceAll(result, "/", `\`)
}

// late replaces for's variables and then, if that is on, !name!.
func (p *picker) late(text string) string {
	var out strings.Builder
	for len(p.items) > 0 && out.Len() <= engine.MaxValueBytes {
		before, after, found := strings.Cut(text, "%")
		if !found {
			break
		}
		// cmd refuses a batch file's %%a on a command line, but it is plain what was meant.
		value, rest, ok := p.modified(strings.TrimPrefix(after, p.spareSign()), func(name byte) (string, bool) {
			item, defined := p.items[name]
			return item, defined
		})
		if !ok {
			value, rest = "%", after
		}
		out.WriteString(before + value)
		text = rest
	}
	text = engine.Bounded(out.String() + text)
	p.c.SpendOn(text)
	if !p.delayed() {
		return text
	}
	out.Reset()
	for out.Len() <= engine.MaxValueBytes {
		before, after, _ := strings.Cut(text, "!")
		reference, rest, closed := strings.Cut(after, "!")
		if out.WriteString(before); !closed {
			out.WriteString(after)
			break
		}
		value, _ := p.reference(reference)
		out.WriteString(value)
		text = rest
	}
	return engine.Bounded(out.String())
}

func (p *picker) spareSign() string {
	if p.run.script.source.Path == "" {
		return "%"
	}
	return ""
}

func unquote(word string) string {
	if rest, quoted := strings.CutPrefix(word, `"`); quoted {
		return strings.TrimSuffix(rest, `"`)
	}
	return word
}

func slashed(file string) string {
	return strings.ReplaceAll(strings.ReplaceAll(file, `"`, ""), `\`, "/")
}

// fields splits as cmd does for a batch file's arguments, and keeps quotes.
func fields(text string) (words []string) {
	for text = strings.TrimLeft(text, separators); text != ""; text = strings.TrimLeft(text, separators) {
		var word string
		word, text = cutWord(text, separators)
		words = append(words, word)
	}
	return words
}

// cutWord cuts text at the first of some characters that is outside quotes.
func cutWord(text, enders string) (word, rest string) {
	quoted := false
	for i := range len(text) {
		if quoted = quoted != (text[i] == '"'); !quoted && strings.IndexByte(enders, text[i]) >= 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
