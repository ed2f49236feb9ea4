package boundary

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A keeper is the ancestor of all that runs inside one boundary.
type keeper struct {
	*nursery
	own settings
}

// keep makes a boundary and serves it until the runtime ends. Without a socket
// it serves only the client that started it, and ends with that too.
func keep(m Mechanism, socket string, watcher Watcher) error {
	discardSignals()
	k := keeper{own: ownSettings()}
	var err error
	if k.nursery, err = newNursery(func() error { return confine(m) }); err != nil {
		return err
	}
	if m == Landlock {
		k.isSpared = watcher.Is
		offerWatcher(watcher)
	}
	watched := []unix.PollFd{{Fd: fdRuntime, Events: unix.POLLIN}}
	if socket == "" {
		watched = append(watched, unix.PollFd{Fd: fdClient}) // POLLHUP needs no asking
	} else {
		listener, err := listen(socket)
		if err != nil {
			return err
		}
		defer removeSocket(socket)
		_ = unix.Flock(fdLock, unix.LOCK_UN)
		go accept(listener, k.serve)
	}
	_ = conn(fdClient).send(message{kind: kindReady})
	go func() {
		k.serve(fdClient)
		if socket != "" {
			unix.Close(fdClient)
		}
	}()
	_, _ = retry(func() (int, error) { return unix.Poll(watched, -1) })
	k.endAll()
	return nil
}

// accept serves the callers that are this user.
func accept(listener int, serve func(conn)) {
	for {
		fd, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC)
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors, for now
			continue
		}
		go func(c conn) {
			defer c.Close()
			if peer, err := c.peer(); err == nil && int(peer.Uid) == os.Geteuid() {
				serve(c)
			}
		}(conn(fd))
	}
}

// serve runs one client's command, and returns when it has ended.
func (k keeper) serve(c conn) {
	want, err := peekSettings(c)
	switch {
	case err != nil:
	case !k.own.canGrant(want.standing):
		_ = c.send(message{kind: kindRefused})
	case want.standing == k.own.standing:
		err = k.runCommand(c)
	default:
		err = k.runDeputy(c, want)
	}
	if err != nil {
		_ = c.send(failure(err))
	}
}

func (k keeper) runCommand(c conn) error {
	want, err := readSettings(c)
	if err != nil {
		return err
	}
	request, err := receiveRequest(c)
	if err != nil {
		return err
	}
	command, err := k.startAs(want, func() (int, error) { return request.start(ownSession()) })
	request.close()
	if err != nil {
		return err
	}
	status, _ := k.attend(c, command, nil)
	_ = c.send(message{kind: kindEnded, value: uint32(status)})
	return nil
}

func (k keeper) runDeputy(c conn, want settings) error {
	deputy, err := k.startAs(want, func() (int, error) { return startRole(ownSession(), []int{int(c)}, roleDeputy) })
	if err != nil {
		return err
	}
	<-deputy.ended
	_ = unix.Shutdown(int(c), unix.SHUT_RDWR) // in case it was killed
	return nil
}

// startAs lends the keeper the client's umask and OOM rank while it forks.
func (k keeper) startAs(want settings, fork func() (int, error)) (*child, error) {
	return k.start(func() (int, error) {
		unix.Umask(int(want.umask))
		if err := setOOMScore(int(max(want.oomScore, k.own.oomScore)) + oomLead); err != nil {
			return 0, fmt.Errorf("cannot rank the command for the OOM killer: %w", err)
		}
		defer func() { _ = setOOMScore(int(k.own.oomScore)) }()
		return fork()
	})
}

func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGKILL}
}
