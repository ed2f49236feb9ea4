package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The commands are only ever given to a hook to judge.
const (
	ordinaryCommand = "git status && go test ./... | tail"
	patternKill     = "pkill -f vite"
	portKill        = "lsof -ti:3000 | xargs kill"
)

// A trial is one thing to time.
type trial struct {
	name      string
	processes int
	job

	denied    bool // it must deny, with a logged decision; otherwise it must succeed
	slow      bool
	selfTimed bool // it prints its own time, in nanoseconds

	times   []time.Duration
	peakKiB int64
}

// record checks an outcome, since a quick wrong answer is no result.
func (t *trial) record(o outcome, counts bool) error {
	logged := o.Status == 2 && strings.Contains(o.Output, "explain --id") && strings.Contains(o.Output, "fix the vite build")
	if t.denied && !logged || !t.denied && o.Status != 0 {
		return fmt.Errorf("unexpected exit status %d, with output: %s", o.Status, o.Output)
	}
	if t.selfTimed {
		nanoseconds, err := strconv.Atoi(strings.TrimSpace(o.Output))
		if err != nil {
			return err
		}
		o.Elapsed = time.Duration(nanoseconds)
	}
	if counts {
		t.times, t.peakKiB = append(t.times, o.Elapsed), max(t.peakKiB, o.PeakKiB)
	}
	return nil
}

// quantile is in milliseconds.
func (t *trial) quantile(q float64) float64 {
	slices.Sort(t.times)
	return t.times[int(q*float64(len(t.times)))].Seconds() * 1000
}

func (t *trial) median() float64 { return t.quantile(0.5) }

type suite struct {
	empty, ordinary, withoutFront, peer, inProcess *trial
	few, tenth, many, pgrep, port, lsof            *trial
	short, long                                    *trial
}

func newSuite(dir string, withPeer bool) suite {
	program := func(name string) string { return filepath.Join(dir, "bin", name) }
	hook := func(command string, argv ...string) job {
		payload, _ := json.Marshal(map[string]any{
			"session_id": "bench", "cwd": filepath.Join(dir, "home"), "permission_mode": "bypassPermissions",
			"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": command},
		})
		return job{argv, string(payload)}
	}
	front := func(command string) job { return hook(command, program("guardhook"), "claude-code") }
	sweep := func(processes int) *trial {
		return &trial{name: "guardhook, `" + patternKill + "`", processes: processes, job: front(patternKill), denied: true}
	}
	script := func(lines int) *trial {
		text := strings.Repeat(ordinaryCommand+"\n", lines)
		return &trial{name: fmt.Sprintf("guardhook, %d ordinary lines (%d KiB)", lines, len(text)>>10), processes: 100, job: front(text), slow: true}
	}
	s := suite{
		empty:        &trial{name: "an empty Go program", processes: 100, job: hook(ordinaryCommand, program("empty"))},
		ordinary:     &trial{name: "guardhook, an ordinary command", processes: 100, job: front(ordinaryCommand)},
		withoutFront: &trial{name: "guardctl hook, an ordinary command", processes: 100, job: hook(ordinaryCommand, program("guardctl"), "hook", "claude-code")},
		inProcess:    &trial{name: "guard.Check in process, an ordinary command", processes: 100, job: job{Argv: []string{program("inprocess"), ordinaryCommand}}, slow: true, selfTimed: true},
		few:          sweep(100), tenth: sweep(200), many: sweep(2000),
		pgrep: &trial{name: "`pgrep -f vite`", processes: 2000, job: job{Argv: []string{"pgrep", "-f", "vite"}}},
		port:  &trial{name: "guardhook, a port kill", processes: 2000, job: front(portKill), denied: true},
		lsof:  &trial{name: "`lsof -ti:3000`", processes: 2000, job: job{Argv: []string{"lsof", "-ti:3000"}}, slow: true},
		short: script(2000), long: script(20000),
	}
	if withPeer {
		bin := filepath.Join(dir, "peer", "node_modules", ".bin", "cc-safety-net")
		s.peer = &trial{name: peer + ", an ordinary command", processes: 100, job: hook(ordinaryCommand, bin, "hook", "--coding-cli"), slow: true}
	}
	return s
}

func (s suite) all() []*trial {
	all := []*trial{s.empty, s.ordinary, s.withoutFront, s.peer, s.few, s.tenth, s.many, s.pgrep, s.port, s.lsof, s.short, s.long, s.inProcess}
	return slices.DeleteFunc(all, func(t *trial) bool { return t == nil })
}

func (s suite) report(w io.Writer, runs int) {
	fmt.Fprintf(w, "%s %s/%s, %d CPUs, %d rounds.\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runs)
	fmt.Fprintln(w, "| Program | Processes | Median, ms | 90th percentile, ms | Times the empty program | Peak memory, MiB |\n|---|--:|--:|--:|--:|--:|")
	for _, t := range s.all() {
		fmt.Fprintf(w, "| %s | %d | %.3f | %.3f | %.2f | %.1f |\n", t.name, t.processes, t.median(), t.quantile(0.9), t.median()/s.empty.median(), float64(t.peakKiB)/1024)
	}

	fmt.Fprintln(w, "\n| Work | Measured | Target | Met |\n|---|--:|--:|---|")
	for _, row := range []struct {
		work             string
		measured, target float64
	}{
		{"An ordinary command, times the empty program", s.ordinary.median() / s.empty.median(), 1.5},
		{"A denial among 100 processes, times the empty program", s.few.median() / s.empty.median(), 10},
		{"The same among 2,000, as a share of that plus `pgrep -f`", s.many.median() / (s.few.median() + s.pgrep.median()), 1},
		{"A port kill among 2,000, as a share of `lsof -ti`", s.port.median() / s.lsof.median(), 1},
		{"`guard.Check` in process, µs", s.inProcess.median() * 1000, 50},
		{"Ten times the command, times the time", s.long.median() / s.short.median(), 12},
		{"Ten times the processes, times the time", s.many.median() / s.tenth.median(), 12},
		{"Peak memory for usual input, MiB", float64(max(s.ordinary.peakKiB, s.few.peakKiB, s.many.peakKiB, s.port.peakKiB)) / 1024, 32},
	} {
		met := "yes"
		if row.measured > row.target {
			met = "no"
		}
		fmt.Fprintf(w, "| %s | %.2f | %g | %s |\n", row.work, row.measured, row.target, met)
	}
}
