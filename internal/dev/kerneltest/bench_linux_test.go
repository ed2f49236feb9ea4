package kerneltest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/smallguest"
)

// costs has the instructions that each kind of work takes.
type costs map[string]float64

// BenchmarkCost compares a task of a covered session with the same task before the service has started.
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
	unguarded := a.must("measure")
	new(service).start(b)
	a.hook(harmless)
	a.isRefused("kill $P")
	fmt.Printf("costs: [%s,%s]\n", unguarded, a.must("measure"))
}

func playMeasure([]string) error {
	// The receiver's handler writes a line, so a round is a signal that is sent, delivered and handled.
	receiver := exec.Command("sh", "-c", "trap echo USR1; trap '' USR2; sleep 9999 & echo; while :; do wait; done")
	out, outErr := receiver.StdoutPipe()
	if err := errors.Join(outErr, receiver.Start()); err != nil {
		return err
	}
	defer stop(receiver)
	handled := bufio.NewReader(out)
	_, failure := handled.ReadByte()
	send := func(pid int, signal unix.Signal) { failure = cmp.Or(failure, unix.Kill(pid, signal)) }
	pid := receiver.Process.Pid
	measured := costs{
		"fork":    fewest(5, 1, func() { failure = cmp.Or(failure, forkMany()) }) / forksInARow,
		"probe":   fewest(100, 100, func() { send(pid, 0) }),
		"ignored": fewest(100, 100, func() { send(pid, unix.SIGUSR2) }),
		"signal": fewest(20, 200, func() {
			send(pid, unix.SIGUSR1)
			_, _ = handled.ReadByte()
		}),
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
