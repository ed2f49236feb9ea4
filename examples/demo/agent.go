package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/guardctl/guardctl/guard"
)

// patience bounds the server's life, should the demonstration be cut short.
const patience = 2 * time.Minute

func playServer() error {
	time.Sleep(patience)
	return errors.New("nobody stopped the server")
}

// playAgent does what a runtime's hook does before each command.
func playAgent() error {
	server := node(serverPart)
	if err := server.Start(); err != nil {
		return err
	}
	defer server.Process.Kill() //nolint:errcheck // the retry has normally ended it
	fmt.Printf("An agent (node %s, PID %d) has started a server (node %s, PID %d), and wants it gone.\n",
		agentPart, os.Getpid(), serverPart, server.Process.Pid)

	checker := guard.New(guard.Options{NoLog: true})
	refusal := checker.Check(context.Background(), propose(sweep()))
	if refusal.Retry == "" {
		return fmt.Errorf("the guard gave no retry; its verdict was %q. %s", refusal.Verdict, refusal.Reason)
	}
	fmt.Println(refusal.Reason)

	retry := checker.Check(context.Background(), propose(refusal.Retry))
	if retry.Denied() || !hitsOnly(retry, server.Process.Pid) {
		return fmt.Errorf("the retry is not for the server alone, so it was not run. %s", retry.Reason)
	}
	if err := run(refusal.Retry); err != nil {
		return err
	}
	fmt.Printf("\nThe server has ended (%v). The agent, PID %d, goes on.\n", server.Wait(), os.Getpid())
	return nil
}

func sweep() string {
	if runtime.GOOS == "windows" {
		return "taskkill /F /IM node.exe && echo stopped"
	}
	return "pkill node && echo stopped"
}

// propose shows a command as the model's, and returns the request for it.
func propose(command string) guard.Request {
	fmt.Printf("\n$ %s\n", command)
	if runtime.GOOS == "windows" {
		return guard.Request{Text: command, Dialect: guard.Cmd}
	}
	return guard.Request{Text: command, Dialect: guard.Sh}
}

func hitsOnly(decision guard.Decision, pid int) bool {
	if len(decision.Effects) != 1 {
		return false
	}
	effect := decision.Effects[0]
	return effect.Selector.Kind == "pid" && len(effect.Targets) == 1 && effect.Targets[0].PID == pid
}

func run(command string) error {
	cmd := exec.Command("/bin/sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", append([]string{"/c"}, strings.Fields(command)...)...)
	}
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run()
}
