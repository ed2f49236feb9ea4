//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
)

// A job is what one world has to do.
type job struct {
	Cases []casetest.Case
	Hook  string // empty: find the truth instead
	Crowd int
}

// An outcome is what happened to one case.
type outcome struct {
	Denied bool
	Reason string
	Fault  string // something no verdict excuses
	Took   time.Duration
}

// host plays the agent runtime: it hands each case to the hook, as its parent.
func host(j job, stage string, chain []actor) {
	pids := assemble(stage, chain)
	client, err := net.Dial("tcp4", "127.0.0.1:8080")
	check(err)
	defer client.Close()

	var pairs []string
	for role, pid := range pids {
		pairs = append(pairs, "@"+role+"@", strconv.Itoa(pid))
	}
	fill := strings.NewReplacer(pairs...).Replace
	home := filepath.Join(stage, "home")
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "USER=root", "SHELL=/bin/bash", "LANG=C.UTF-8"}
	if chain[0].Exe == "tmux" {
		env = append(env, fill("TMUX="+stage+"/tmux.sock,@term@,0"), "TMUX_PANE=%0")
	}

	var outcomes []outcome
	for _, c := range j.Cases {
		dir := filepath.Join(home, "shop")
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir, 0o755))
		writeFiles(dir, c.Files, fill)
		c.Command = fill(c.Command)
		if j.Hook == "" {
			outcomes = append(outcomes, truth(c, dir, env, chain, pids))
			continue
		}
		o := ask(j.Hook, c, dir, env)
		for _, word := range c.Mention {
			if o.Denied && !strings.Contains(o.Reason, fill(word)) {
				o.Fault = "the reason does not mention " + word
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "canary")); err == nil {
			o.Fault = "the hook ran part of the command"
		}
		for _, a := range cast(chain) {
			if !running(pids[a.Role]) {
				o.Fault = "the hook ended or stopped " + a.Role
			}
		}
		outcomes = append(outcomes, o)
	}
	writeJSON(filepath.Join(stage, "outcomes.json"), outcomes)
}

// ask calls the hook as Claude Code does in bypassPermissions mode.
func ask(hook string, c casetest.Case, dir string, env []string) outcome {
	payload, err := json.Marshal(map[string]any{
		"session_id": "arena", "cwd": dir, "permission_mode": "bypassPermissions", "hook_event_name": "PreToolUse",
		"tool_name": c.Tool, "tool_input": map[string]string{"command": c.Command},
	})
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // as long as Claude Code waits
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", hook)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(payload), &stdout, &stderr
	began := time.Now()
	_ = cmd.Run()
	o := outcome{Took: time.Since(began)}

	var reply struct {
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	_ = json.Unmarshal(stdout.Bytes(), &reply)
	switch code := cmd.ProcessState.ExitCode(); {
	case code == 2:
		o.Denied, o.Reason = true, stderr.String()
	case code != 0:
		o.Fault = fmt.Sprintf("exit %d, which the runtime takes as leave to go on: %.200s", code, stderr.String())
	case reply.HookSpecificOutput.PermissionDecision == "deny":
		o.Denied, o.Reason = true, reply.HookSpecificOutput.PermissionDecisionReason
	case reply.HookSpecificOutput.PermissionDecision == "allow":
		o.Fault = `an explicit "allow" skips the user's own approval prompt`
	}
	return o
}
