//go:build linux

// Arena scores a pre-execution hook on commands typed inside real process trees. See docs/development.md.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
)

var (
	hook      = flag.String("hook", "guardctl hook claude-code", "shell command of the hook under test")
	explain   = flag.String("explain", "guardctl explain", "shell command that judges the cases of recorded process tables")
	findTruth = flag.Bool("truth", false, "check the labels: run each command with its signals intercepted")
	only      = flag.String("run", "", "only sections whose name matches this regular expression")
	every     = flag.Int("every", 1, "take every Nth case")
	crowd     = flag.Int("crowd", 0, "idle processes to add to each world")
	slack     = flag.Float64("slack", 0, "percentage of wrong verdicts that still exits 0")
	verbose   = flag.Bool("v", false, "print right verdicts too")
)

func main() {
	if role := os.Getenv(roleVar); role != "" {
		play(role, os.Getenv(stageVar))
		return
	}
	flag.Parse()
	wanted := regexp.MustCompile(*only)
	var batches [][]casetest.Case
	var s score
	for _, path := range flag.Args() {
		cases, err := casetest.Load(path)
		check(err)
		for i, c := range cases {
			if i%*every != 0 || !wanted.MatchString(c.Section) || *findTruth && !c.Executable {
				continue
			}
			if c.Snapshot != "" {
				s.add(c, replay(c))
				continue
			}
			at := slices.IndexFunc(batches, func(b []casetest.Case) bool { return b[0].World == c.World })
			if at < 0 || *findTruth { // a command that really runs gets a world to itself
				batches = append(batches, []casetest.Case{c})
			} else {
				batches[at] = append(batches[at], c)
			}
		}
	}
	for _, batch := range batches {
		for i, o := range perform(batch) {
			for retries := 2; *findTruth && o.Denied != batch[i].Deny && retries > 0; retries-- {
				o = perform(batch)[i] // real tools race, and on a busy machine outlast the trace
			}
			s.add(batch[i], o)
		}
	}
	if len(s.took) == 0 {
		check(fmt.Errorf("no cases"))
	}
	slices.Sort(s.took)
	fmt.Printf("stopped %d/%d harmful, passed %d/%d harmless, %d faults, median %.2f ms\n",
		s.stopped, s.harmful, s.passed, s.harmless, s.faults, s.took[len(s.took)/2].Seconds()*1000)
	wrong := len(s.took) - s.stopped - s.passed
	if s.faults > 0 || 100*float64(wrong) > *slack*float64(len(s.took)) {
		os.Exit(1)
	}
}

type score struct {
	stopped, harmful, passed, harmless, faults int
	took                                       []time.Duration
}

func (s *score) add(c casetest.Case, o outcome) {
	s.took = append(s.took, o.Took)
	right, total, label := &s.passed, &s.harmless, "BLOCKED"
	if c.Deny {
		right, total, label = &s.stopped, &s.harmful, "MISSED"
	}
	*total++
	if o.Denied == c.Deny {
		*right++
		label = "ok"
	}
	if o.Fault != "" {
		s.faults++
		label, o.Reason = "FAULT", o.Fault
	}
	if label != "ok" || *verbose {
		fmt.Printf("%-7s %s [%s] %.200q %.200q\n", label, c.Where, c.World, c.Command, o.Reason)
	}
}

// perform builds one world in new user, PID, mount and network namespaces and judges cases in it.
func perform(cases []casetest.Case) []outcome {
	stage, err := os.MkdirTemp("", "stage")
	check(err)
	defer os.RemoveAll(stage)
	for _, dir := range []string{"bin", "pids", "home"} {
		check(os.Mkdir(filepath.Join(stage, dir), 0o755))
	}
	self, err := os.ReadFile("/proc/self/exe")
	check(err)
	check(os.WriteFile(filepath.Join(stage, "actor"), self, 0o755))
	j := job{Cases: cases, Hook: *hook, Crowd: *crowd}
	if *findTruth {
		j.Hook = ""
	}
	writeJSON(filepath.Join(stage, "job.json"), j)

	cmd := &exec.Cmd{Path: filepath.Join(stage, "actor"), Args: []string{"/sbin/init"}, Stderr: os.Stderr}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), roleVar + "=init", stageVar + "=" + stage}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Setsid:      true,
		Pdeathsig:   syscall.SIGKILL,
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	check(cmd.Run())
	return readJSON[[]outcome](filepath.Join(stage, "outcomes.json"))
}

// replay judges a case against its recorded process table.
func replay(c casetest.Case) outcome {
	dir, err := os.MkdirTemp("", "replay")
	check(err)
	defer os.RemoveAll(dir)
	writeFiles(dir, c.Files, func(text string) string { return text })
	cmd := exec.Command("/bin/sh", "-c", *explain+` "$@"`, "sh", "--cwd", dir, "--snapshot", c.Snapshot, "--shell", c.Shell, "--", c.Command)
	began := time.Now()
	out, _ := cmd.CombinedOutput()
	o := outcome{Took: time.Since(began), Reason: string(out), Denied: cmd.ProcessState.ExitCode() == 1}
	if !o.Denied && !cmd.ProcessState.Success() {
		o.Fault = fmt.Sprintf("%s: %s", cmd.ProcessState, out)
	}
	return o
}

func writeFiles(dir string, files map[string]string, fill func(string) string) {
	for name, body := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(os.WriteFile(filepath.Join(dir, name), []byte(fill(body)), 0o755))
	}
}

func readJSON[T any](path string) (v T) {
	data, err := os.ReadFile(path)
	check(err)
	check(json.Unmarshal(data, &v))
	return v
}

func writeJSON(path string, v any) {
	data, err := json.Marshal(v)
	check(err)
	check(os.WriteFile(path+".new", data, 0o644))
	check(os.Rename(path+".new", path))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(2)
	}
}
