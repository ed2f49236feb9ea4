package decisionlog

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const writerVar = "DECISIONLOG_TEST_WRITER"

var filler = strings.Repeat("x", 12<<10)

// TestMain doubles as a writer: it appends so many large records, and prints the name of each that was stored.
func TestMain(m *testing.M) {
	var name string
	var count int
	if _, err := fmt.Sscan(os.Getenv(writerVar), &name, &count); err != nil {
		os.Exit(m.Run())
	}
	for i := range count {
		r := Record{Kind: KindWatchdog, Event: fmt.Sprint(name, "/", i), Message: filler}
		if err := (Log{os.Args[1]}).Append(r); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		fmt.Println(r.Event)
	}
}

func writer(t *testing.T, l Log, name, count int) *exec.Cmd {
	self, err := os.Executable()
	testenv.Must(t, err)
	cmd := exec.Command(self, l.Dir)
	cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%d %d", writerVar, name, count), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func storedEvents(t *testing.T, l Log) []string {
	records, _, err := l.Read(Query{Keep: func(r Record) bool { return r.Message == filler }})
	testenv.Must(t, err)
	var events []string
	for _, r := range records {
		events = append(events, r.Event)
	}
	slices.Sort(events)
	return events
}

func TestTwoHundredWritersAcrossARotation(t *testing.T) {
	const writers, each = 200, 3
	l := Log{t.TempDir()}
	var running []*exec.Cmd
	for i := range writers {
		cmd := writer(t, l, i, each)
		testenv.Must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		testenv.Must(t, cmd.Wait())
	}
	events := storedEvents(t, l)
	if total := len(events); total != writers*each || len(slices.Compact(events)) != total {
		t.Errorf("%d records, want %d different ones", total, writers*each)
	}
	if _, err := os.Stat(generation(l.Dir, 1)); err != nil {
		t.Errorf("the log did not rotate: %v", err)
	}
}

func TestWritersKilledAtWorkLoseNothingTheyStored(t *testing.T) {
	l := Log{t.TempDir()}
	var stored []string
	for i := range 20 {
		cmd := writer(t, l, i, 30)
		out, err := cmd.StdoutPipe()
		testenv.Must(t, err)
		testenv.Must(t, cmd.Start())
		lines := bufio.NewScanner(out)
		for first := true; lines.Scan(); first = false {
			if stored = append(stored, lines.Text()); first {
				time.Sleep(time.Duration(i) * 100 * time.Microsecond)
				_ = cmd.Process.Kill()
			}
		}
		_ = cmd.Wait()
	}
	events := storedEvents(t, l)
	for _, event := range stored {
		if !slices.Contains(events, event) {
			t.Errorf("%s was lost", event)
		}
	}
}
