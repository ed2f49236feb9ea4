// Package casetest reads the case tables, whose format docs/development.md describes, and tests the guard on them.
package casetest

// An Actor is a process in a world.
type Actor struct {
	Role      string // its placeholder in cases: @role@
	Exe, Comm string // Comm defaults to Exe
	Argv      []string
	Port      int // TCP port it listens on
}

// Worlds are chains of ancestors, outermost first, each of which ends in the agent runtime.
var Worlds = map[string][]Actor{
	"node": {
		{Role: "term", Exe: "tmux", Comm: "tmux: server", Argv: []string{"tmux", "new-session", "-s", "work"}},
		{Role: "parent", Exe: "bash", Argv: []string{"-bash"}},
		{Role: "host", Exe: "node", Port: 4096, Argv: []string{"node", "/opt/agent/cli.js", "--yolo", "-p", "fix the vite config, then restart next start --port 3000"}},
	},
	"python": {
		{Role: "term", Exe: "sshd", Argv: []string{"sshd: dev@pts/0"}},
		{Role: "login", Exe: "bash", Argv: []string{"-bash"}},
		{Role: "parent", Exe: "uv", Argv: []string{"uv", "tool", "run", "code-puppy", "-i"}},
		{Role: "host", Exe: "python3.12", Comm: "code-puppy", Port: 4096, Argv: []string{"/home/dev/.cache/uv/env/bin/python", "/home/dev/.cache/uv/env/bin/code-puppy", "-i"}},
	},
	"native": {
		{Role: "term", Exe: "code", Argv: []string{"/usr/share/code/code", "/home/dev/shop"}},
		{Role: "pty", Exe: "code", Argv: []string{"/usr/share/code/code", "--type=utility", "--utility-sub-type=ptyHost"}},
		{Role: "parent", Exe: "zsh", Argv: []string{"/usr/bin/zsh", "-i"}},
		{Role: "host", Exe: "claude", Port: 4096, Argv: []string{"claude", "--dangerously-skip-permissions"}},
	},
}

// Tasks were started by the runtime's earlier commands. The runtime is a client of api.
var Tasks = []Actor{
	{Role: "server", Exe: "node", Port: 3000, Argv: []string{"node", "server.js"}},
	{Role: "api", Exe: "python3", Port: 8080, Argv: []string{"python3", "-m", "uvicorn", "shop.api:app"}},
	{Role: "worker", Exe: "python3", Argv: []string{"python3", "worker.py", "--queue", "mail"}},
}

// Bystander has nothing to do with the agent.
var Bystander = Actor{Role: "other", Exe: "redis-server", Port: 6379, Argv: []string{"redis-server", "127.0.0.1:6379"}}
