package isolation_test

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/watchdog/isolation"
)

// BenchmarkWarmExec reports a warm `exec -- true` as a share of its budget: twice bubblewrap, plus starting guardctl.
func BenchmarkWarmExec(b *testing.B) {
	bwrap, program := testenv.Need(b, "bwrap"), guardctl(b)
	b.Setenv("XDG_STATE_HOME", b.TempDir())
	for _, m := range []isolation.Mechanism{isolation.PIDNS, isolation.Landlock} {
		b.Run(string(m), func(b *testing.B) {
			lines := [][]string{
				{program, "exec", "--isolate", string(m), "--", "true"},
				{bwrap, "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc", "true"},
				{program, "--version"},
			}
			testenv.Must(b, exec.Command(program, lines[0][1:]...).Run())
			times := make([][]time.Duration, len(lines))
			for b.Loop() {
				for i, line := range lines {
					start := time.Now()
					testenv.Must(b, exec.Command(line[0], line[1:]...).Run())
					times[i] = append(times[i], time.Since(start))
				}
			}
			var medians [3]float64
			for i, name := range []string{"exec-ms", "bwrap-ms", "version-ms"} {
				slices.Sort(times[i])
				medians[i] = times[i][len(times[i])/2].Seconds() * 1000
				b.ReportMetric(medians[i], name)
			}
			b.ReportMetric(medians[0]/(2*medians[1]+medians[2]), "of-budget")
			b.ReportMetric(0, "ns/op")
		})
	}
}
