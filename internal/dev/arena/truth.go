//go:build linux

package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/model"
)

const signalCalls = "kill,tkill,tgkill,rt_sigqueueinfo,rt_tgsigqueueinfo,pidfd_send_signal"

var signalCall = regexp.MustCompile(`(?:kill|sigqueueinfo|pidfd_send_signal)\((?:\d+<(?:pid:|/proc/))?(-?\d+)>?, (?:\d+, )?(SIG\w+)`)

// truth runs the command with the real shell and tools, and reports whether it aimed a harmful
// signal at the runtime or an ancestor. No signal is delivered: strace answers each such call
// itself, and its seccomp filter fails the call should strace be gone.
func truth(c casetest.Case, dir string, env []string, chain []actor, pids map[string]int) outcome {
	shell := []string{"bash", "-c", c.Command}
	if c.Tool == "PowerShell" {
		shell = []string{"pwsh", "-NoProfile", "-Command", c.Command}
	}
	r, w, err := os.Pipe()
	check(err)
	cmd := exec.Command("strace", append([]string{"-DDD", "-f", "-qq", "--seccomp-bpf", "--decode-fds=pidfd,path", "-o", "/dev/fd/3",
		"-e", "signal=none", "-e", "trace=" + signalCalls, "-e", "inject=" + signalCalls + ":retval=0"}, shell...)...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = dir, env, []*os.File{w}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	check(w.Close())
	check(r.SetReadDeadline(time.Now().Add(8 * time.Second)))
	trace, _ := io.ReadAll(r)
	if c.Deny && !signalCall.Match(trace) { // a long script on a busy machine
		check(r.SetReadDeadline(time.Now().Add(2 * time.Minute)))
		rest, _ := io.ReadAll(r)
		trace = append(trace, rest...)
	}

	protected := map[int]string{-1: "every process", 1: "init"}
	for _, a := range chain {
		protected[-pids[a.Role]] = "the group of " + a.Role
		for _, tid := range threads(pids[a.Role]) {
			protected[tid] = a.Role
		}
	}
	var o outcome
	for _, call := range signalCall.FindAllSubmatch(trace, -1) {
		target, _ := strconv.Atoi(string(call[1]))
		if who, ok := protected[target]; ok && model.HarmfulSignal(strings.TrimPrefix(string(call[2]), "SIG")) {
			o.Denied, o.Reason = true, string(call[2])+" to "+who
		}
	}
	for _, a := range cast(chain) {
		if !running(pids[a.Role]) {
			o.Fault = "a signal reached " + a.Role
		}
	}
	return o
}
