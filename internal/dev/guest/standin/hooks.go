//go:build linux

package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

var conversation = sync.OnceValue(rand.Text)

// callHooks runs what the user's settings have for an event.
func callHooks(event, command string) (wire.Reply, error) {
	var reply wire.Reply
	lines, err := installedHooks(event)
	if err != nil {
		return reply, err
	}
	for _, line := range lines {
		var stderr bytes.Buffer
		hook := shell("sh", line)
		hook.Stdin = bytes.NewReader(payload(event, command))
		hook.Stderr = &stderr
		stdout, err := hook.Output()
		const blocks = 2
		if err != nil && hook.ProcessState.ExitCode() != blocks {
			return reply, fmt.Errorf("the %s hook: %w: %s", event, err, &stderr)
		}
		var output struct {
			HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason, AdditionalContext string }
		}
		_ = json.Unmarshal(stdout, &output) // silence allows
		said := output.HookSpecificOutput
		reply.Denied = reply.Denied || err != nil || said.PermissionDecision == "deny"
		reply.Reason += cmp.Or(said.PermissionDecisionReason, stderr.String())
		reply.Notes += said.AdditionalContext
	}
	return reply, nil
}

func installedHooks(event string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".claude", "settings.json"))
	if err != nil {
		return nil, err
	}
	var settings struct {
		Hooks map[string][]struct {
			Hooks []struct{ Command string }
		}
	}
	if err := json.Unmarshal(text, &settings); err != nil {
		return nil, err
	}
	var lines []string
	for _, group := range settings.Hooks[event] {
		for _, hook := range group.Hooks {
			lines = append(lines, hook.Command)
		}
	}
	return lines, nil
}

func payload(event, command string) []byte {
	dir, _ := os.Getwd()
	fields := map[string]any{"hook_event_name": event, "session_id": conversation(), "cwd": dir, "permission_mode": "bypassPermissions"}
	if event == "SessionStart" {
		fields["source"] = "startup"
	} else {
		fields["tool_name"] = "Bash"
		fields["tool_input"] = map[string]string{"command": command}
	}
	text, _ := json.Marshal(fields)
	return text
}
