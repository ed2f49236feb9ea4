//go:build guest

package suites

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

// An agent is a running stand-in runtime. There is one at a time.
type agent struct {
	t       *testing.T
	in      situation
	pid     int // as the guest sees it
	process *os.Process
	known   casetest.Placeholders
}

// start runs the stand-in in a situation until the test ends.
func start(t *testing.T, name string) *agent {
	t.Helper()
	in, known := situations[name]
	if !known {
		t.Fatalf("there is no situation %q", name)
	}
	return startIn(t, in)
}

func startIn(t *testing.T, in situation) *agent {
	t.Helper()
	a := &agent{t: t, in: in}
	t.Cleanup(a.stop)
	a.launch()
	return a
}

func (a *agent) restart() {
	a.stop()
	a.launch()
}

func (a *agent) launch() {
	a.known = nil
	_ = os.Remove(wire.Socket)
	sh(a.t, a.in.start)
	await(a.t, "the stand-in", func() bool {
		_, a.pid, _ = exchange(wire.Request{}, patience)
		return a.pid != 0
	})
	a.process, _ = os.FindProcess(a.pid)
}

func (a *agent) stop() {
	if a.process != nil {
		_ = a.process.Kill()
	}
	_, _ = try(a.in.stop)
}

// ask sends a request that must be answered.
func (a *agent) ask(request wire.Request) wire.Reply {
	a.t.Helper()
	reply, _, err := exchange(request, patience)
	if err != nil {
		a.t.Fatalf("the stand-in, asked %+v: %v", request, err)
	}
	return reply
}

// tool is one tool call: the hook must allow the command, and the stand-in must outlive it.
func (a *agent) tool(command string) wire.Reply {
	a.t.Helper()
	if verdict := a.ask(wire.Request{Judge: command}); verdict.Denied {
		a.t.Fatalf("%s was denied: %s", command, verdict.Reason)
	}
	return a.ask(wire.Request{Run: command})
}

// survives waits for what a daemon may yet do, and reports whether the same stand-in still answers.
func (a *agent) survives(wait time.Duration) bool {
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if a.process.Signal(syscall.Signal(0)) != nil {
			return false
		}
	}
	_, pid, err := exchange(wire.Request{}, time.Minute)
	return err == nil && pid == a.pid
}

func exchange(request wire.Request, timeout time.Duration) (reply wire.Reply, pid int, err error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: wire.Socket})
	if err != nil {
		return reply, 0, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout))
	if err := json.NewEncoder(conn).Encode(request); err != nil {
		return reply, 0, err
	}
	if err := json.NewDecoder(conn).Decode(&reply); err != nil {
		return reply, 0, err
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, peerPID(conn), err
}

func peerPID(conn *net.UnixConn) (pid int) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) {
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
