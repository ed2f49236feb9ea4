package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// libraryTrials ask `guardctl serve` through each library. The script is the runtime.
type libraryTrials struct {
	ordinary, denied []*trial
	memory           *trial
}

func newLibraryTrials(dir string) (libraryTrials, error) {
	listed, err := exec.Command("go", "list", "-f", "{{.Dir}}", module+"internal/dev/bench").Output()
	if err != nil {
		return libraryTrials{}, fmt.Errorf("cannot find the benchmark's scripts: %w", err)
	}
	scripts := strings.TrimSpace(string(listed))
	start := []string{
		"env", "PATH=" + filepath.Join(dir, "bin") + ":" + os.Getenv("PATH"),
		"PYTHONPATH=" + filepath.Join(scripts, "../../clients/python"), "PYTHONDONTWRITEBYTECODE=1",
		"XDG_STATE_HOME=" + filepath.Join(dir, "libraries"), // spare the other rows' log and ledger
	}
	ask := func(name, interpreter, script, mode, command string) *trial {
		argv := append(start[:len(start):len(start)], interpreter, filepath.Join(scripts, script), mode, command, patternKill, "fix the vite build")
		return &trial{name: "serve from " + name, processes: 100, job: job{Argv: argv}, slow: true, selfTimed: true}
	}
	l := libraryTrials{
		ordinary: []*trial{
			ask("Python, an ordinary command", "python3", "library.py", "time", ordinaryCommand),
			ask("Node, an ordinary command", "node", "library.mjs", "time", ordinaryCommand),
		},
		denied: []*trial{
			ask("Python, a denial with its retry", "python3", "library.py", "time", patternKill),
			ask("Node, a denial with its retry", "node", "library.mjs", "time", patternKill),
		},
		memory: ask("Python, 100,000 requests", "python3", "library.py", "memory", ordinaryCommand),
	}
	l.memory.selfTimed = false
	l.memory.grows = true
	return l, nil
}

func (l libraryTrials) all() []*trial {
	return []*trial{l.ordinary[0], l.ordinary[1], l.denied[0], l.denied[1], l.memory}
}

func (l libraryTrials) targets(empty *trial) []target {
	var targets []target
	ratios := func(trials []*trial, limit float64) {
		for _, t := range trials {
			measure := func() float64 { return t.median() / empty.median() }
			targets = append(targets, target{t.name + ", times the empty program", limit, []*trial{t}, measure})
		}
	}
	ratios(l.ordinary, 0.2)
	ratios(l.denied, 2)
	// The limit is the noise of garbage collection.
	growth := func() float64 { return float64(l.memory.growthKiB) / 1024 }
	return append(targets, target{"Growth of serve over 100,000 requests, MiB", 1, []*trial{l.memory}, growth})
}
