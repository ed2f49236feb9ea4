package watchdog_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// Neither dash nor Python restarts a call that SIGCHLD interrupts.
const (
	dashRounds = `failed=0
for round in $(seq 200); do
	jobs=
	for job in 1 2 3 4 5; do sleep 300 & jobs="$jobs $!"; done
	kill $jobs || { failed=$((failed + 1)); kill -9 $jobs; }
	wait
done 2>/dev/null
echo "$failed failed" >result`

	pythonRounds = `import signal, subprocess
signal.signal(signal.SIGCHLD, lambda *_: None)
failed = 0
for _ in range(150):
    children = [subprocess.Popen(["sleep", "300"]) for _ in range(5)]
    for child in children:
        while True:
            try:
                child.terminate()
                break
            except InterruptedError:
                failed += 1
    assert all(child.wait() == -signal.SIGTERM for child in children)
open("result", "w").write(f"{failed} failed\n")`
)

func TestCleanupIsNeverInterrupted(t *testing.T) {
	for program, script := range map[string]string{"dash": dashRounds, "python3": pythonRounds} {
		for _, place := range []string{"after a hook", "without a hook", "as the agent"} {
			t.Run(program+" "+place, func(t *testing.T) {
				t.Parallel()
				argv := []string{needSystem(t, program), "-c", script}
				if !isolated(t) {
					return
				}
				var s *session
				if place == "as the agent" {
					s = newSession(t, underRun(t, "", argv...)...).launch()
					s.wantStatus(0)
				} else {
					if s = startRuntime(t, ""); place == "after a hook" {
						s.callHook()
					}
					s.do(order{Run: argv})
				}
				if got, _ := os.ReadFile(s.home + "/result"); string(got) != "0 failed\n" {
					t.Errorf("got %q\n%s", got, s.stderr())
				}
			})
		}
	}
}

func TestGoSignalTestsAgree(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	goTool := testenv.Need(t, "go")
	if !isolated(t) {
		return
	}
	argv := []string{goTool, "test", "-short", "-v", "-count=1", "-vet=off", "os/signal", "os/exec"}
	outcomes := func(s *session) []string {
		lines := regexp.MustCompile(`--- \w+: \S+`).FindAllString(s.do(order{Run: argv}).Output, -1)
		slices.Sort(lines)
		return lines
	}
	want, got := outcomes(runtimeWithGo(t, false)), outcomes(runtimeWithGo(t, true))
	if len(want) < 50 || !slices.Equal(got, want) {
		differing := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return slices.Contains(want, line) })
		t.Errorf("%d outcomes without the firewall and %d inside, of which these differ: %q", len(want), len(got), differing)
	}
}

// runtimeWithGo starts the stand-in runtime with this user's Go build cache.
func runtimeWithGo(tb testing.TB, guarded bool, wrapper ...string) *session {
	argv := []string{standInPath(tb), "runtime"}
	if guarded {
		argv = underRun(tb, "", argv...)
	}
	s := newSession(tb, append(wrapper, argv...)...)
	cache := must(exec.Command(testenv.Need(tb, "go"), "env", "GOCACHE").Output())
	s.cmd.Env = append(s.cmd.Env, "CGO_ENABLED=0", "GOCACHE="+strings.TrimSpace(string(cache)))
	s.start().callHook()
	return s
}

// compare reports the median, over interleaved pairs, of a cost inside the firewall relative to the same cost outside.
func compare(b *testing.B, cost func(s *session) time.Duration) {
	unshare := []string{needSystem(b, "unshare"), "--map-root-user", "--pid", "--fork", "--mount-proc"}
	sessions := []*session{runtimeWithGo(b, false, unshare...), runtimeWithGo(b, true, unshare...)}
	var ratios []float64
	for b.Loop() {
		var costs [2]time.Duration
		first := len(ratios) % 2
		costs[first] = cost(sessions[first])
		costs[1-first] = cost(sessions[1-first])
		ratios = append(ratios, float64(costs[1])/float64(costs[0]))
	}
	slices.Sort(ratios)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ratios[len(ratios)/2], "x-unguarded")
}

func BenchmarkSignalToATask(b *testing.B) {
	compare(b, func(s *session) time.Duration {
		// The task ignores the signal, which leaves the bare system call: the hardest case for the filter.
		r := s.sh(`trap '' USR1; sleep 60 >/dev/null 2>&1 & stand-in timer $! 100000; kill -9 $!`)
		return time.Duration(must(strconv.Atoi(r.Output)))
	})
}

func BenchmarkBuild(b *testing.B) {
	goTool := testenv.Need(b, "go")
	compare(b, func(s *session) time.Duration {
		began := time.Now()
		cache := filepath.Join(s.home, "cache")
		if r := s.sh("GOCACHE='%s' '%s' build fmt && rm -r '%[1]s'", cache, goTool); r.Status != 0 {
			b.Fatal(r.Output)
		}
		return time.Since(began)
	})
}
