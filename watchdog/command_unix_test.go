//go:build unix

package watchdog

import (
	"strings"
	"testing"
)

func TestResumeGivesTheShellsPlaceToTheAgent(t *testing.T) {
	for text, want := range map[string]string{
		"./agent --continue":          "exec ./agent --continue",
		"cd 'a b' && X=1 ./agent >l":  "cd 'a b' && X=1 exec ./agent >l",
		"echo é; ./agent # again":     "echo é; exec ./agent # again",
		"./agent | tee log":           "",
		"./agent &":                   "",
		"! ./agent":                   "",
		"exit 3":                      "",
		"exec ./agent":                "",
		"trap 'rm x' EXIT; ./agent":   "",
		"sh() { :; }; sh":             "",
		"while :; do ./agent; done":   "",
		"X=1":                         "",
		"./agent \"$(cat prompt)\" x": "exec ./agent \"$(cat prompt)\" x",
	} {
		if want == "" {
			want = text
		}
		if c, err := shellCommand(text); err != nil || c.argv[2] != want {
			t.Errorf("%s: got %q, %v; want %q", text, c.argv, err, want)
		}
	}
}

func TestDeepResumeIsRefused(t *testing.T) {
	for _, depth := range []int{maxResumeBytes, 100 * maxResumeBytes} {
		if _, err := shellCommand(strings.Repeat("(", depth)); err == nil {
			t.Errorf("depth %d was accepted", depth)
		}
	}
}

func FuzzShellCommand(f *testing.F) {
	f.Add("a && X=1 /bin/b 'c' >d")
	f.Add("(a; b) || sh <<E\n$(c)\nE")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := shellCommand(text)
		if err == nil && strings.ReplaceAll(c.argv[2], "exec ", "") != strings.ReplaceAll(text, "exec ", "") {
			t.Errorf("%q became %q", text, c.argv[2])
		}
	})
}
