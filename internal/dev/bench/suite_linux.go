package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// The commands are only ever given to a hook to judge.
const (
	ordinaryCommand = "git status && go test ./... | tail"
	patternKill     = "pkill -f vite"
	portKill        = "lsof -ti:3000 | xargs kill"
)

type suite struct {
	empty, ordinary, withoutFront, peer, inProcess *trial
	few, tenth, many, pgrep, port, lsof            *trial
	withoutLedger, ps, lsofAll                     *trial
	start, postTool                                *trial
	short, long                                    *trial
	libraries                                      libraryTrials
	makefiles, scripts                             []*trial
}

func newSuite(dir string) (suite, error) {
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
	s.withoutLedger = &trial{name: "guardhook built without the ledger, an ordinary command", processes: 100, job: hook(ordinaryCommand, program(noLedgerHook), "claude-code")}
	s.ps = &trial{name: "`guardctl ps`", processes: 2000, job: job{Argv: []string{program("guardctl"), "ps"}}, slow: true}
	s.lsofAll = &trial{name: "`lsof -i`", processes: 2000, job: job{Argv: []string{"lsof", "-nP", "-i"}}, slow: true}
	peerProgram := filepath.Join(dir, "peer", "node_modules", ".bin", "cc-safety-net")
	s.peer = &trial{name: peer + ", an ordinary command", processes: 100, job: hook(ordinaryCommand, peerProgram, "hook", "--coding-cli"), slow: true}
	s.start, s.postTool = eventTrials(dir)
	s.scripts = scriptTrials(front)
	var err error
	s.libraries, err = newLibraryTrials(dir)
	if err != nil {
		return s, err
	}
	s.makefiles, err = makefileTrials(dir, front)
	return s, err
}

// fixed lists the trials that are the same on every machine.
func (s suite) fixed() []*trial {
	single := []*trial{
		s.empty, s.ordinary, s.withoutLedger, s.start, s.postTool, s.withoutFront, s.peer, s.few, s.tenth, s.many, s.pgrep,
		s.port, s.lsof, s.ps, s.lsofAll, s.short, s.long, s.inProcess,
	}
	return slices.Concat(single, s.libraries.all(), s.makefiles)
}

// choose returns the empty program, the trials that match, and those that a matching target needs.
func (s suite) choose(only *regexp.Regexp) []*trial {
	needed := []*trial{s.empty}
	for _, target := range s.targets() {
		if only.MatchString(target.work) {
			needed = append(needed, target.needs...)
		}
	}
	return slices.DeleteFunc(append(s.fixed(), s.scripts...), func(t *trial) bool {
		return !slices.Contains(needed, t) && !only.MatchString(t.name)
	})
}

// A target is the most that some work may cost.
type target struct {
	work    string
	limit   float64
	needs   []*trial
	measure func() float64
}

func (s suite) targets() []target {
	ratio := func(work string, limit float64, t, base *trial) target {
		return target{work, limit, []*trial{t, base}, func() float64 { return t.median() / base.median() }}
	}
	worstCPU := func(work string, trials []*trial) target {
		return target{work, 50, trials, func() float64 { return costliest(trials, 1)[0].cpu() / s.empty.cpu() }}
	}
	hook := []target{
		ratio("An ordinary command, times the empty program", 1.5, s.ordinary, s.empty),
		{"The ledger's part of that", 0.05, []*trial{s.ordinary, s.withoutLedger}, func() float64 {
			return (s.ordinary.median() - s.withoutLedger.median()) / s.empty.median()
		}},
		ratio("The hook after a tool, as a share of an ordinary command", 1, s.postTool, s.ordinary),
		ratio("A denial among 100 processes, times the empty program", 8, s.few, s.empty),
		{"The same among 2,000, as a share of that plus `pgrep -f`", 1, []*trial{s.many, s.few, s.pgrep}, func() float64 {
			return s.many.median() / (s.few.median() + s.pgrep.median())
		}},
		ratio("A port kill among 2,000, as a share of `lsof -ti`", 1, s.port, s.lsof),
		ratio("`guardctl ps` among 2,000, as a share of `lsof -i`", 1, s.ps, s.lsofAll),
		{"`guard.Check` in process, µs", 50, []*trial{s.inProcess}, func() float64 { return s.inProcess.median() * 1000 }},
		ratio("Ten times the command, times the time", 12, s.long, s.short),
		ratio("Ten times the processes, times the time", 12, s.many, s.tenth),
		worstCPU("The costliest script under /usr/bin and /usr/sbin, times the empty program's CPU time", s.scripts),
		worstCPU("A Makefile of 10,000 rules in its costliest shape, times the empty program's CPU time", s.makefiles),
		{"Peak memory for usual input, MiB", 32, []*trial{s.ordinary, s.few, s.many, s.port}, func() float64 {
			return float64(max(s.ordinary.peakKiB, s.few.peakKiB, s.many.peakKiB, s.port.peakKiB)) / 1024
		}},
	}
	return append(hook, s.libraries.targets(s.empty)...)
}

func (s suite) report(w io.Writer, runs int) {
	fmt.Fprintf(w, "%s %s/%s, %d CPUs, %d rounds.\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runs)
	fmt.Fprintln(w, "| Program | Processes | Median, ms | 90th percentile, ms | Times the empty program | The same in CPU time | Peak memory, MiB |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, t := range append(s.fixed(), costliest(s.scripts, namedScripts)...) {
		if !t.skipped() && !t.grows {
			fmt.Fprintf(w, "| %s | %d | %.3f | %.3f | %.2f | %.2f | %.1f |\n", t.name, t.processes,
				t.median(), quantile(t.times, 0.9), t.median()/s.empty.median(), t.cpu()/s.empty.cpu(), float64(t.peakKiB)/1024)
		}
	}
	if judged := len(costliest(s.scripts, len(s.scripts))); judged > 0 {
		fmt.Fprintf(w, "\nThe scripts are the costliest of %d.\n", judged)
	}

	fmt.Fprintln(w, "\n| Work | Measured | Target | Met |\n|---|--:|--:|---|")
	for _, target := range s.targets() {
		if len(target.needs) == 0 || slices.ContainsFunc(target.needs, (*trial).skipped) {
			continue
		}
		measured := target.measure()
		met := "yes"
		if measured > target.limit {
			met = "no"
		}
		fmt.Fprintf(w, "| %s | %.2f | %g | %s |\n", target.work, measured, target.limit, met)
	}
}
