package watchdog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestFirewallOptionIsAddedOnlyIfKnown(t *testing.T) {
	profile := model.Profile{FirewallOption: func([]string) string { return "--alone" }}
	for _, c := range []struct {
		help       string
		noFirewall bool
		want       string
	}{
		{"--alone", false, "--alone go"},
		{"--alone", true, "go"},
		{"--alone-too", false, "go"},
	} {
		agent := filepath.Join(t.TempDir(), "agent")
		if err := os.WriteFile(agent, []byte("#!/bin/sh\necho usage: "+c.help+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		argv := withFirewallOptions(Options{Command: []string{agent, "go"}, NoFirewall: c.noFirewall, Profiles: []model.Profile{{}, profile}})
		if got := strings.Join(argv[1:], " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
