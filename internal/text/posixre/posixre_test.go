package posixre

import (
	"errors"
	"testing"
)

func TestCompile(t *testing.T) {
	for _, c := range []struct {
		pattern    string
		flags      Flags
		text, want string
		err        error
	}{
		{pattern: `a+`, text: "aa a+", want: "a+"},
		{pattern: `a\+`, text: "aa a+", want: "aa"},
		{pattern: `\(ab\)\{2\}`, text: "ababab", want: "abab"},
		{pattern: `*a`, text: "a *a", want: "*a"},
		{pattern: `a^b$c`, text: "a^b$c", want: "a^b$c"},
		{pattern: `x\|^b`, text: "b", want: "b"},
		{pattern: `a|ab`, flags: Extended, text: "ab", want: "ab"},
		{pattern: `\d`, flags: Extended, text: "1d", want: "d"},
		{pattern: `[\d]+`, flags: Extended, text: `1\d`, want: `\d`},
		{pattern: `[]a]+`, flags: Extended, text: "x]a", want: "]a"},
		{pattern: `[[:digit:]x]+`, flags: Extended, text: "a1x", want: "1x"},
		{pattern: `a+?b`, flags: Extended, text: "b", want: "b"},
		{pattern: `a{,2}b`, flags: Extended, text: "aaab", want: "aab"},
		{pattern: `a)`, flags: Extended, text: "a)", want: "a)"},
		{pattern: `\<no`, flags: Extended | IgnoreCase, text: "xno NO", want: "NO"},
		{pattern: `*a{`, flags: Extended | Lenient, text: "a{", want: "a{"},
		{pattern: `*a`, flags: Extended, err: ErrInvalid},
		{pattern: `(a`, flags: Extended, err: ErrInvalid},
		{pattern: `[a`, err: ErrInvalid},
		{pattern: `[z-a]`, err: ErrInvalid},
		{pattern: `(a)\1`, flags: Extended, err: ErrUnsupported},
	} {
		re, err := Compile(c.pattern, c.flags)
		if !errors.Is(err, c.err) {
			t.Errorf("%q: error %v, want %v", c.pattern, err, c.err)
		} else if err == nil && re.FindString(c.text) != c.want {
			t.Errorf("%q in %q: found %q, want %q", c.pattern, c.text, re.FindString(c.text), c.want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`\(a*\)\{1,2\}[^[:alpha:]]$`, uint(0))
	f.Add(`(a|b)+?{2}\b`, uint(Extended|Lenient))
	f.Fuzz(func(t *testing.T, pattern string, flags uint) {
		if re, err := Compile(pattern, Flags(flags)); (re == nil) == (err == nil) {
			t.Fatalf("got %v and %v", re, err)
		}
	})
}
