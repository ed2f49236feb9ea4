package filters

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const maxSetBytes = 512

func tr(c engine.Call, o engine.Options) engine.Result {
	deleting, squeezing := o.Has("d"), o.Has("s")
	sets := o.Operands
	if len(sets) == 0 || len(sets) > 2 || len(sets) == 1 && deleting == squeezing || len(sets) == 2 && deleting && !squeezing {
		return engine.Exit(engine.Failure)
	}
	from, ok := expandSet(sets[0])
	if listed := from; o.Has("c") {
		from = bytesWhere(func(b byte) bool { return bytes.IndexByte(listed, b) < 0 })
	}
	to := from
	if ok && len(sets) == 2 {
		to, ok = expandSet(sets[1])
	}
	if !ok || len(to) == 0 {
		return c.Unfiltered()
	}
	return transform(c, nil, func(inputs []input) string {
		parts := engine.KnownParts(inputs[0].text)
		for i, part := range parts {
			parts[i] = translate(part, from, to, deleting, squeezing)
		}
		return strings.Join(parts, engine.UnknownFrom(inputs[0].text))
	})
}

func translate(text string, from, to []byte, deleting, squeezing bool) string {
	out := make([]byte, 0, len(text))
	for _, b := range []byte(text) {
		at := bytes.LastIndexByte(from, b)
		if at >= 0 && deleting {
			continue
		} else if at >= 0 {
			b = to[min(at, len(to)-1)]
		}
		if !squeezing || !bytes.HasSuffix(out, []byte{b}) || bytes.IndexByte(to, b) < 0 {
			out = append(out, b)
		}
	}
	return string(out)
}

// expandSet lists a set's bytes.
func expandSet(spec string) ([]byte, bool) {
	var set []byte
	for spec != "" && len(set) <= maxSetBytes {
		if repeated, rest, closed := strings.Cut(spec, "*"); closed && len(repeated) > 1 && repeated[0] == '[' {
			b, more := setByte(repeated[1:])
			return append(set, b), more == "" && rest == "]" // a set's last byte repeats anyway
		}
		if name, rest, closed := strings.Cut(spec, ":]"); closed && strings.HasPrefix(name, "[:") {
			class, err := regexp.Compile("[" + name + ":]]")
			if err != nil {
				return nil, false
			}
			set = append(set, bytesWhere(func(b byte) bool { return class.Match([]byte{b}) })...)
			spec = rest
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
	return set, spec == ""
}

func setByte(spec string) (b byte, rest string) {
	if spec[0] != '\\' || len(spec) == 1 {
		return spec[0], spec[1:]
	}
	if !strings.ContainsAny(spec[1:2], "01234567abfnrtv") {
		return spec[1], spec[2:]
	}
	char, rest := engine.CutEscape(spec[1:])
	return char[0], rest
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
