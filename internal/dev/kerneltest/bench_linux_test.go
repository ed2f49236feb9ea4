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

// costs has the median nanoseconds of each kind of work. In a guest that counts instructions, those are instructions.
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
	receiver := exec.Command("sh", "-c", "trap echo USR1; trap '' USR2; echo; while :; do read _; done")
	_, inErr := receiver.StdinPipe()
	out, outErr := receiver.StdoutPipe()
	if err := errors.Join(inErr, outErr, receiver.Start()); err != nil {
		return err
	}
	defer stop(receiver)
	handled := bufio.NewReader(out)
	_, failure := handled.ReadByte()
	send := func(pid int, signal unix.Signal) { failure = cmp.Or(failure, unix.Kill(pid, signal)) }
	pid := receiver.Process.Pid
	measured := costs{
		"fork":    median(func() { reap(fork(false)) }),
		"probe":   median(func() { send(pid, 0) }),
		"ignored": median(func() { send(pid, unix.SIGUSR2) }),
		"signal": median(func() {
			send(pid, unix.SIGUSR1)
			_, _ = handled.ReadByte()
		}),
	}
	return errors.Join(failure, json.NewEncoder(os.Stdout).Encode(measured))
}

func median(work func()) float64 {
	const batches, batchSize = 31, 20
	var times []time.Duration
	for range batches {
		began := time.Now()
		for range batchSize {
			work()
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	return float64(times[batches/2]) / batchSize
}
