package filters

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxSetBytes = 4096

// A translation says what tr does with each byte.
type translation struct {
	to               [256]byte
	deleted, squeeze [256]bool
}

func tr(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "+ c,C,complement d,delete s,squeeze-repeats t,truncate-set1")
	if o.Invalid != "" || len(strings.Join(o.Operands, "")) > maxSetBytes {
		return unmodelled(c)
	}
	if len(o.Operands) == 2 && strings.HasPrefix(o.Operands[1], "[") && strings.HasSuffix(o.Operands[1], "*]") {
		o.Operands = []string{o.Operands[0], o.Operands[1][1 : len(o.Operands[1])-2]} // a set's last byte repeats anyway
	}
	if len(o.Operands) == 2 && strings.Contains(o.Operands[1], "[") && strings.Contains(o.Operands[1], "*") {
		return unmodelled(c)
	}
	t, ok := newTranslation(o)
	if !ok {
		return engine.Exit(engine.Failure)
	}
	return transform(c, nil, func(inputs []input) string {
		parts := engine.KnownParts(inputs[0].text)
		for i, part := range parts {
			parts[i] = t.apply(part)
		}
		return strings.Join(parts, engine.UnknownFrom(inputs[0].text))
	})
}

func newTranslation(o engine.Options) (*translation, bool) {
	t, sets, deleting, squeezing := &translation{}, o.Operands, o.Has("d"), o.Has("s")
	if len(sets) == 0 || len(sets) > 2 || len(sets) == 1 && deleting == squeezing || len(sets) == 2 && deleting && !squeezing {
		return nil, false
	}
	from, ok := expandSet(sets[0])
	if listed := from; o.Has("c") {
		from = bytesWhere(func(b byte) bool { return bytes.IndexByte(listed, b) < 0 })
	}
	last := from
	if ok && len(sets) == 2 {
		last, ok = expandSet(sets[1])
	}
	if o.Has("t") {
		from = from[:min(len(from), len(last))]
	}
	if !ok || len(last) == 0 && len(from) > 0 && !deleting {
		return nil, false
	}
	for i := range t.to {
		t.to[i] = byte(i)
	}
	for i, b := range from {
		if t.deleted[b] = deleting; !deleting {
			t.to[b] = last[min(i, len(last)-1)]
		}
	}
	for _, b := range last {
		t.squeeze[b] = squeezing
	}
	return t, true
}

func (t *translation) apply(text string) string {
	out := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		if to := t.to[b]; !t.deleted[b] && (!t.squeeze[to] || len(out) == 0 || out[len(out)-1] != to) {
			out = append(out, to)
		}
	}
	return string(out)
}

// expandSet lists a set's bytes.
func expandSet(spec string) ([]byte, bool) {
	var set []byte
	for spec != "" {
		if name, rest, closed := strings.Cut(spec, ":]"); closed && strings.HasPrefix(name, "[:") {
			class := classBytes(name[2:])
			if class == nil {
				return nil, false
			}
			set, spec = append(set, class...), rest
			continue
		}
		first, rest := setByte(spec)
		last := first
		if len(rest) > 1 && rest[0] == '-' {
			if last, rest = setByte(rest[1:]); last < first {
				return nil, false
			}
		}
		set, spec = append(set, bytesWhere(func(b byte) bool { return b >= first && b <= last })...), rest
	}
	return set, true
}

func setByte(spec string) (b byte, rest string) {
	if spec[0] != '\\' || len(spec) == 1 {
		return spec[0], spec[1:]
	}
	for digits := min(3, len(spec)-1); digits > 0; digits-- {
		if code, err := strconv.ParseUint(spec[1:1+digits], 8, 8); err == nil {
			return byte(code), spec[1+digits:]
		}
	}
	if at := strings.IndexByte("abfnrtv", spec[1]); at >= 0 {
		return "\a\b\f\n\r\t\v"[at], spec[2:]
	}
	return spec[1], spec[2:]
}

func classBytes(name string) []byte {
	test := map[string]func(rune) bool{
		"alpha": unicode.IsLetter, "digit": unicode.IsDigit, "lower": unicode.IsLower, "upper": unicode.IsUpper,
		"space": unicode.IsSpace, "cntrl": unicode.IsControl, "print": unicode.IsPrint,
		"alnum":  func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) },
		"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
		"graph":  func(r rune) bool { return r != ' ' && unicode.IsPrint(r) },
		"punct":  func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) },
		"xdigit": func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) },
	}[name]
	return bytesWhere(func(b byte) bool { return test != nil && b <= unicode.MaxASCII && test(rune(b)) })
}

func bytesWhere(test func(byte) bool) []byte {
	var set []byte
	for b := range 256 {
		if test(byte(b)) {
			set = append(set, byte(b))
		}
	}
	return set
}
