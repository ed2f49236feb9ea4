package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// TestRealShellPersists asks both programs in turn about a live shell. That runs only what changes its directory.
func TestRealShellPersists(t *testing.T) {
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, "sub"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, "sub", "pid"), fmt.Append(nil, os.Getpid()), 0o600))
	shell := exec.Command(testenv.Need(t, "bash"), "--norc")
	shell.Dir = home
	shell.Env = environment(home)
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	keyboard, err := shell.StdinPipe()
	must(t, err)
	screen, err := shell.StdoutPipe()
	must(t, err)
	must(t, shell.Start())
	t.Cleanup(func() {
		must(t, keyboard.Close())
		must(t, shell.Wait())
	})

	hooks := [][]string{{program(t, "guardhook"), "generic"}, {program(t, "guardctl"), "hook", "generic"}}
	calls := 0
	converse := func(commands ...string) {
		for _, marked := range commands {
			command, deny := strings.CutPrefix(marked, "!")
			payload, _ := json.Marshal(map[string]any{"text": command, "cwd": home, "shell_pid": shell.Process.Pid, "session": "a"})
			if got := ask(t, home, string(payload), hooks[calls%2]...); (got.status == 2) != deny || !deny && got.stderr != "" {
				t.Errorf("%s: %v", marked, got)
			}
			calls++
		}
	}
	converse("P=$PPID", "!kill $P", "!kill $P", "Q=$$", "!kill $Q", "(exit)", "!P=; exit", "!kill $P", "P=; kill -0 $Q", "kill $P", "kill $(cat pid)")

	fmt.Fprintln(keyboard, "cd sub; echo moved")
	_, err = bufio.NewReader(screen).ReadString('\n')
	must(t, err)
	converse("!kill $(cat pid)", "ls", "!kill $(cat pid)")
}
