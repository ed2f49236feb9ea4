package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	machineVar = "GUARDCTL_BENCH_PROCESSES"
	port       = 3000
)

// A machine is a set of private namespaces with a known number of processes. Its first process
// stands for the runtime: it has "vite" in its prompt, listens on the port, and starts each job.
type machine struct {
	cmd      *exec.Cmd
	input    io.Closer
	jobs     *gob.Encoder
	outcomes *gob.Decoder
}

type job struct {
	Argv  []string
	Stdin string
}

type outcome struct {
	Elapsed time.Duration
	CPU     time.Duration // user and system, with that of the children that it waited for
	PeakKiB int64
	Status  int
	Output  string
}

func startMachine(home string, processes int) (*machine, error) {
	cmd := exec.Command("/proc/self/exe", "fix the vite build")
	cmd.Args[0], cmd.Dir, cmd.Stderr = "agent", home, os.Stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, machineVar + "=" + strconv.Itoa(processes)}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		return nil, fmt.Errorf("cannot make private namespaces: %w", err)
	}
	return &machine{cmd, input, gob.NewEncoder(input), gob.NewDecoder(output)}, nil
}

func (m *machine) run(j job) (outcome, error) {
	var o outcome
	if err := m.jobs.Encode(j); err != nil {
		return o, err
	}
	err := m.outcomes.Decode(&o)
	return o, err
}

// stop ends the first process, and with it the kernel ends the rest.
func (m *machine) stop() {
	m.input.Close()
	_ = m.cmd.Wait()
}

func serveMachine(size string) error {
	processes, err := strconv.Atoi(size)
	if err != nil || os.Getpid() != 1 {
		return errors.New("unset " + machineVar)
	}
	if err := furnish(processes); err != nil {
		return err
	}
	jobs, outcomes := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var j job
		if jobs.Decode(&j) != nil {
			return nil
		}
		o, err := j.time()
		if err == nil {
			err = outcomes.Encode(o)
		}
		if err != nil {
			return err
		}
	}
}

// furnish fills the process table. One of the idle processes is the agent's own vite, so that a denial has a command to suggest.
func furnish(processes int) error {
	listener, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	err = errors.Join(err, unix.Bind(listener, &unix.SockaddrInet4{Port: port}), unix.Listen(listener, 1),
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), unix.Mount("proc", "/proc", "proc", 0, ""))
	for i := 1; i < processes && err == nil; i++ {
		idle := exec.Command("sleep", "86400")
		if i == 1 {
			idle.Args[0] = "node_modules/vite/sleep"
		}
		if err = idle.Start(); err == nil {
			err = idle.Process.Release() // its pidfd would be one more descriptor to read
		}
	}
	return err
}

// time runs the job on files in memory, so that no goroutine has to be scheduled to feed it.
func (j job) time() (outcome, error) {
	input, inputErr := memoryFile(j.Stdin)
	output, outputErr := memoryFile("")
	if err := errors.Join(inputErr, outputErr); err != nil {
		return outcome{}, err
	}
	defer input.Close()
	defer output.Close()
	cmd := exec.Command(j.Argv[0], j.Argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = input, output, output
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if cmd.ProcessState == nil {
		return outcome{}, err
	}
	var text strings.Builder
	_, err = io.Copy(&text, io.NewSectionReader(output, 0, 4096))
	state := cmd.ProcessState
	return outcome{
		Elapsed: elapsed,
		CPU:     state.UserTime() + state.SystemTime(),
		PeakKiB: state.SysUsage().(*syscall.Rusage).Maxrss,
		Status:  state.ExitCode(),
		Output:  text.String(),
	}, err
}

func memoryFile(content string) (*os.File, error) {
	fd, err := unix.MemfdCreate("bench", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "bench")
	_, err = file.WriteAt([]byte(content), 0)
	return file, err
}
