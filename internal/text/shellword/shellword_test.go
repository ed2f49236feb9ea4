//go:build unix

package shellword

import (
	"os/exec"
	"strings"
	"testing"
)

func TestShReadsTheWordsBack(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `"\`, "$HOME", "`id`", "*", "~", "#", "a=b", "a;b", "{a,b}", "\n", "é"}
	for name, quote := range map[string]func(string) string{"Quote": Quote, "QuoteAlways": QuoteAlways, "QuoteProgram": QuoteProgram} {
		line := "printf '%s|'"
		for _, word := range words {
			line += " " + quote(word)
		}
		got, err := exec.Command("sh", "-c", line).Output()
		if want := strings.Join(words, "|") + "|"; err != nil || string(got) != want {
			t.Errorf("%s: got %q, want %q: %v", name, got, want, err)
		}
	}
}
