package main

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// statusNoProc is how the terminal says that the namespace cannot have a /proc of its own, as in a container.
const statusNoProc = 3

// runInNamespace returns errors.ErrUnsupported if nothing was run.
func runInNamespace() error {
	terminal := exec.Command("/proc/self/exe", terminalPart)
	terminal.Stdout = os.Stdout
	terminal.Stderr = os.Stderr
	terminal.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	err := terminal.Run()
	if terminal.ProcessState == nil || terminal.ProcessState.ExitCode() == statusNoProc {
		return errors.ErrUnsupported
	}
	return err
}

// playTerminal is the namespace's first process.
func playTerminal() error {
	if os.Getpid() != 1 || syscall.Mount("proc", "/proc", "proc", 0, "") != nil {
		os.Exit(statusNoProc)
	}
	return runAgent()
}
