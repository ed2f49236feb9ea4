//go:build !windows

package watcher

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/topology"
)

// The samples were recorded in a Debian 13 guest without a watcher. A line has, in KiB, the machine's memory,
// what is available, and the anonymous memory of each process of the job or of the user.
func TestRecordedSamplesOnEverySystem(t *testing.T) {
	for name, isStopped := range map[string]bool{"one": true, "forty": true, "build": false, "foreign": false} {
		recording, err := os.ReadFile("testdata/" + name + ".samples")
		testenv.Must(t, err)
		for _, system := range []string{topology.Linux, topology.Darwin, topology.Windows} {
			t.Run(name+"/"+system, func(t *testing.T) {
				s := newSimulation(t, system, "rescue = true")
				runtime := s.startRuntime(s.login)
				s.startTask(runtime, "server").bytes = 20 << 20
				job := s.replay(string(recording), s.startTask(runtime, "sh"))
				if !isStopped {
					job = nil
				}
				s.mustHaveEnded(job...)
			})
		}
	}
}

// replay goes on to the first sample with 5% left, and returns the job as it was then.
func (s *simulation) replay(recording string, shell *simulated) (job []*simulated) {
	kibibytes := func(text string) uint64 {
		n, err := strconv.ParseUint(text, 10, 64)
		testenv.Must(s.T, err)
		return n << 10
	}
	var running []*simulated
	for line := range strings.Lines(recording) {
		for _, p := range running {
			s.exit(p)
		}
		running = nil
		job = []*simulated{shell}
		fields := strings.Fields(line)
		s.memory = gauge{size: kibibytes(fields[0]), left: kibibytes(fields[1])}
		for _, field := range fields[2:] {
			whose, size, _ := strings.Cut(field, "=")
			p := s.fork(map[string]*simulated{"job": shell, "user": s.login}[whose], whose)
			p.bytes = kibibytes(size)
			running = append(running, p)
			if whose == "job" {
				job = append(job, p)
			}
		}
		s.step(time.Second)
		isLow := s.memory.left <= s.memory.size/20
		if len(s.ended) > 0 && !isLow {
			s.Errorf("it acted with %d MiB left", s.memory.left>>20)
		}
		if isLow {
			break
		}
	}
	return job
}
