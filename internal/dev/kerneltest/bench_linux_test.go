package kerneltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/smallguest"
)

// costs has the instructions that each kind of work takes.
type costs map[string]float64

// BenchmarkCost compares a task of a covered session with a task once the service has stopped.
// Before it has started, the guest is still busy with its boot.
func BenchmarkCost(b *testing.B) {
	if smallguest.Inside() {
		compareInGuest(b)
		return
	}
	image := smallguest.NewImage(b, "cmd/guardctl", "cmd/guardhook")
	for _, m := range machines {
		m.CountsInstructions = true
		b.Run(m.String(), func(b *testing.B) {
			var output string
			for b.Loop() {
				output = image.Run(b, m, "-test.run=^$", "-test.bench=Cost", "-test.benchtime=1x")
			}
			_, result, _ := strings.Cut(output, "costs: ")
			result, _, _ = strings.Cut(result, "\n")
			pair := decode[[2]costs](b, result)
			b.ReportMetric(0, "ns/op")
			for _, work := range slices.Sorted(maps.Keys(pair[0])) {
				b.ReportMetric(pair[1][work]/pair[0][work], work+"/unguarded")
				b.Logf("%s: %.0f instructions unguarded, and %.0f under the service", work, pair[0][work], pair[1][work])
			}
		})
	}
}

func compareInGuest(b *testing.B) {
	furnish(b)
	a := newUser(b, alice).start(b)
	var s service
	s.start(b)
	a.hook(harmless)
	a.isRefused("kill $P")
	guarded := a.must("measure")
	stop(s.cmd)
	fmt.Printf("costs: [%s,%s]\n", newUser(b, bob).start(b).must("measure"), guarded)
}

// playMeasure signals its own thread. That is the cheapest way to deliver a signal, and so the one in which
// the service's part is largest. Between processes, the scheduler's choices would hide that part.
func playMeasure([]string) error {
	runtime.LockOSThread()
	signal.Ignore(unix.SIGUSR2)
	pid := os.Getpid()
	thread := unix.Gettid()
	var failure error
	sending := func(number unix.Signal) func() {
		return func() { failure = cmp.Or(failure, unix.Tgkill(pid, thread, number)) }
	}
	measured := costs{
		"fork":    fewest(5, 1, func() { failure = cmp.Or(failure, forkMany()) }) / forksInARow,
		"probe":   fewest(100, 10, sending(0)),
		"ignored": fewest(100, 10, sending(unix.SIGUSR2)),
		"signal":  fewest(100, 10, sending(unix.SIGUSR1)), // Go's runtime has a handler for it, which does nothing
	}
	return errors.Join(failure, json.NewEncoder(os.Stdout).Encode(measured))
}

// forksInARow are enough to include the freeing that the kernel puts off.
const forksInARow = 500

// forkMany forks a small program without exec. A larger one, or an exec, would dwarf the service's part.
func forkMany() error {
	return exec.Command("sh", "-c", fmt.Sprintf("for _ in $(seq %d); do (:); done", forksInARow)).Run()
}

// fewest takes the best batch, which is the one that timers and other threads cut into least.
func fewest(batches, batchSize int, work func()) float64 {
	least := time.Hour
	for range batches {
		began := time.Now()
		for range batchSize {
			work()
		}
		least = min(least, time.Since(began))
	}
	return float64(least/smallguest.InstructionTime) / float64(batchSize)
}
