//go:build !windows

package watcher

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/topology"
)

const protectsDatabase = "[[protect]]\nname = 'database'\n"

// A history is a random run of a machine with so few PIDs that each is used many times.
type history struct {
	*simulation
	random *rand.Rand
}

func TestNothingWrongIsEverSignalled(t *testing.T) {
	testenv.Slow(t)
	configurations := []string{"", "leftovers = 'stop'\n", "[limits]\nmemory = '300MiB'\nprocesses = 6\n"}
	systems := []string{topology.Linux, topology.Darwin, topology.Windows}
	signals := map[string]int{}
	for seed := range uint64(45) {
		system := systems[seed%3]
		t.Run(fmt.Sprint(system, "-", seed), func(t *testing.T) {
			h := history{simulation: newSimulation(t, system, "rescue = true\n"+configurations[seed/3%3]+protectsDatabase), random: rand.New(rand.NewPCG(seed, 1))}
			h.pidLimit = 90
			h.meanwhile = h.happen
			h.signalled = func(p *simulated) {
				signals[fmt.Sprint(system, " helper: ", p.isHelper)]++
				if why := h.whySacred(p); why != "" {
					t.Fatalf("%s, PID %d, was signalled, though %s", p.Name, p.PID, why)
				}
			}
			for range 500 {
				h.happen()
				if h.random.IntN(4) == 0 {
					h.step(time.Duration(h.random.IntN(2000)) * time.Millisecond)
				}
				if h.random.IntN(150) == 0 {
					h.restartWatcher()
				}
			}
		})
	}
	if len(signals) != 2*len(systems) {
		t.Errorf("the histories do not make it end both helpers and tasks on each system: %v", signals)
	}
	t.Log(signals)
}

func (h history) pick(test func(*simulated) bool) *simulated {
	candidates := slices.DeleteFunc(h.list(), func(p *simulated) bool { return p.PID == 1 || !test(p) })
	if len(candidates) == 0 {
		return nil
	}
	return candidates[h.random.IntN(len(candidates))]
}

func isRuntime(p *simulated) bool { return p.Name == "agent" }

func (h history) happen() {
	runtime := h.pick(isRuntime)
	ordinary := h.pick(func(p *simulated) bool { return !isRuntime(p) })
	event := h.random.IntN(20)
	switch {
	case len(h.processes) > 28 || event < 5:
		if p := h.pick(func(p *simulated) bool { return p != h.login }); p != nil {
			h.exit(p)
		}
	case runtime == nil || event == 5:
		h.startRuntime(h.login)
	case event == 6: // an agent inside anything
		h.startRuntime(ordinary)
	case event == 7:
		h.startHelper(runtime)
	case event < 11:
		h.call(runtime, nil)
		h.startTask(runtime, "job").bytes = h.random.Uint64N(300 << 20)
	case event == 11:
		shell := h.startTask(runtime, "bash")
		shell.isShell = true
		h.call(runtime, shell)
		h.step(0) // the hook comes before the command
	case event == 12:
		h.startChild(ordinary, []string{"database", "code"}[h.random.IntN(2)])
	case event == 13:
		h.detach(h.startChild(ordinary, "daemon"))
	case event == 14:
		clear(h.startChild(ordinary, "unmarked").Env)
	case event == 15:
		h.memory.left = h.random.Uint64N(100 << 20)
	case event == 16:
		h.startChild(h.login, "users")
	default:
		h.startChild(ordinary, "child")
	}
}

// startChild makes what an editor starts the user's, with the editor's variable and the agent's marks.
func (h history) startChild(parent *simulated, name string) *simulated {
	child := h.fork(parent, name)
	child.bytes = h.random.Uint64N(300 << 20)
	if parent.Name == "code" {
		child.Env["VSCODE_IPC_HOOK_CLI"] = fmt.Sprint(parent.id())
	}
	return child
}

// whySacred says, from the truth, why a process must not be signalled.
func (h history) whySacred(p *simulated) string {
	isProtected := func(q *simulated) bool {
		return isRuntime(q) || q.Name == "database" || q.isShell && h.processes[q.startedBy.PID] == q.startedBy
	}
	for _, other := range h.processes {
		for q := other; q != nil && isProtected(other); q = q.parent {
			if q == p {
				return "it is, or is an ancestor of, " + other.Name
			}
		}
	}
	if p.startedBy == nil {
		return "the user started it"
	}
	isAttached := false
	for q := p; q != nil; q = q.parent {
		isAttached = isAttached || isRuntime(q)
	}
	inEditor := p.Name == "code" || p.Env["VSCODE_IPC_HOOK_CLI"] != p.startedBy.Env["VSCODE_IPC_HOOK_CLI"] && p.Env["VSCODE_IPC_HOOK_CLI"] != ""
	if !isAttached && inEditor {
		return "a person may have taken it over"
	}
	return ""
}
