package adapter

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/launch"
)

func TestNoProfileCountsOnMoreTimeThanIsInstalled(t *testing.T) {
	setting := regexp.MustCompile(`(?i)timeout(?:_ms|_seconds|sec)?"? ?[:=] ?([\d_]+)`)
	machine := Machine{OS: "linux", Home: t.TempDir(), Getenv: func(string) string { return "" }}
	for _, a := range All {
		if a.HookTimeout == 0 {
			t.Errorf("%s has no timeout", a.Name)
		}
		content, err := a.Entries(machine, User)[0].Add(nil, Setup{Front: launch.Front{Program: "/bin/guardctl"}})
		if err != nil {
			t.Fatal(err)
		}
		found := setting.FindSubmatch(content)
		if found == nil {
			if a != &claudeCode {
				t.Errorf("%s is installed without a timeout", a.Name)
			}
			continue
		}
		number, _ := strconv.ParseInt(string(found[1]), 0, 64)
		installed := time.Duration(number) * time.Second
		if number >= 1000 {
			installed = time.Duration(number) * time.Millisecond
		}
		if a.HookTimeout > installed {
			t.Errorf("%s counts on %v, and is installed with %v", a.Name, a.HookTimeout, installed)
		}
	}
}

func TestCodexFirewallNotice(t *testing.T) {
	for line, want := range map[string]bool{
		"codex":                        true,
		"/usr/bin/codex resume --last": true,
		"npx @openai/codex@latest":     true,
		"npm exec @openai/codex":       true,
		"codex --no-daemon":            false,
		"codex exec go":                false,
		"claude":                       false,
	} {
		if got := codex.FirewallNotice(strings.Fields(line)); (got != "") != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}
