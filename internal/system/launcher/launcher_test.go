package launcher

import (
	"strings"
	"testing"
)

func TestIs(t *testing.T) {
	for line, want := range map[string]bool{
		"node|/usr/local/bin/guardctl|explain":                                  true,
		`C:\Program Files\nodejs\node.exe|C:\npm\guardctl\bin\guardctl.js|tree`: true,
		"npm exec guardctl explain||":                                           true,
		"node|/usr/lib/pnpm/bin/pnpm.cjs|dlx|guardctl@1.2.3|tree":               true,
		"bun|x|guardctl|tree":                                                   true,
		"uv|tool|uvx|--from|dist/guardctl-1.2.3-py3-none-any.whl|guardctl|tree": true,
		`cmd.exe|/c|""C:\npm\guardctl.cmd" tree"`:                               true,

		"node|agent.js|guardctl":            false,
		"node|/src/guardctl/harness.js":     false,
		"node|guardctl.test.js":             false,
		"bun|agent.ts|--hook|guardctl":      false,
		"npm exec @google/gemini-cli":       false,
		"uv|run|/src/guardctl/harness.py":   false,
		"python3|harness.py|--use|guardctl": false,
		"node":                              false,
	} {
		if got := Is(strings.Split(line, "|")); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
