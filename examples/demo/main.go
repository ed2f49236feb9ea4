// Demo shows guardctl at work in a throwaway process tree: a stand-in agent and its server, both named node.
//
// The agent asks the guard about `pkill node`, is refused, and runs the retry that it is given.
// The refused command is never run, and nothing is installed or left behind.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// The arguments that make this program play a part.
const (
	terminalPart = "terminal"
	agentPart    = "agent.js"
	serverPart   = "server.js"
)

func main() {
	if err := play(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func play(part string) error {
	switch part {
	case "":
		return stage()
	case terminalPart:
		return playTerminal()
	case agentPart:
		return playAgent()
	case serverPart:
		return playServer()
	}
	return errors.New("it takes no arguments")
}

// stage runs the agent in a scratch directory, and where the system allows it in a PID namespace of its own.
func stage() error {
	dir, err := os.MkdirTemp("", "guardctl-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	node := filepath.Join(dir, "node")
	if runtime.GOOS == "windows" {
		node += ".exe"
	}
	if err := copySelf(node); err != nil {
		return err
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	defer os.Chdir(os.TempDir()) //nolint:errcheck // only so that Windows lets the directory go
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "APPDATA"} {
		os.Setenv(name, filepath.Join(dir, "home"))
	}
	err = runInNamespace()
	if errors.Is(err, errors.ErrUnsupported) {
		return runAgent()
	}
	return err
}

func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(to, program, 0o700)
}

func runAgent() error { return node(agentPart).Run() }

// node prepares the copy of this program that bears that name.
func node(part string) *exec.Cmd {
	cmd := exec.Command("./node", part)
	cmd.Args[0] = "node"
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd
}
