package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	module = "github.com/guardctl/guardctl/"
	peer   = "cc-safety-net@2.4.5"
	warmUp = 2 // rounds that do not count
)

func run(runs int, withPeer bool, only *regexp.Regexp) error {
	if size := os.Getenv(machineVar); size != "" {
		return serveMachine(size)
	}
	dir, err := os.MkdirTemp("", "guardctl-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := newSuite(dir)
	if err != nil {
		return err
	}
	trials := s.choose(only)
	if len(trials) == 1 {
		return fmt.Errorf("no row matches %q", only)
	}
	if !withPeer {
		trials = slices.DeleteFunc(trials, func(t *trial) bool { return t == s.peer })
	}
	if err := prepare(dir, slices.Contains(trials, s.peer)); err != nil {
		return err
	}
	trials, err = dropCheapScripts(dir, trials)
	if err != nil {
		return err
	}
	if err := measure(dir, trials, warmUp, runs); err != nil {
		return err
	}
	s.report(os.Stdout, runs)
	return nil
}

// prepare builds the programs as a release does, and fetches the peer.
func prepare(dir string, withPeer bool) error {
	for _, tool := range []string{"sleep", "pgrep", "lsof", "python3", "node"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%w; install procps, lsof, Python and Node.js", err)
		}
	}
	overlay, err := writeNoLedgerOverlay(dir)
	if err != nil {
		return err
	}
	steps := [][]string{{"go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir + "/built/",
		module + "cmd/...", module + "internal/dev/bench/empty", module + "internal/dev/bench/inprocess"},
		{"go", "build", "-trimpath", "-ldflags=-s -w", "-overlay", overlay, "-o", dir + "/built/" + noLedgerHook, module + "cmd/guardhook"},
		// The linker writes through a mapping, which leaves a file slower to start than an installed copy.
		{"cp", "-R", dir + "/built", dir + "/bin"}}
	if withPeer {
		steps = append(steps, []string{"npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", filepath.Join(dir, "peer"), peer})
	}
	for _, step := range steps {
		cmd := exec.Command(step[0], step[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s %s: %w", step[0], step[1], err)
		}
	}
	return os.Mkdir(filepath.Join(dir, "home"), 0o700)
}

// measure runs every trial once a round, in a new order each time, so that drift and cache effects fall on all alike.
func measure(dir string, trials []*trial, warmUp, runs int) error {
	machines := map[int]*machine{}
	for _, t := range trials {
		if machines[t.processes] == nil {
			m, err := startMachine(filepath.Join(dir, "home"), t.processes)
			if err != nil {
				return err
			}
			defer m.stop()
			machines[t.processes] = m
		}
	}
	order, random := slices.Clone(trials), rand.New(rand.NewPCG(1, 1))
	for round := -warmUp; round < runs; round++ {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, t := range order {
			if t.slow && round%10 != 0 && round > 0 || t.grows && round != 0 {
				continue
			}
			outcome, err := machines[t.processes].run(t.job)
			if err == nil {
				err = t.record(outcome, round >= 0)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
		}
	}
	return nil
}
