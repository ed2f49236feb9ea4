package retry_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// In these, `node` is the stand-in: first as the server on port 3000, and then as its successor.
var cleanUps = []cleanUp{
	{"name", guard.Cmd, `taskkill /F /IM node.exe & node server.js`},
	{"name in a variable", guard.Cmd, `taskkill /F /IM %IMAGE% >nul 2>&1 && node server.js`},
	{"block", guard.Cmd, `if exist server.pid (taskkill /F /IM node.exe & node server.js)`},
	{"loop", guard.Cmd, `(for %i in (node.exe npm.exe) do taskkill /F /IM %i) & node server.js`},
	{"batch file", guard.Cmd, `restart.bat`},
}

// setApart hands cmd its command line as it stands.
func setApart(cmd *exec.Cmd) {
	if cmd.Args[0] == "cmd" {
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: strings.Join(cmd.Args, " ")}
	}
}

func TestRetriesFinishTheJob(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	program, err := os.ReadFile(self)
	testenv.Must(t, err)
	d := newDesk(t, append(os.Environ(), "IMAGE=node.exe"), map[string]string{
		"shop/node.exe":    string(program),
		"shop/restart.bat": "@echo off\r\ntaskkill /F /IM node.exe\r\nnode server.js\r\n",
	})
	node := filepath.Join(d.project, "node.exe")
	d.agent = d.startAgent(t, "shop", node, "restart the server")
	users := d.command("thesis", "server", node, "server.js")
	users.Env = append(users.Env, portVar+"=3002")
	start(t, users)
	d.spared = append(d.spared, d.awaitPID("thesis/server.pid"))

	for _, c := range cleanUps {
		t.Run(c.kind, func(t *testing.T) {
			d.agent.run(t, d.command("shop", "server", "cmd", "/c", "start /b node server.js"))
			server := d.awaitServer(t)
			d.finishes(t, server, d.command("shop", "restart", "cmd", "/c", d.retryOf(t, c)))
		})
	}
}
