package retry_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// In these, `./node` and `vite` are the stand-in: first as the server on port 3000, and then as its successor.
var cleanUps = []cleanUp{
	{"name", guard.Bash, `pkill node; ./node server.js`},
	{"name by killall", guard.Bash, `killall -9 node && ./node server.js`},
	{"name by pidof", guard.Bash, `kill $(pidof ./node node); ./node server.js`},
	{"pattern", guard.Bash, `pkill -f server.js; ./node server.js`},
	{"pattern through ps", guard.Bash, `ps aux | grep '[s]erver.js' | awk '{print $2}' | xargs kill -9; ./node server.js`},
	{"pattern with a server below npm", guard.Bash, `pkill -9 -f "npm run dev"; npm run dev`},
	{"pattern with a server below a shell", guard.Sh, `pkill -f watch.sh && ./node server.js`},
	{"port by lsof", guard.Bash, `lsof -ti:3000 | xargs kill; ./node server.js`},
	{"port in a variable", guard.Bash, `PORT=3000; kill -9 $(lsof -t -i:$PORT) 2>/dev/null || true; ./node server.js`},
	{"ports in a loop", guard.Bash, `for port in 3000 3003; do lsof -ti:$port | xargs -r kill; done; ./node server.js`},
	{"PID file", guard.Bash, `kill $(cat agent.pid server.pid) && ./node server.js`},
	{"PID files in a loop", guard.Sh, `for f in agent.pid server.pid; do kill "$(cat $f)"; done; ./node server.js`},
	{"first match by head", guard.Bash, `kill $(pgrep -f server.js | head -1); ./node server.js`},
	{"first match by pkill -o", guard.Bash, `pkill -o node; ./node server.js`},
	{"last match by pkill -n", guard.Bash, `pkill -n -f server.js; ./node server.js`},
	{"compound list", guard.Bash, `mkdir -p build && (pkill node || true) && cd build && cd .. && ./node server.js >log 2>&1 &`},
	{"compound condition", guard.Bash, `if pgrep node >/dev/null; then pkill -KILL node; fi; ./node server.js`},
	{"compound escalation", guard.Bash, "set -e\npkill node\nsleep 0.1\npkill -9 node\n./node server.js"},
	{"compound function", guard.Bash, `stop() { pkill "$1"; }; stop node && ./node server.js`},
	{"compound read loop", guard.Bash, `pgrep node | while read -r p; do echo $p >>log; kill $p; done && ./node server.js`},
	{"compound inner shell", guard.Bash, `timeout 20 sh -c 'pkill node; ./node server.js'`},
	{"script that only stops", guard.Bash, `./stop.sh && ./node server.js`},
	{"script that restarts", guard.Bash, `./restart.sh server.js`},
	{"script that finds its directory", guard.Bash, `cd .. && bash shop/tools/cycle.sh`},
	{"script in a script", guard.Sh, `sh outer.sh`},
	{"npm script", guard.Bash, `npm run stop; ./node server.js`},
	{"npm chain", guard.Bash, `npm run fresh`},
	{"npm hook with a local program", guard.Bash, `npm run serve`},
	{"npm restart", guard.Bash, `npm restart`},
	{"make target", guard.Bash, `make stop && ./node server.js`},
	{"make prerequisite", guard.Bash, `make restart`},
	{"make recursion", guard.Bash, `make again`},
	{"leftover by pattern", guard.Bash, `pkill -f server.js; ./node server.js`},
	{"leftover by port", guard.Bash, `lsof -ti:3000 | xargs kill -9 && ./node server.js`},
	{"sh", guard.Sh, `kill $(pgrep node) && ./node server.js`},
	{"zsh", guard.Zsh, `pids=($(pgrep node)); kill -9 $pids && ./node server.js`},
	{"zsh with a server below a shell", guard.Zsh, `pkill -f watch.sh && ./node server.js`},
	{"PowerShell by name", guard.PowerShell, `Stop-Process -Name node -Force; ./node server.js`},
	{"PowerShell pipeline", guard.PowerShell, `Get-Process node | ForEach-Object { $_.Kill() }; ./node server.js`},
	{"PowerShell with pkill", guard.PowerShell, `pkill -f server.js && ./node server.js`},
}

const tripwire = "#!/bin/sh\necho a sweep was run >&2; exit 1\n"

var files = map[string]string{
	"bin/pkill":           tripwire,
	"bin/killall":         tripwire,
	"bin/xargs":           tripwire,
	"shop/watch.sh":       "./node main.js\necho ended\n",
	"shop/stop.sh":        "#!/bin/sh\npkill node || true\n",
	"shop/restart.sh":     "#!/bin/bash\nset -e\npkill -f \"$1\"\n./node \"$1\"\n",
	"shop/outer.sh":       "./stop.sh\n./node server.js\n",
	"shop/tools/cycle.sh": "cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"\necho 'Stopping whatever runs, and then starting it again'\npkill -9 node\n./node server.js\n",
	"shop/Makefile":       "stop:\n\t-pkill node\nrestart: stop\n\t./node server.js\nagain:\n\t$(MAKE) stop\n\t./node server.js\n",
	"shop/package.json": `{"scripts": {"dev": "vite", "start": "./node server.js", "stop": "pkill -f server.js",
		"fresh": "npm run stop && npm start", "preserve": "lsof -ti:3000 | xargs kill", "serve": "vite"}}`,
}

func setApart(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func TestRetriesFinishTheJob(t *testing.T) {
	for _, program := range []string{"zsh", "pwsh", "npm", "make"} {
		testenv.Need(t, program)
	}
	if !testenv.InNamespaces(t) {
		return
	}
	d := furnish(t)
	for _, c := range cleanUps {
		t.Run(c.kind, func(t *testing.T) {
			d.startServer(t, c.kind)
			server := d.awaitServer(t)
			start(t, d.command("thesis", "client", d.project+"/browser"))
			browser := d.awaitPID("thesis/client.pid")
			testenv.Must(t, os.Remove(d.root+"/thesis/client.pid"))

			argv := []string{string(c.dialect), "-c", d.retryOf(t, c)}
			if c.dialect == guard.PowerShell {
				argv = []string{"pwsh", "-NoProfile", "-Command", argv[2]}
			}
			retry := d.command("shop", "restart", argv...)
			retry.Env = append(retry.Env, "PATH="+d.root+"/bin:"+os.Getenv("PATH"))
			d.finishes(t, server, retry, browser)
		})
	}
}

// furnish starts the agent, another with a server of its own, and a server of the user's. All match the same sweeps.
func furnish(t *testing.T) *desk {
	d := newDesk(t, []string{"PATH=" + os.Getenv("PATH"), "npm_config_update_notifier=false", "POWERSHELL_TELEMETRY_OPTOUT=1"}, files)
	self, err := os.Executable()
	testenv.Must(t, err)
	testenv.Must(t, os.MkdirAll(d.project+"/node_modules/.bin", 0o700))
	for _, name := range []string{"node", "browser", "node_modules/.bin/vite"} {
		testenv.Must(t, os.Symlink(self, filepath.Join(d.project, name)))
	}
	node := d.project + "/node"
	d.agent = d.startAgent(t, "shop", node, "restart server.js, watch.sh or npm run dev")
	testenv.Must(t, os.WriteFile(d.project+"/agent.pid", fmt.Appendln(nil, d.agent.pid), 0o600))

	peer := d.startAgent(t, "blog", node, "write a post")
	peer.run(t, d.command("blog", "server", "sh", "-c", portVar+"=3001 ../shop/node server.js &"))
	users := d.command("thesis", "server", node, "server.js")
	users.Env = append(users.Env, portVar+"=3002")
	start(t, users)
	d.spared = append(d.spared, d.awaitPID("blog/server.pid"), d.awaitPID("thesis/server.pid"))
	return d
}

func (d *desk) startServer(t *testing.T, kind string) {
	command := "./node server.js"
	switch {
	case strings.HasPrefix(kind, "leftover"):
		leftover := d.command("shop", "server", "sh", "-c", command+" &")
		leftover.Env = append(leftover.Env, "CLAUDECODE=1", "CLAUDE_PID=30000", "CLAUDE_CODE_SESSION_ID=ended")
		testenv.Must(t, leftover.Run())
		return
	case strings.HasSuffix(kind, "below npm"):
		command = "npm run dev"
	case strings.HasSuffix(kind, "below a shell"):
		command = "sh watch.sh"
	}
	reapOrphans()
	d.agent.run(t, d.command("shop", "server", "sh", "-c", command+" &"))
}

// reapOrphans does the work of init, which this test is.
func reapOrphans() {
	for pid := 1; pid > 0; {
		pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
}
