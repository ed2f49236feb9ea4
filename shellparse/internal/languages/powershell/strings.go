package powershell

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// onString has the methods of a string that is fully known.
func (m methodCall) onString(s string) value {
	m.c.SpendOn(s)
	first, second := flat(m.arg(0)), flat(m.arg(1))
	if m.name == "split" {
		return m.splitString(s)
	}
	if !engine.Known(first + second) {
		return blur(m.args)
	}
	cutset := strings.Join(m.strings(m.args), "")
	if cutset == "" {
		cutset = " \t\r\n"
	}
	switch m.name {
	case "trim":
		return strings.Trim(s, cutset)
	case "trimstart":
		return strings.TrimLeft(s, cutset)
	case "trimend":
		return strings.TrimRight(s, cutset)
	case "tolower", "tolowerinvariant":
		return strings.ToLower(s)
	case "toupper", "toupperinvariant":
		return strings.ToUpper(s)
	case "replace":
		if first != "" && strings.Count(s, first)*len(second) < engine.MaxValueBytes {
			return engine.Bounded(strings.ReplaceAll(s, first, second))
		}
	case "substring":
		return m.substring([]rune(s))
	case "tochararray":
		return m.cast("char[]", s)
	}
	return m.searchString(s, first, second)
}

func (m methodCall) searchString(s, wanted, comparison string) value {
	if strings.Contains(strings.ToLower(comparison), "ignorecase") {
		s, wanted = strings.ToLower(s), strings.ToLower(wanted)
	} else if comparison != "" {
		return unknown
	}
	switch m.name {
	case "contains":
		return strings.Contains(s, wanted)
	case "startswith":
		return strings.HasPrefix(s, wanted)
	case "endswith":
		return strings.HasSuffix(s, wanted)
	case "equals":
		return s == wanted
	case "indexof":
		return runeIndex(s, strings.Index(s, wanted))
	case "lastindexof":
		return runeIndex(s, strings.LastIndex(s, wanted))
	}
	return m.onOther(s)
}

func runeIndex(s string, at int) float64 {
	if at < 0 {
		return -1
	}
	return float64(len([]rune(s[:at])))
}

func (m methodCall) substring(runes []rune) value {
	start, ok := integer(m.arg(0))
	length, hasLength := integer(m.arg(1))
	if len(m.args) == 1 {
		length = len(runes) - start
	}
	if !ok || !hasLength || start < 0 || length < 0 || start+length > len(runes) {
		return nil
	}
	return string(runes[start : start+length])
}

func (m methodCall) splitString(s string) value {
	separators, options := m.strings(m.arg(0)), strings.ToLower(flat(skipItems(m.args, 1)))
	if !engine.AllKnown(separators) || options != "" && !strings.HasSuffix(options, "removeemptyentries") {
		return blur(m.args)
	}
	for i, separator := range separators {
		separators[i] = regexp.QuoteMeta(separator)
	}
	if strings.Join(separators, "") == "" {
		separators = []string{`\s`}
	}
	parts := m.items(m.split(s, list{strings.Join(separators, "|")}, true))
	if options != "" {
		parts = slices.DeleteFunc(parts, func(part value) bool { return part == "" })
	}
	return parts
}

// regex has the static methods of [regex].
func (m methodCall) regex() value {
	switch m.name {
	case "escape":
		return eachText(m.arg(0), func(s string) value { return engine.Bounded(regexp.QuoteMeta(s)) })
	case "ismatch":
		return boolean(m.test("match", true, m.arg(0), m.arg(1)))
	case "split":
		return m.split(m.arg(0), list{m.arg(1)}, true)
	case "replace":
		return m.replace(m.arg(0), list{m.arg(1), m.arg(2)}, true)
	}
	re := m.compile(flat(m.arg(1)), len(m.args) < 3)
	return eachText(m.arg(0), func(s string) value {
		if m.c.SpendOn(s); re == nil {
			return unknown
		}
		if m.name == "matches" {
			return matchObjects(re, s, maxItems/16)
		}
		return append(matchObjects(re, s, 1), record("Success", false, "Value", ""))[0]
	})
}

func matchObjects(re *regexp.Regexp, s string, most int) list {
	capture := func(group string) value {
		o := record("Value", group, "Success", true)
		o.text, o.open = group, true
		return o
	}
	matches := list{}
	for _, groups := range re.FindAllStringSubmatch(s, most) {
		match := capture(groups[0]).(*object)
		table := groupsOf(re, groups, capture)
		match.add("Groups", table)
		matches = append(matches, match)
	}
	if len(matches) == most && most > 1 {
		matches = append(matches, unknown)
	}
	return matches
}

// bytes is an array of bytes kept whole, since scripts only pass it between an encoding and Base64.
type bytes string

func (m methodCall) encoding(name string) value {
	return each(m.arg(0), func(v value) value {
		data, isBytes := v.(bytes)
		switch s := flat(v); {
		case m.name == "getstring" && isBytes && name == "unicode":
			return engine.DecodeUTF16([]byte(data))
		case m.name == "getstring" && isBytes:
			return string(data)
		case m.name != "getbytes" || !engine.Known(s):
			return blur(v)
		case name != "unicode":
			return bytes(s)
		default:
			var encoded []byte
			for _, unit := range utf16.Encode([]rune(s)) {
				encoded = append(encoded, byte(unit), byte(unit>>8))
			}
			return bytes(encoded)
		}
	})
}

func fromBase64(v value) value {
	return eachText(v, func(s string) value {
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), ""))
		if err != nil {
			return nil
		}
		return bytes(data)
	})
}

func toBase64(v value) value {
	return each(v, func(v value) value {
		if data, ok := v.(bytes); ok {
			return engine.Bounded(base64.StdEncoding.EncodeToString([]byte(data)))
		}
		return blur(v)
	})
}
