package boundary

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A nursery starts, signals and reaps the children of this process. It signals a child only
// while it is unreaped, so the PID cannot have passed to another process.
type nursery struct {
	thread chan func()

	// isSpared knows a descendant that is no command, and outlives the boundary. It may be nil.
	isSpared func(pid int) bool

	mu       sync.Mutex
	children map[int]*child
	closed   bool
}

type child struct {
	pid     int
	stopped chan unix.Signal
	ended   chan unix.WaitStatus
}

// newNursery runs prepare on the thread that will be the parent of every child. That is never the main thread.
func newNursery(prepare func() error) (*nursery, error) {
	n := &nursery{thread: make(chan func()), children: map[int]*child{}}
	prepared := make(chan error)
	go n.serveThread(func() { prepared <- prepare() })

	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	go func() {
		for range exits {
			n.mu.Lock()
			n.reap()
			n.mu.Unlock()
		}
	}()
	return n, <-prepared
}

func (n *nursery) serveThread(first func()) {
	runtime.LockOSThread()
	if unix.Gettid() == os.Getpid() {
		go n.serveThread(first)
		select {} // keep the main thread taken
	}
	first()
	for work := range n.thread {
		work()
	}
}

// start calls fork on the prepared thread, and watches the child whose PID it returns.
func (n *nursery) start(fork func() (int, error)) (*child, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return nil, errors.New("the boundary is ending")
	}
	c := &child{stopped: make(chan unix.Signal, 1), ended: make(chan unix.WaitStatus, 1)}
	forked := make(chan error)
	n.thread <- func() {
		var err error
		c.pid, err = fork()
		forked <- err
	}
	if err := <-forked; err != nil {
		return nil, err
	}
	n.children[c.pid] = c
	return c, nil
}

func (n *nursery) signal(c *child, sig unix.Signal) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.children[c.pid] != c {
		return
	}
	if !reachesGroup(sig) || unix.Kill(-c.pid, sig) != nil {
		_ = unix.Kill(c.pid, sig)
	}
}

// reap collects every child that has ended, and reports whether any is left. The caller holds the lock.
func (n *nursery) reap() bool {
	for {
		var status unix.WaitStatus
		pid, err := retry(func() (int, error) { return unix.Wait4(-1, &status, unix.WNOHANG|unix.WUNTRACED|unix.WALL, nil) })
		if pid <= 0 {
			return err == nil
		}
		switch c := n.children[pid]; {
		case c == nil: // an adopted orphan
		case status.Stopped():
			select {
			case c.stopped <- status.StopSignal():
			default:
			}
		default:
			delete(n.children, pid)
			c.ended <- status
		}
	}
}

// How long processes get between SIGTERM and SIGKILL, and how long the keeper waits for them in all.
const (
	grace    = 500 * time.Millisecond
	patience = 5 * time.Second
)

// inside reaps, and lists the descendants that are left to end. The caller holds the lock.
func (n *nursery) inside() []process {
	if !n.reap() {
		return nil
	}
	return descendants(n.isSpared)
}

// endAll ends every descendant that is not spared. None can slip away, since this process adopts those whose parent dies.
func (n *nursery) endAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	for _, p := range n.inside() {
		p.signal(unix.SIGTERM, unix.SIGCONT)
	}
	for start := time.Now(); time.Since(start) < patience; time.Sleep(5 * time.Millisecond) {
		left := n.inside()
		if len(left) == 0 {
			return
		}
		if time.Since(start) > grace {
			for _, p := range left {
				p.signal(unix.SIGKILL)
			}
		}
	}
}

// attend passes the client's signals to a child, and the child's stops to the client, until the
// child ends. If the client goes first, it kills the child's group and reports abandoned.
func (n *nursery) attend(c conn, command *child, resume func(foreground bool)) (status unix.WaitStatus, abandoned bool) {
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for {
			m, err := readMessage(c)
			switch {
			case err != nil:
				n.signal(command, unix.SIGKILL)
				return
			case m.kind == kindSignal:
				n.signal(command, unix.Signal(m.value))
			case m.kind == kindResume && resume != nil:
				resume(m.value == 1)
				n.signal(command, unix.SIGCONT)
			}
		}
	}()
	_ = c.send(message{kind: kindStarted})
	for {
		select {
		case sig := <-command.stopped:
			_ = c.send(message{kind: kindStopped, value: uint32(sig)})
		case <-gone:
			return <-command.ended, true
		case status := <-command.ended:
			_ = unix.Shutdown(int(c), unix.SHUT_RD) // the reader must be gone before c is closed
			<-gone
			return status, false
		}
	}
}
