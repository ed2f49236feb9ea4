package cmdexe

import (
	"path"
	"regexp"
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

// substitute replaces what each mark starts, as read says. Where that reads nothing, the mark gives way to stray.
func (p *picker) substitute(text, mark, stray string, read func(after string) (value, rest string, ok bool)) string {
	var out strings.Builder
	for out.Len() <= engine.MaxValueBytes {
		before, after, found := strings.Cut(text, mark)
		out.WriteString(before)
		if !found {
			break
		}
		value, rest, ok := read(after)
		if !ok {
			value, rest = stray, after
		}
		out.WriteString(value)
		text = rest
	}
	p.c.SpendOn(out.String())
	return engine.Bounded(out.String())
}

// percents replaces %name% and, in a batch file, %1 and %%. On a command line what is not defined stays as it is.
func (p *picker) percents(line string) string {
	if !p.inBatch() {
		return p.substitute(line, "%", "%", func(after string) (string, string, bool) {
			value, rest, _ := p.enclosed(after, "%")
			return value, rest, value != ""
		})
	}
	return p.substitute(line, "%", "", func(after string) (string, string, bool) {
		if value, rest, ok := p.modified(after, p.argument); ok {
			return value, rest, true
		}
		return p.enclosed(after, "%")
	})
}

// late replaces for's variables and then, if that is on, !name!.
func (p *picker) late(text string) string {
	text = p.substitute(text, "%", "%", func(after string) (string, string, bool) {
		if !p.inBatch() { // cmd refuses a batch file's %%a on a command line, but it is plain what was meant
			after = strings.TrimPrefix(after, "%")
		}
		return p.modified(after, func(name byte) (string, bool) {
			item, defined := p.items[name]
			return item, defined
		})
	})
	if p.variable(delayedKey).Equal(engine.Value{}) {
		return text
	}
	return p.substitute(text, "!", "", func(after string) (string, string, bool) { return p.enclosed(after, "!") })
}

func (p *picker) argument(name byte) (string, bool) {
	args := p.run.args
	switch at := int(name-'0') + p.shifted(); {
	case name == '%':
		return "%", true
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

// enclosed evaluates name, name:old=new or name:~start,length, up to a closing mark.
func (p *picker) enclosed(text, mark string) (value, rest string, closed bool) {
	reference, rest, closed := strings.Cut(text, mark)
	if !closed {
		return "", "", false
	}
	name, edit, _ := strings.Cut(reference, ":")
	value = p.read(name)
	switch old, replacement, replaces := strings.Cut(edit, "="); {
	case !engine.Known(name) && !strings.Contains(name, " "):
		value = engine.UnknownFrom(name)
	case value == "" || edit == "":
	case !engine.Known(value + edit):
		value = engine.UnknownFrom(value, edit)
	case edit[0] == '~':
		value = substring(value, edit[1:])
	case replaces && old != "":
		value = replace(value, old, replacement)
	}
	return value, rest, true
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
	pattern := regexp.QuoteMeta(old)
	if rest, fromStart := strings.CutPrefix(pattern, `\*`); fromStart {
		pattern = "^.*?" + rest
	}
	re, err := regexp.Compile("(?i)" + pattern)
	if err != nil || len(value)*len(replacement) > engine.MaxValueBytes {
		return engine.Unknown
	}
	return re.ReplaceAllLiteralString(value, replacement)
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
				return p.pathParts(strings.Trim(value, `"`), strings.ToLower(text[1:end])), text[end+1:], true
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
