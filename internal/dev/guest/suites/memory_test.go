//go:build guest

package suites

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

// A memoryRun is a session with a small server that no scenario may end.
type memoryRun struct {
	*agent
	total       int // MiB, of the machine or the container
	server      string
	inContainer bool
	oomKills    int // before the run
}

// TestMemory has no configuration but what `guardctl install` wrote.
func TestMemory(t *testing.T) {
	scenarios := []struct {
		name string
		run  func(memoryRun)
	}{
		{"one", func(r memoryRun) { r.exhaust("eater grow") }},
		{"forty", func(r memoryRun) { r.exhaust(fmt.Sprintf("eater workers 40 %d 30", r.total/40)) }},
		{"race", func(r memoryRun) { r.exhaust("eater race") }},
		{"build", memoryRun.build},
		{"foreign", memoryRun.foreignPressure},
	}
	for _, name := range []string{"ssh", "ssh-tmux", "transient-user-unit", "transient-system-unit", "docker-memory"} {
		t.Run(name, func(t *testing.T) {
			for _, scenario := range scenarios {
				t.Run(scenario.name, func(t *testing.T) {
					r := newMemoryRun(t, name)
					defer r.explainFailure()
					scenario.run(r)
					r.checkSession()
				})
			}
		})
	}
}

// TestOutrunWatcher freezes the watcher once it has given a large job a scope, as if the job were too fast for it.
func TestOutrunWatcher(t *testing.T) {
	for _, name := range []string{"ssh-tmux", "transient-user-unit"} {
		t.Run(name, func(t *testing.T) {
			r := newMemoryRun(t, name)
			defer r.explainFailure()
			watcher := sh(t, "pgrep -f '^[^ ]*guardctl watch'")
			awaitCgroup(t, watcher, "guardctl-watcher-")

			const goOn = wire.Dir + "/go-on"
			t.Cleanup(func() { _ = os.Remove(goOn) })
			job := strings.TrimSpace(r.tool(fmt.Sprintf("(eater worker %d 9999 & until [ -e %s ]; do sleep 1; done; eater race) >/dev/null & echo $!", r.total/4, goOn)).Output)
			awaitCgroup(t, job, "guardctl-job-")
			if rank := r.number("cat /proc/" + job + "/oom_score_adj"); rank <= r.number(fmt.Sprintf("cat /proc/%d/oom_score_adj", r.pid)) {
				t.Errorf("the job's oom_score_adj is only %d", rank)
			}

			sh(t, "kill -STOP "+watcher+"; touch "+goOn)
			await(t, "an OOM kill", func() bool { return r.number(countOOMKills) > r.oomKills })
			_, _ = try("kill -CONT " + watcher)
			r.checkSession()
		})
	}
}

func awaitCgroup(t *testing.T, pid, part string) {
	await(t, "PID "+pid+" to be moved to "+part, func() bool {
		cgroup, _ := os.ReadFile("/proc/" + pid + "/cgroup")
		return strings.Contains(string(cgroup), part)
	})
}

// TestDoctorNamesOOMPolicy is for a system unit, which the watcher cannot move a job out of.
func TestDoctorNamesOOMPolicy(t *testing.T) {
	report := start(t, "transient-system-unit").tool("guardctl doctor").Output
	if !strings.Contains(report, "OOMPolicy=continue") {
		t.Error(report)
	}
}

func newMemoryRun(t *testing.T, situation string) memoryRun {
	r := memoryRun{agent: start(t, situation), inContainer: situation == "docker-memory"}
	r.total = r.number("awk '/MemTotal/ {print int($2 / 1024)}' /proc/meminfo")
	if r.inContainer {
		r.total = r.number("docker inspect -f '{{.HostConfig.Memory}}' agent") >> 20
	}
	r.server = strings.TrimSpace(r.tool("sleep 9999 & echo $!").Output)
	r.oomKills = r.number(countOOMKills)
	sh(t, "dmesg --clear")
	return r
}

const countOOMKills = "awk '/^oom_kill / {print $2}' /proc/vmstat"

func (r memoryRun) number(script string) int {
	n, err := strconv.Atoi(sh(r.t, script))
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

// exhaust makes the runtime larger than any one of many workers, as a real one is.
func (r memoryRun) exhaust(command string) {
	r.ask(wire.Request{Hold: r.total / 6})
	reply := r.tool(command)
	if reply.Status == 0 {
		r.t.Errorf("%s did not run out of memory", command)
	}
	byKernel := r.number(countOOMKills) - r.oomKills
	notes := reply.Notes + r.tool("true").Notes
	r.t.Logf("status %d, %d OOM kills, and the model read: %q", reply.Status, byKernel, notes)
	if byKernel == 0 && notes == "" {
		r.t.Error("the job was stopped, and the model was not told")
	}
}

func (r memoryRun) build() {
	const workers = 4
	reply := r.tool(fmt.Sprintf("eater workers %d %d 15", workers, r.total*70/100/workers))
	if reply.Status != 0 || reply.Notes != "" {
		r.t.Errorf("a build in 70%% of memory ended with status %d: %s%s", reply.Status, reply.Output, reply.Notes)
	}
}

// foreignPressure has a program of the user's take memory beside a job of some size: first nearly all, and then more than all.
func (r memoryRun) foreignPressure() {
	job := r.total / 20
	r.server += " " + strings.TrimSpace(r.tool(fmt.Sprintf("eater worker %d 9999 >/dev/null & echo $!", job)).Output)
	asUser := "systemd-run --wait --collect --uid=dev "
	const leftPercent = 3 // inside the watcher's reserve
	left := "awk '/MemAvailable/ {print int($2 / 1024)}' /proc/meminfo"
	if r.inContainer {
		asUser = "docker exec agent "
		left = fmt.Sprintf("docker exec agent awk '/^anon / {print %d - int($2 / 2^20)}' /sys/fs/cgroup/memory.stat", r.total)
	}
	time.Sleep(2 * time.Second) // for the job to fill
	sh(r.t, fmt.Sprintf("%seater worker %d 5", asUser, r.number(left)-r.total*leftPercent/100))
	output, _ := try(asUser + "eater race")
	if r.number(countOOMKills) == r.oomKills {
		r.t.Errorf("something other than the kernel ended the user's program: %s", output)
	}
}

func (r memoryRun) checkSession() {
	if !r.survives(3 * time.Second) {
		r.t.Fatal("the runtime died")
	}
	for pid := range strings.FieldsSeq(r.server) {
		if r.tool("grep -q '^State:.[RSD]' /proc/"+pid+"/status").Status != 0 {
			r.t.Errorf("the session's task %s was ended", pid)
		}
	}
}

func (r memoryRun) explainFailure() {
	if r.t.Failed() {
		output, _ := try("dmesg | grep -o 'Killed process.*' | head; pgrep -af '^[^ ]*guardctl watch'; " + asDev + "guardctl log | tail -n 5")
		r.t.Log(output)
	}
}
