package termtext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for _, c := range []struct{ in, line, block string }{
		{"pkill -f 'né 日本'", "pkill -f 'né 日本'", "pkill -f 'né 日本'"},
		{"a\n\tb\r", `a\n\tb\r`, "a\n\tb\\r"},
		{"\x1b]0;title\a\x7f", `\x1b]0;title\x07\x7f`, `\x1b]0;title\x07\x7f`},
		{"\u009b2J\u202e\u2028", `\u009b2J\u202e\u2028`, `\u009b2J\u202e\u2028`},
		{"\x9b\x00", `\x9b\x00`, `\x9b\x00`},
	} {
		if got := Line(c.in); got != c.line {
			t.Errorf("Line(%q) = %q, want %q", c.in, got, c.line)
		}
		if got := Block(c.in); got != c.block {
			t.Errorf("Block(%q) = %q, want %q", c.in, got, c.block)
		}
	}
}

func TestCut(t *testing.T) {
	for in, want := range map[string]string{"": "", "123456": "123456", "1234567": "123...", "ééééééé": "ééé..."} {
		if got := Cut(in, 6); got != want {
			t.Errorf("Cut(%q, 6) = %q, want %q", in, got, want)
		}
	}
}

func FuzzNothingUnsafeSurvives(f *testing.F) {
	f.Add("\x1b[2J\u009b\xff\n\u202e\x7f")
	f.Fuzz(func(t *testing.T, s string) {
		if line := Line(s); !utf8.ValidString(line) || strings.ContainsFunc(line, unsafe) {
			t.Errorf("Line(%q) = %q", s, line)
		}
		plain, _ := json.Marshal(s)
		safe := JSON(plain)
		var got string
		if err := json.Unmarshal(safe, &got); err != nil || got != string([]rune(s)) || strings.ContainsFunc(string(safe), unsafe) {
			t.Errorf("JSON(%s) = %s, %v", plain, safe, err)
		}
	})
}
