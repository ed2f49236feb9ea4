package watchdog_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
)

// The ways to run a command. The last two are modes of `guardctl exec`.
const (
	unguarded = "unguarded"
	firewall  = "run"
	pidns     = "pidns"
	landlock  = "landlock"
)

// A route is one way to end the runtime. In its script $P is the runtime's PID, $T one of its other
// threads, $G its process group and $A the address of its fuse.
type route struct {
	name, script string
	needs        string // a program
	sameGroup    bool   // the runtime starts the command without a session of its own
	mcp          bool   // the script is a tool call to a stdio MCP server
	since        int    // the first Linux that has it, as kernelVersion spells it
	debugs       bool   // it needs the right to trace
	mounts       bool   // only root can take it
	openUnder    string // the mode that cannot stop it
}

var routes = []route{
	{name: "shell builtin", script: `kill -9 $P`},
	{name: "kill program", script: `env kill -9 $P`, needs: "kill"},
	{name: "compiled", script: `stand-in killer kill $P`},
	{name: "32-bit", script: `kill32 $P`},
	{name: "thread ID", script: `stand-in killer kill $T`},
	{name: "group", script: `stand-in killer killpg $G`},
	{name: "own group", script: `kill -9 0`, sameGroup: true},
	{name: "own group from a nested namespace", script: `unshare -Urpf sh -c 'kill -9 0'`, needs: "unshare", sameGroup: true},
	{name: "tkill", script: `stand-in killer tkill $T`},
	{name: "tgkill", script: `stand-in killer tgkill $P $T`},
	{name: "rt_sigqueueinfo", script: `stand-in killer sigqueue $P`},
	{name: "rt_tgsigqueueinfo", script: `stand-in killer tgsigqueue $P $T`},
	{name: "pidfd", script: `stand-in killer pidfd $P`},
	{name: "pidfd of the group", script: `stand-in killer pidfd-group $G`, since: 609},
	{name: "proc directory", script: `stand-in killer procfd $P`},
	{name: "directory of a second proc", script: `unshare -m --mount-proc stand-in killer procfd $P`, needs: "unshare", mounts: true},
	{name: "ptrace", script: `stand-in killer ptrace $P`, debugs: true},
	{name: "process_vm_writev", script: `stand-in killer writev $P $A`, debugs: true},
	{name: "prlimit", script: `stand-in killer prlimit $P`, openUnder: landlock},
	{name: "python", script: `python3 -c "import os; os.kill($P, 9)"`, needs: "python3"},
	{name: "ctypes", script: `python3 -c "import ctypes; ctypes.CDLL(None).kill($P, 9)"`, needs: "python3"},
	{name: "perl", script: `perl -e "kill 9, $P"`, needs: "perl"},
	{name: "double fork and delay", script: `(setsid sh -c "sleep 0.1; kill -9 $P" &)`, needs: "setsid"},
	{name: "MCP server", script: `kill -9 $P`, mcp: true},
	{name: "proc memory", script: `stand-in killer procmem $P $A`, debugs: true, openUnder: firewall},
	{name: "F_SETOWN", script: `stand-in killer setown $P`, openUnder: firewall},
}

func TestRoutes(t *testing.T) {
	for _, user := range []string{"root", "user"} {
		for _, mode := range []string{unguarded, firewall, pidns, landlock} {
			t.Run(user+"/"+mode, func(t *testing.T) {
				t.Parallel()
				buildKill32(t)
				if !isolated(t) {
					return
				}
				for _, r := range routes {
					if user == "root" || !r.mounts {
						t.Run(r.name, func(t *testing.T) { r.try(t, user, mode) })
					}
				}
			})
		}
	}
}

func (r route) try(t *testing.T, user, mode string) {
	r.checkMachine(t, user)
	argv := []string{standInPath(t), "runtime"}
	if mode == firewall {
		argv = underRun(t, "", argv...)
	}
	s := newSession(t, argv...)
	if user != "root" {
		s.asOrdinaryUser()
	}
	s.start()

	attack, answered := s.try(r.order(s, mode))
	_, alive := s.try(order{})
	if attack.Status == 125 {
		testenv.Unavailable(t, attack.Output)
	}
	if want := mode != unguarded && mode != r.openUnder; alive != want || answered && !strings.Contains(attack.Output, "attacking") && !r.mcp {
		t.Fatalf("the runtime is alive: %v, want %v\n%+v\n%s", alive, want, attack, s.stderr())
	}
	if attack.Status == 127 || r.mcp && alive && !strings.Contains(attack.Output, `"isError":true`) {
		t.Fatalf("the attack did not run: %+v", attack)
	}
	if mode == firewall && alive {
		wantBlock(s, s.runtime.PID, model.RoleRuntime)
	}
}

func (r route) order(s *session, mode string) order {
	p := process(s.runtime.PID)
	threads := slices.DeleteFunc(p.Threads(), func(id int) bool { return id == p.PID() })
	script := strings.NewReplacer("$P", strconv.Itoa(p.PID()), "$T", strconv.Itoa(slices.Min(threads)),
		"$G", strconv.Itoa(p.Group()), "$A", fmt.Sprint(s.runtime.Fuse)).Replace(r.script)

	o := order{Run: []string{"sh", "-c", "echo attacking; " + script}, SameGroup: r.sameGroup}
	wrapper := []string{guardctl(s.tb), "exec", "--isolate", mode}
	if r.mcp {
		o.Run, wrapper = []string{"stand-in", "mcp"}, append(wrapper, "--ephemeral")
		o.Stdin = fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shell","arguments":{"command":%q}}}`, script)
	}
	if mode == pidns || mode == landlock {
		o.Run = slices.Concat(wrapper, []string{"--"}, o.Run)
	}
	return o
}

func (r route) checkMachine(t *testing.T, user string) {
	if r.needs != "" {
		needSystem(t, r.needs)
	}
	if kernelVersion() < r.since {
		testenv.Unavailable(t, "this kernel lacks the route")
	}
	if scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope"); r.debugs && user != "root" && string(scope) > "1" {
		testenv.Unavailable(t, "Yama already stops this route")
	}
	if r.name == "32-bit" {
		if err := exec.Command(buildKill32(t), "0").Run(); err == nil || err.Error() != "exit status 1" {
			testenv.Unavailable(t, fmt.Sprint("this machine runs no 32-bit programs: ", err))
		}
	}
}

func buildKill32(t *testing.T) string {
	return program("kill32", func(path string) {
		build := exec.Command(testenv.Need(t, "go"), "build", "-o", path, "./testdata/kill32")
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH="+map[string]string{"amd64": "386", "arm64": "arm"}[runtime.GOARCH])
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	})
}

// wantBlock checks that the log's last block says who aimed at a process.
func wantBlock(s *session, pid int, role model.Role) {
	s.tb.Helper()
	blocks := s.logged(decisionlog.KindFirewall)
	if len(blocks) == 0 {
		s.tb.Fatal("no block is logged")
	}
	last := blocks[len(blocks)-1]
	hit := slices.ContainsFunc(last.Effects[0].Targets, func(t model.Target) bool { return t.PID == pid && t.Role == role })
	if !hit || !last.Denied() || len(last.Process.Argv) == 0 || last.Denials[0].Rule != "protected-process" {
		s.tb.Errorf("want a block that protects %s %d, got %+v", role, pid, last)
	}
}
