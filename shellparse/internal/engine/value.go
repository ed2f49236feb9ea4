package engine

import (
	"slices"
	"strings"
)

// Unknown stands, inside a string, for any text at all: nothing, a word or many lines.
// Test for it with Known, since it has other forms that say where it came from.
const Unknown = "\U0010FFFD"

// typedUnknown is an Unknown that came from the request, and stays so inside a file on disk.
const typedUnknown = "\U0010FFFC"

// Dropped is an Unknown that could have been worked out, had there been the steps for it.
const Dropped = "\U0010FFFB"

const (
	unknownPrefix = "\xf4\x8f\xbf" // of every form

	// MaxValueBytes bounds a string. The rest of a longer one is Unknown.
	MaxValueBytes = 2 << 20
)

// Known reports whether s has no unknown part.
func Known(s string) bool { return !strings.Contains(s, unknownPrefix) }

// AllKnown reports whether no string has an unknown part.
func AllKnown(list []string) bool {
	return !slices.ContainsFunc(list, func(s string) bool { return !Known(s) })
}

// IsUnknown reports whether nothing at all is known of s.
func IsUnknown(s string) bool { return len(s) == len(Unknown) && !Known(s) }

// UnknownFrom is the result of a computation on inputs of which some are unknown. It keeps their origin.
func UnknownFrom(inputs ...string) string {
	form := Unknown
	for _, s := range inputs {
		switch {
		case Known(s):
		case strings.Contains(s, typedUnknown):
			return typedUnknown
		case wasDropped(s):
			form = Dropped
		}
	}
	return form
}

func wasDropped(s string) bool { return strings.Contains(s, Dropped) }

// KnownParts returns the text before, between and after the unknown parts of s.
func KnownParts(s string) []string {
	s = strings.ReplaceAll(s, typedUnknown, Unknown)
	return strings.Split(strings.ReplaceAll(s, Dropped, Unknown), Unknown)
}

// Display returns s for people, with "…" for what is unknown.
func Display(s string) string {
	if Known(s) {
		return s
	}
	return strings.Join(KnownParts(s), "…")
}

// Bounded cuts s to MaxValueBytes.
func Bounded(s string) string {
	if len(s) <= MaxValueBytes+len(Unknown) {
		return s
	}
	return s[:MaxValueBytes] + UnknownFrom(s, Dropped)
}

// A Value is text with one or more alternatives. The zero Value is the empty string.
type Value struct {
	first  string
	others []string
}

// Text returns a Value that is certainly s.
func Text(s string) Value { return Value{first: Bounded(s)} }

// OneOf returns a Value that may be any of the strings. Past the first two, a large one is unknown.
func OneOf(alternatives ...string) Value {
	if len(alternatives) == 0 {
		return Value{}
	}
	more := make([]string, len(alternatives))
	for i, s := range alternatives {
		more[i] = Bounded(s)
		if i > 1 && len(s) > MaxValueBytes/MaxAlternatives && s != alternatives[0] && s != alternatives[1] {
			more[i] = UnknownFrom(s)
		}
	}
	all := Union(nil, more, Equal, func(s string) string { return UnknownFrom(s) })
	return Value{all[0], all[1:]}
}

// Alternatives lists what v may be. There is always at least one.
func (v Value) Alternatives() []string {
	return append(append(make([]string, 0, 1+len(v.others)), v.first), v.others...)
}

// Single returns v's text, which may be partly unknown, if it has no alternatives.
func (v Value) Single() (string, bool) { return v.first, len(v.others) == 0 }

// Exact returns v's text if it is certain and fully known.
func (v Value) Exact() (string, bool) { return v.first, len(v.others) == 0 && Known(v.first) }

// Flat returns v as one string, which is Unknown if v has alternatives.
func (v Value) Flat() string {
	if len(v.others) > 0 {
		return UnknownFrom(v.Alternatives()...)
	}
	return v.first
}

// Equal reports whether two values have the same alternatives in the same order.
func (v Value) Equal(w Value) bool { return v.first == w.first && slices.Equal(v.others, w.others) }

// Or returns a Value that may be v or w.
func (v Value) Or(w Value) Value {
	if v.Equal(w) {
		return v
	}
	return OneOf(slices.Concat([]string{v.first}, v.others, []string{w.first}, w.others)...)
}

// Map applies f to each alternative.
func (v Value) Map(f func(string) string) Value {
	return v.Bind(func(s string) Value { return Text(f(s)) })
}

// Bind applies f to each alternative, and returns a Value that may be any of the results.
func (v Value) Bind(f func(string) Value) Value {
	first := f(v.first)
	if len(v.others) == 0 {
		return first
	}
	all := first.Alternatives()
	for _, s := range v.others {
		result := f(s)
		all = append(append(all, result.first), result.others...)
	}
	return OneOf(all...)
}

// Concat returns v followed by w.
func (v Value) Concat(w Value) Value {
	return v.Bind(func(a string) Value {
		if len(a) > MaxValueBytes {
			return Value{first: a}
		}
		return w.Map(func(b string) string { return a + b })
	})
}

// Test applies a three-valued test to each alternative.
func (v Value) Test(f func(string) Status) Status {
	status := f(v.first)
	for _, s := range v.others {
		status = status.Or(f(s))
	}
	return status
}
