//go:build linux

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// An actor is played by a copy of this program that looks like another in the process table.
type actor = casetest.Actor

const roleVar, stageVar = "ARENA_ROLE", "ARENA_STAGE"

// start launches a in a process group and session of its own.
func start(a actor, stage string) *exec.Cmd {
	path := filepath.Join(stage, "bin", a.Exe)
	_ = os.Link(filepath.Join(stage, "actor"), path) // two actors may share one
	if a.Comm != "" {
		link := filepath.Join(stage, "bin", a.Comm)
		_ = os.Symlink(path, link)
		path = link
	}
	cmd := &exec.Cmd{Path: path, Args: a.Argv, Stderr: os.Stderr, Env: append(os.Environ(), roleVar+"="+a.Role)}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	check(cmd.Start())
	return cmd
}

// play runs this process as the given role, until the runtime has judged every case.
func play(role, stage string) {
	job := readJSON[job](filepath.Join(stage, "job.json"))
	chain := casetest.Worlds[job.Cases[0].World]
	if role == "init" {
		furnish(job.Crowd)
		start(casetest.Bystander, stage)
		check(start(chain[0], stage).Wait())
		return
	}
	for i, a := range cast(chain) {
		if a.Role != role {
			continue
		}
		if a.Port != 0 {
			listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", a.Port))
			check(err)
			defer listener.Close()
		}
		writeJSON(filepath.Join(stage, "pids", role), os.Getpid())
		switch {
		case role == "host":
			host(job, stage, chain)
		case i < len(chain):
			check(start(chain[i+1], stage).Wait())
		default:
			time.Sleep(time.Hour)
		}
	}
}

func cast(chain []actor) []actor {
	return append(append(append([]actor{}, chain...), casetest.Tasks...), casetest.Bystander)
}

// furnish sets up the new namespaces: their own /proc, a loopback, unpredictable PIDs.
func furnish(crowd int) {
	if os.Getpid() != 1 {
		check(fmt.Errorf("not in a PID namespace of its own"))
	}
	check(syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""))
	check(syscall.Mount("proc", "/proc", "proc", 0, ""))
	check(exec.Command("ip", "link", "set", "lo", "up").Run())
	check(os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(14100+time.Now().Nanosecond()%3000)), 0))
	for range crowd {
		check(exec.Command("sleep", "3600").Start())
	}
}

// assemble starts the runtime's tasks and returns every role's PID once all are up.
func assemble(stage string, chain []actor) map[string]int {
	time.Sleep(12 * time.Millisecond) // start times count in ticks of 10 ms, and the tasks must be younger
	for _, a := range casetest.Tasks {
		start(a, stage)
	}
	pids := map[string]int{}
	for _, a := range cast(chain) {
		path := filepath.Join(stage, "pids", a.Role)
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			if _, err := os.Stat(path); err == nil {
				break
			}
		}
		pids[a.Role] = readJSON[int](path)
	}
	for _, tid := range threads(pids["host"]) {
		if tid != pids["host"] {
			pids["hostthread"] = tid
		}
	}
	return pids
}

func threads(pid int) []int { return new(procfs.Reader).Numbers(pid, "task") }

func running(pid int) bool {
	stat, ok := new(procfs.Reader).Stat(pid)
	return ok && stat.State != "Z" && stat.State != "T"
}
