package firewall

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// Probe starts a stand-in runtime inside a real firewall and has its child try to kill it. Nothing is logged.
func Probe(helper []string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	t, err := Start(Launch{
		Helper: helper,
		Path:   self,
		Argv:   slices.Concat(helper, []string{roleProbeRuntime}, helper),
		Env:    func(...int) []string { return os.Environ() },
		Notify: func(string) {},
		probe:  true,
	})
	if err != nil {
		return err
	}
	status := reap(t.PID)
	reap(t.Supervisor)
	switch {
	case status.Signaled():
		return errors.New("the firewall let a command kill a stand-in runtime")
	case status.ExitStatus() != 0:
		return errors.New("the firewall did not answer a stand-in runtime's command with EPERM")
	}
	return nil
}

func probeRuntime(helper []string) error {
	command := exec.Cmd{Path: self, Args: append(helper, roleProbeCommand), SysProcAttr: &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}}
	runtime.LockOSThread()
	command.Env = append(os.Environ(), fmt.Sprint(probeVar, "=", os.Getpid()))
	return command.Run()
}

// probeVar holds the stand-in's PID, so that the command can hit no other parent.
const probeVar = "GUARDCTL_PROBE"

func probeCommand() error {
	parent := os.Getppid()
	if os.Getenv(probeVar) != fmt.Sprint(parent) {
		return errNotForUsers
	}
	if err := unix.Kill(parent, unix.SIGKILL); !errors.Is(err, unix.EPERM) {
		return errors.New("the signal was not refused")
	}
	return nil
}
