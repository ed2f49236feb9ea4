package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A trial is one thing to time.
type trial struct {
	name      string
	processes int
	job

	denied    bool // it must deny, with a logged decision; otherwise it must succeed
	script    bool // one of this machine's, so either verdict will do
	slow      bool
	selfTimed bool // it prints its own time, in nanoseconds
	grows     bool // it runs once, and prints by how many KiB something grew

	times     []time.Duration
	cpuTimes  []time.Duration
	peakKiB   int64
	growthKiB int
}

// answered checks an outcome, since a quick wrong answer is no result.
func (t *trial) answered(o outcome) bool {
	blocked := o.Status == 2 && strings.Contains(o.Output, "Blocked: ")
	if t.denied {
		return blocked && strings.Contains(o.Output, "explain --id") && strings.Contains(o.Output, "fix the vite build")
	}
	return o.Status == 0 || t.script && blocked
}

func (t *trial) record(o outcome, counts bool) error {
	if !t.answered(o) {
		return fmt.Errorf("unexpected exit status %d, with output: %s", o.Status, o.Output)
	}
	if t.selfTimed {
		nanoseconds, err := strconv.Atoi(strings.TrimSpace(o.Output))
		if err != nil {
			return err
		}
		o.Elapsed = time.Duration(nanoseconds)
		o.CPU = o.Elapsed
	}
	if t.grows {
		growth, err := strconv.Atoi(strings.TrimSpace(o.Output))
		if err != nil {
			return err
		}
		t.growthKiB = growth
	}
	if counts {
		t.times = append(t.times, o.Elapsed)
		t.cpuTimes = append(t.cpuTimes, o.CPU)
		t.peakKiB = max(t.peakKiB, o.PeakKiB)
	}
	return nil
}

func (t *trial) skipped() bool { return len(t.times) == 0 }

func (t *trial) median() float64 { return quantile(t.times, 0.5) }

func (t *trial) cpu() float64 { return quantile(t.cpuTimes, 0.5) }

// quantile is in milliseconds.
func quantile(times []time.Duration, q float64) float64 {
	slices.Sort(times)
	return times[int(q*float64(len(times)))].Seconds() * 1000
}

// costliest returns the n trials that took the most CPU time, the worst first.
func costliest(trials []*trial, n int) []*trial {
	trials = slices.DeleteFunc(slices.Clone(trials), (*trial).skipped)
	slices.SortFunc(trials, func(a, b *trial) int { return cmp.Compare(b.cpu(), a.cpu()) })
	return trials[:min(n, len(trials))]
}
