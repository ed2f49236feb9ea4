package guard

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// In shellWorld the runtime is 100. Its shells are 200 (interactive), 210 (on a pipe), 220 (zsh), 230 (in tmux, which
// is 90), 240 (PowerShell) and 250 (cmd). An earlier command has left 300 running, and 400 is a helper.
const shellWorld = `{"version": 1, "os": %q, "host": 100, "env": {"HOME": "/home/dev", "PATH": "/no/such/bin"}, "processes": [
	{"pid": 1, "ppid": 0, "name": "init", "argv": ["/sbin/init"], "user": "root"},
	{"pid": 90, "ppid": 1, "name": "tmux: server", "argv": ["tmux", "-Lagent"], "user": "dev"},
	{"pid": 100, "ppid": 1, "name": "agent", "argv": ["agent"], "user": "dev"},
	{"pid": 200, "ppid": 100, "name": "bash", "argv": ["/bin/bash", "-i"], "user": "dev", "started": "2026-12-01T09:00:00Z"},
	{"pid": 210, "ppid": 100, "name": "bash", "argv": ["bash", "--norc"], "user": "dev", "env": {"OWN": "100", "API_TOKEN": "inherited-value"}},
	{"pid": 220, "ppid": 100, "name": "zsh", "argv": ["-zsh"], "user": "dev", "tty": "pts/3"},
	{"pid": 230, "ppid": 90, "name": "bash", "argv": ["bash"], "user": "dev", "tty": "pts/4"},
	{"pid": 240, "ppid": 100, "name": "pwsh", "argv": ["pwsh", "-NoExit"], "user": "dev"},
	{"pid": 250, "ppid": 100, "name": "cmd.exe", "argv": ["cmd.exe"], "user": "dev"},
	{"pid": 300, "ppid": 210, "name": "node", "argv": ["node", "server.js"], "user": "dev",
		"sockets": [{"proto": "tcp", "state": "listen", "local_port": 3000}]},
	{"pid": 400, "ppid": 100, "name": "mcp", "argv": ["mcp"], "user": "dev", "role": "helper"}
]}`

func newShellFixture(t *testing.T, system string) fixture {
	f := newFixture(t, "linux", map[string]string{
		"project/sub/stop.sh":  "kill 100\n",
		"project/exits.sh":     "echo bye\nexit 0\n",
		"project/careful.sh":   "mystery || exit 1\nstop() { kill $(mystery); }\nquit() { exit; }\n",
		"project/strict.sh":    "set -e\nmystery\necho done\n",
		"project/cleanup.sh":   "kill -9 0\n",
		"project/exits.ps1":    "exit 1\n",
		"project/returns.cmd":  "exit /b 1\n",
		"project/endshell.cmd": "exit 1\n",
	})
	f.Guard = New(Options{Snapshot: fmt.Appendf(nil, shellWorld, system), ConfigDir: f.path("user"), LogDir: f.path("state")})
	return f
}

func (f fixture) inShell(pid int, session, command string) Decision {
	return f.Check(f.t.Context(), Request{Text: command, Dir: f.path("project"), ShellPID: pid, Session: session})
}

// converse runs commands in turn. One that must be denied starts with "!".
func (f fixture) converse(pid int, session string, commands ...string) {
	f.t.Helper()
	for i, marked := range commands {
		command, deny := strings.CutPrefix(marked, "!")
		if d := f.inShell(pid, session, command); d.Denied() != deny || len(d.Warnings)+len(d.Failures) > 0 {
			f.t.Errorf("shell %d: got %s after %q %v %v\n%s", pid, d.Verdict, commands[:i+1], d.Warnings, d.Failures, d.Reason)
		}
	}
}

// dialogues gives each line a session of its own. Its commands are parted by " ⏎ ".
func (f fixture) dialogues(pid int, lines ...string) {
	f.t.Helper()
	for _, line := range lines {
		f.converse(pid, line, strings.Split(line, " ⏎ ")...)
	}
}

func TestPersistentShellIsProtected(t *testing.T) {
	f := newShellFixture(t, "linux")
	for _, pid := range []int{200, 210, 220, 230, 90} {
		f.dialogues(pid,
			"!exit", "!exit 0", "!logout", "!builtin exit", "!eval exit", "!make || exit 1", "!f() { exit; }; f", "!{ exit; }", "!suspend",
			"!exec node server.js", "!exec bash -l",
			"!kill -9 $$", "!kill -HUP $$", "!kill -STOP $$", "!kill -9 0", "!kill $PPID", "!pkill sh", "!kill $(pgrep sh)", "!echo $(kill -9 0)",
			"!sh -c 'kill -9 $PPID'", "!python3 -c 'import os; os.kill(os.getppid(), 9)'",
			"!set -e; make", "!set -euo pipefail; make | tee log", "!set -e; (exit 1)", "!set -e; [[ a = b ]]", "!trap exit ERR; make",
			"!source exits.sh", "!mystery && . ./exits.sh",
			"(exit 1)", "bash -c exit", "exit | cat", "exit &", "x=$(exit 3)", "sh exits.sh", "echo exit", "true || exit", "cd sub || exit 1",
			"f() { exit; }", "f() { return 1; }; f", "exec 3>log", "exec 3<exits.sh", "exec 2>&1", "(exec node server.js)",
			"kill -0 $$", "kill -WINCH $$", "trap 'exit 1' INT TERM EXIT", "python3 -c 'exit(1)'",
			"(set -e; make)", "set -e; make || true; set +e; make", "bash strict.sh", "source careful.sh",
			"pkill -f server.js; npm start", "kill 300",
		)
	}
	for _, interactive := range []int{200, 220, 230, 90} {
		f.dialogues(interactive, "kill $$", "kill -INT $$", "kill 0", "sh cleanup.sh", "echo ${MISSING:?}", "!kill $$ && kill 100")
	}
	f.dialogues(210, "!kill $$", "!kill 0", "!sh cleanup.sh", "!echo ${MISSING:?}", "!kill $OWN")
	f.dialogues(220, "exec </dev/null", "!echo | exit", "!pgrep agent | read p; kill $p")
	f.dialogues(200, "!exec </dev/null", "!exec 0<&-", "echo | exit", "kill -9 210")
	f.dialogues(230, "!kill 90", "!kill 100")
}

func TestFirstCommandOfATmuxPane(t *testing.T) {
	f := newShellFixture(t, "linux")
	check := func(shell int, command string) Decision {
		return f.Check(t.Context(), Request{Text: command, Dir: f.path("project"), ShellPID: shell, Session: "a", Runtime: "openhands"})
	}
	if d := check(90, "kill -9 $$"); !strings.Contains(d.Reason, "the shell that this agent keeps") || strings.Contains(d.Reason, "4194304") {
		t.Errorf("the refusal is: %s", d.Reason)
	}
	if d := check(90, "SHELL_PID=$$; SERVER=$PPID"); d.Denied() {
		t.Fatal(d.Reason)
	}
	for command, pid := range map[string]string{"kill -9 $SHELL_PID": " 230 ", "kill $SERVER": " 90 "} {
		if d := check(230, command); !strings.Contains(d.Reason, pid) {
			t.Errorf("once the pane is open, %s gives %s: %s", command, d.Verdict, d.Reason)
		}
	}
}

func TestPersistentShellCarriesItsState(t *testing.T) {
	f := newShellFixture(t, "linux")
	f.dialogues(200,
		"P=$PPID ⏎ !kill $P ⏎ ls ⏎ !kill $P ⏎ P=300 ⏎ kill $P",
		"P=$PPID ⏎ unset P ⏎ kill $P",
		"P=300 ⏎ !P=$PPID; exit ⏎ kill $P",
		"(P=$PPID); P=100 true ⏎ kill $P",
		"P=$PPID ⏎ sh -c 'kill $P' ⏎ export P ⏎ !sh -c 'kill $P'",
		"P=$(mystery) ⏎ !kill $P",
		"P=300; mystery && P=100 ⏎ !kill $P",
		"a=(300 100) ⏎ kill ${a[0]} ⏎ !kill ${a[1]}",
		"declare -A m=([web]=300 [self]=100) ⏎ kill ${m[web]} ⏎ !kill ${m[self]}",
		"set -- 100 ⏎ !kill $1",
		"stop() { kill $1; } ⏎ stop 300 ⏎ !stop 100 ⏎ export -f stop ⏎ !bash -c 'stop 100' ⏎ unset -f stop ⏎ stop 100",
		"say() { cat <<E\n$1\nE\n} ⏎ kill $(say 300) ⏎ !kill $(say 100)",
		"alias k='kill -9' ⏎ !k 100 ⏎ k 300 ⏎ unalias k ⏎ k 100",
		"source careful.sh ⏎ stop ⏎ !quit",
		"sh stop.sh ⏎ cd sub ⏎ !sh stop.sh ⏎ ls ⏎ !sh stop.sh ⏎ cd .. ⏎ sh stop.sh",
		"set -e ⏎ !make ⏎ set +e; make ⏎ make",
		"source strict.sh ⏎ !make",
		"npm start & P=$! ⏎ kill $P ⏎ kill -- -$P ⏎ kill %1 $! $(jobs -p) ⏎ !kill -0 $P && kill 100 ⏎ !kill -9 $(ps -o ppid= -p $P)",
		"P=$(pgrep mcp) ⏎ !kill $P ⏎ kill 400",
	)
	f.converse(200, "one", "P=100")
	f.converse(200, "two", "kill $P")
	f.converse(210, "one", "kill $P")
	f.converse(0, "one", "kill $P", "exit")

	later := strings.Replace(fmt.Sprintf(shellWorld, "linux"), "09:00:00Z", "09:30:00Z", 1)
	f.Guard = New(Options{Snapshot: []byte(later), LogDir: f.path("state")})
	f.converse(200, "one", "kill $P")
}

func TestPersistentWindowsShells(t *testing.T) {
	f := newShellFixture(t, "windows")
	f.dialogues(240,
		"!exit", "!if (-not (mystery)) { exit 1 }", "!function f { exit }; f", "![Environment]::Exit(0)", "!iex exit",
		"!Stop-Process -Id $PID", "!Get-Process pwsh | Stop-Process", "!taskkill /F /PID $PID",
		"./exits.ps1", ". ./exits.ps1", "pwsh -c exit", "Start-Job { exit }", "throw 'no'", "return", "cmd /c exit 1",
		"$p = $PID ⏎ !Stop-Process -Id $p ⏎ $p = 300 ⏎ Stop-Process -Id $p",
		"$p = 100; throw 'no' ⏎ !Stop-Process -Id $p",
		"$p = Get-Process agent ⏎ !$p.Kill() ⏎ $p = Get-Process node ⏎ $p | Stop-Process",
		"$p = Start-Process node -PassThru ⏎ Stop-Process -Id $p.Id",
		"$c = Get-NetTCPConnection -LocalPort 3000 ⏎ Stop-Process -Id $c.OwningProcess",
		"$h = @{id = 300} ⏎ kill $h.id ⏎ $h.id = 100 ⏎ !kill $h.id",
		"function Stop-It($id) { Stop-Process -Id $id } ⏎ Stop-It 300 ⏎ !Stop-It 100",
		"$env:P = 100 ⏎ !cmd /c 'taskkill /F /PID %P%'",
		"cd sub ⏎ !Stop-Process -Id (Get-Content stop.sh).Split(' ')[1]",
	)
	f.dialogues(250, "!exit", "!exit /b", "!endshell.cmd", "returns.cmd", "cmd /c exit", "echo exit", "set P=100 ⏎ !taskkill /F /PID %P%")
	f.dialogues(200, "!exit", "!kill -9 $$")
}

func TestShellThatIsTheRuntimeOrGone(t *testing.T) {
	f := newShellFixture(t, "linux")
	f.dialogues(100, "!kill $$", "exit 1", "exec make", "set -e; make", "sh cleanup.sh", "P=100 ⏎ kill $P")
	if d := f.inShell(999, "", "kill $PPID"); !d.Denied() || len(d.Warnings) != 1 {
		t.Errorf("with a shell that has gone: %s, %q", d.Verdict, d.Warnings)
	}
	if d := f.inShell(-1, "", "ls"); !strings.Contains(d.Reason, "shell_pid -1") {
		t.Errorf("with a negative PID: %s, %q", d.Verdict, d.Reason)
	}
}

func (f fixture) stateFiles() []string {
	files, _ := filepath.Glob(f.path("state/shells/*.json"))
	return files
}

func TestShellStateIsPrivateAndHoldsNoSecret(t *testing.T) {
	f := newShellFixture(t, "linux")
	f.converse(200, "", "export DB_PASSWORD='first value'; A=$DB_PASSWORD; URL=postgres://me:second-value@db/x; args=(--token third-value); P=300",
		"login() { curl -H 'Authorization: Bearer fourth-value' x; kill $1; }", "kill $P", "!login 100", "login 300", "!kill $A")
	f.converse(210, "", "COPY=x$API_TOKEN")
	f.converse(240, "", "$env:MY_SECRET = 'fifth-value'; $h = @{password = 'sixth-value'}")
	if len(f.stateFiles()) != 3 {
		t.Fatalf("state files: %q", f.stateFiles())
	}
	for _, file := range f.stateFiles() {
		data, _ := os.ReadFile(file)
		if strings.Contains(string(data), "value") {
			t.Errorf("a secret is in clear: %s", data)
		}
		if info, _ := os.Stat(file); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
	}
}

func TestDamagedShellStateCostsNoProtection(t *testing.T) {
	for _, damage := range []string{"", `{"version":1,"sta`, `{"version":99}`} {
		f := newShellFixture(t, "linux")
		f.converse(200, "", "P=$PPID")
		f.converse(240, "", "$p = 100")
		f.converse(250, "", "set P=100")
		for _, file := range f.stateFiles() {
			f.write("state/shells/"+filepath.Base(file), damage)
		}
		f.converse(240, "", "!Stop-Process -Id $p")
		f.converse(250, "", "!kill %P%")
		f.converse(200, "", "ls", "!kill $P", "!exit", "P=300", "kill $P")
	}

	f := newShellFixture(t, "linux")
	f.write("state/shells", "not a directory")
	if d := f.inShell(200, "", "P=1"); d.Denied() || len(d.Warnings) != 1 {
		t.Errorf("with nowhere to write: %s, %q", d.Verdict, d.Warnings)
	}
	f.converse(200, "", "!exit")
}

func TestShellStateIsBounded(t *testing.T) {
	f := newShellFixture(t, "linux")
	large := strings.Repeat("x", 30_000)
	for i := range 20 {
		f.converse(200, "", fmt.Sprintf("V%d=%s", i, large))
	}
	f.converse(200, "", "P=100", "!kill $P")
	if data, _ := os.ReadFile(f.stateFiles()[0]); len(data) > 512<<10 || !json.Valid(data) {
		t.Errorf("the state has %d bytes", len(data))
	}
	for i := range 140 {
		f.converse(200, fmt.Sprint(i), "P=100")
	}
	if count := len(f.stateFiles()); count != 128 {
		t.Errorf("%d records are kept", count)
	}
}

func TestConcurrentCommandsLoseNoShellState(t *testing.T) {
	f := newShellFixture(t, "linux")
	names := slices.Collect(strings.FieldsSeq("A B C D E F G H"))
	var group sync.WaitGroup
	for _, name := range names {
		apart := f
		apart.Guard = New(Options{Snapshot: fmt.Appendf(nil, shellWorld, "linux"), LogDir: f.path("state")})
		group.Go(func() { apart.converse(200, "", name+"=100") })
	}
	group.Wait()
	for _, name := range names {
		f.converse(200, "", "!kill $"+name)
	}
}

func TestGuardWithoutLogWritesNoShellState(t *testing.T) {
	f := newShellFixture(t, "linux")
	t.Setenv("XDG_STATE_HOME", f.path("home"))
	f.Guard = New(Options{Snapshot: fmt.Appendf(nil, shellWorld, "linux"), NoLog: true})
	f.converse(200, "", "P=100", "!kill $P")
	if _, err := os.Stat(f.path("home")); err == nil {
		t.Error("the state directory was made")
	}
}
