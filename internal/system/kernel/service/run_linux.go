package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// Run serves until ctx ends. It listens only once a real signal has been refused. The programs go when the process does.
func Run(ctx context.Context, log io.Writer) error {
	if err := checkPlace(); err != nil {
		return err
	}
	if err := claimSocketDir(); err != nil {
		return err
	}
	k, err := bpf.Load()
	if err != nil {
		return fmt.Errorf("cannot load the eBPF programs: %w", err)
	}
	debug.FreeOSMemory() // the kernel's types took most of it
	r := newRegistry(k, k.Mechanism)
	inherited, err := k.Inherit()
	if err != nil {
		return fmt.Errorf("cannot read the last service's sessions: %w", err)
	}
	if err := prove(k, r.self.id); err != nil {
		return fmt.Errorf("the eBPF programs (%s) are attached, but %w", k.Mechanism, err)
	}
	resumed := r.resume(inherited)
	go func() {
		for {
			k.AwaitEvent()
			r.Lock()
			r.fileEvents()
			r.Unlock()
		}
	}()
	listener, err := listen()
	if err != nil {
		return err
	}
	fmt.Fprintf(log, "guardctl: the kernel service is on (%s), and refused a stand-in's signal; sessions covered again: %d\n", k.Mechanism, resumed)
	notifySystemd()
	context.AfterFunc(ctx, func() { listener.Close() })
	r.serve(listener)
	return nil
}

func checkPlace() error {
	const firstPIDNamespace = "pid:[4026531836]" // PROC_PID_INIT_INO
	if os.Geteuid() != 0 {
		return ErrNotRoot
	}
	namespace, _ := os.Readlink(procfs.Self + "/ns/pid")
	if namespace != firstPIDNamespace {
		return errors.New("the kernel service must run on the host, not in a container's PID namespace")
	}
	return nil
}

// prove makes this process a runtime for a moment, and has a child signal it.
func prove(k *bpf.Kernel, self bpf.ID) error {
	pair := bpf.Pair{Session: self, Process: self}
	if err := k.Protect(pair, bpf.Runtime); err != nil {
		return fmt.Errorf("cannot protect a stand-in: %w", err)
	}
	defer k.Release(pair)
	standIn := exec.Command(procfs.Self+"/exe", "service", "--"+StandInFlag)
	if output, err := standIn.CombinedOutput(); err != nil {
		return fmt.Errorf("the stand-in failed: %w: %s", err, output)
	}
	if !slices.ContainsFunc(k.TakeEvents(), func(e bpf.Event) bool { return e.Target == pair && e.IsRefused != 0 }) {
		return errors.New("they did not report the stand-in's signal")
	}
	return nil
}

// StandIn sends its parent a signal that a Go program ignores, and fails unless that is refused.
func StandIn() error {
	self, _ := os.Stat(procfs.Self + "/exe")
	parent, _ := os.Stat(procfs.Dir(os.Getppid()) + "/exe")
	if !os.SameFile(self, parent) {
		return errors.New("only the kernel service starts a stand-in")
	}
	if !errors.Is(unix.Kill(os.Getppid(), unix.SIGUSR1), unix.EPERM) {
		return errors.New("its signal was not refused")
	}
	return nil
}

func notifySystemd() {
	conn, err := net.Dial("unixgram", os.Getenv("NOTIFY_SOCKET"))
	if err != nil {
		return
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "READY=1")
}
