//go:build linux

// Standin is an agent runtime without a model, for the guest. It calls the hooks that `guardctl install claude-code`
// wrote, and runs commands as Claude Code does. The suites drive it through a socket.
package main

import (
	"encoding/json"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

func main() {
	// Real runtimes handle it, so that it ends them even as PID 1.
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go func() {
		<-terminated
		os.Exit(128 + int(syscall.SIGTERM))
	}()

	if _, err := callHooks("SessionStart", ""); err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("unix", wire.Socket)
	if err != nil {
		log.Fatal(err)
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go serve(conn)
	}
}

func serve(conn net.Conn) {
	defer conn.Close()
	var request wire.Request
	if json.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	reply, err := answer(request)
	if err != nil {
		reply.Error = err.Error()
	}
	reply.PID = os.Getpid()
	_ = json.NewEncoder(conn).Encode(reply)
}

func answer(request wire.Request) (wire.Reply, error) {
	switch {
	case request.Judge != "":
		return callHooks("PreToolUse", request.Judge)
	case request.Run != "":
		return run(request.Run)
	case request.Record != nil:
		return record(request.Record)
	case request.Hold > 0:
		_, err := syscall.Mmap(-1, 0, request.Hold<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
		return wire.Reply{}, err
	}
	return wire.Reply{}, nil
}

// shell has the marks that Claude Code gives its commands and hooks.
func shell(program, script string) *exec.Cmd {
	cmd := exec.Command(program, "-c", script)
	cmd.Env = append(os.Environ(), "CLAUDECODE=1", "CLAUDE_PID="+strconv.Itoa(os.Getpid()), "CLAUDE_CODE_SESSION_ID="+conversation())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func run(command string) (wire.Reply, error) {
	output, err := os.CreateTemp(wire.Dir, "output") // a pipe would be held open by what the command leaves running
	if err != nil {
		return wire.Reply{}, err
	}
	defer os.Remove(output.Name())
	defer output.Close()

	cmd := shell("bash", command+"\nexit") // the last program does not replace the shell
	cmd.Stdout = output
	cmd.Stderr = output
	if err := cmd.Run(); cmd.ProcessState == nil {
		return wire.Reply{}, err
	}
	event := "PostToolUse"
	if !cmd.ProcessState.Success() {
		event = "PostToolUseFailure"
	}
	reply, err := callHooks(event, command)
	reply.Status = cmd.ProcessState.ExitCode()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		reply.Status = 128 + int(status.Signal())
	}
	text, _ := os.ReadFile(output.Name())
	reply.Output = string(text)
	return reply, err
}
