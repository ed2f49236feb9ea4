package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// eventTrials are the hooks that judge nothing. No note waits, and no watcher is started.
func eventTrials(dir string) (start, postTool *trial) {
	hook := func(name, option string, fields map[string]any) *trial {
		fields["session_id"] = "bench"
		fields["cwd"] = filepath.Join(dir, "home")
		payload, _ := json.Marshal(fields)
		argv := []string{filepath.Join(dir, "bin", "guardhook"), "claude-code", option}
		return &trial{name: name, processes: 100, job: job{argv, string(payload)}}
	}
	start = hook("guardhook, a session's start", "--start", map[string]any{"hook_event_name": "SessionStart", "source": "startup"})
	postTool = hook("guardhook, after a command with 4 KiB of output", "--notes", map[string]any{
		"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": ordinaryCommand},
		"tool_response": map[string]string{"stdout": strings.Repeat("ok\tpackage 0.1s\n", 256)},
	})
	return start, postTool
}
