package boundary

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// connect reaches the runtime's boundary, and founds it first if there is none.
func (c *client) connect(slot int) (conn, error) {
	if c.opts.Ephemeral {
		return c.foundFirst(func(m Mechanism) (conn, error) { return c.found(m, "", -1) })
	}
	dir, err := makeSocketDir()
	if err != nil {
		return 0, err
	}
	address := addressOf(dir, c.runtime)
	if existing, ok := c.join(address, slot); ok {
		return existing, nil
	}
	lock, err := lockDir(dir)
	if err != nil {
		return 0, err
	}
	defer unix.Close(lock)
	if existing, ok := c.join(address, slot); ok {
		return existing, nil
	}
	sweep(dir)
	return c.foundFirst(func(m Mechanism) (conn, error) {
		founded, err := c.found(m, address.socket(m, slot), lock)
		if err == nil {
			c.mark(address.socket(m, slot))
		}
		return founded, err
	})
}

func (c *client) join(address address, slot int) (conn, bool) {
	for _, m := range c.mechanisms {
		if existing, err := dial(address.socket(m, slot)); err == nil {
			c.mark(address.socket(m, slot))
			return existing, true
		}
	}
	return 0, false
}

// mark notes that the runtime itself, not one of its commands, has called a stand-in.
// It may fail: without the mark the hook only denies more.
func (c *client) mark(socket string) {
	if c.opts.AsShell && c.runtime.pid == os.Getppid() {
		_ = unix.Mknod(shellMark(socket), unix.S_IFREG|0o600, 0)
	}
}

// foundFirst founds a boundary with the first mechanism that works.
func (c *client) foundFirst(found func(Mechanism) (conn, error)) (conn, error) {
	var causes []string
	for _, m := range c.mechanisms {
		founded, err := found(m)
		if err == nil {
			if c.opts.Founded != nil {
				c.opts.Founded(Founding{Mechanism: m, RuntimePID: c.runtime.pid, Passed: causes})
			}
			return founded, nil
		}
		if _, final := errors.AsType[*Error](err); final {
			return 0, err
		}
		causes = append(causes, fmt.Sprintf("%s isolation is unavailable: %v", m, err))
	}
	return 0, &Error{strings.Join(causes, "; "), c.wayRound()}
}

// wayRound names another mechanism only if that really works here.
func (c *client) wayRound() string {
	all, _ := candidates(Auto)
	for _, m := range all {
		if !slices.Contains(c.mechanisms, m) && c.canFound(m) {
			return fmt.Sprintf("use --isolate %s, which works here, or --isolate auto", m)
		}
	}
	return "neither mechanism works here: landlock needs Linux 6.12 with Landlock enabled, and pidns needs user namespaces, " +
		"which Docker and Ubuntu 24.04 refuse by default; " + hintHook
}

func (c *client) canFound(m Mechanism) bool {
	trial := client{runtime: c.runtime}
	var err error
	trial.conn, err = trial.found(m, "", -1)
	if err != nil {
		return false
	}
	trial.awaitKeeper()
	trial.conn.Close()
	return true
}

// The descriptors that a keeper starts with. A deputy has only the first.
const (
	fdClient  = 3 + iota
	fdRuntime // a pidfd
	fdMounts  // the founder's mount namespace, held so that its number, part of the address, is not reused
	fdLock    // on the socket's directory
	fdEnd
)

// found starts a keeper, and returns a connection to it once it is ready.
func (c *client) found(m Mechanism, socket string, lock int) (conn, error) {
	runtime, err := c.runtime.watch()
	if err != nil {
		return 0, err
	}
	defer unix.Close(runtime)
	mounts, err := unix.Open("/proc/self/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(mounts)
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	ours, files := conn(pair[0]), []int{pair[1], runtime, mounts, lock}
	if socket == "" {
		c.keeper, err = startKeeper(m, socket, files)
	} else {
		err = startDetached(m, socket, files)
	}
	unix.Close(pair[1])
	if err == nil {
		err = awaitReady(ours)
	}
	if err != nil {
		ours.Close()
		return 0, err
	}
	return ours, nil
}

func awaitReady(c conn) error {
	switch reply, err := readMessage(c); {
	case err != nil:
		return errors.New("its keeper ended while starting")
	case reply.kind != kindReady:
		return reply.err()
	}
	return nil
}

// startDetached goes through a short-lived founder, so that a runtime which
// kills the first command's whole tree does not take the boundary with it.
func startDetached(m Mechanism, socket string, files []int) error {
	founder, err := startRole(&syscall.SysProcAttr{Setsid: true}, files, roleFounder, string(m), socket)
	if err == nil {
		_, err = retry(func() (int, error) { return unix.Wait4(founder, nil, 0, nil) })
	}
	return err
}

func startKeeper(m Mechanism, socket string, files []int) (int, error) {
	if m != PIDNS {
		return startRole(&syscall.SysProcAttr{Setsid: true}, files, roleKeeper, string(m), socket)
	}
	pid, err := startRole(newNamespaces(), files, roleKeeper, string(m), socket)
	if err != nil {
		return 0, fmt.Errorf("cannot make the namespaces: %w", explainNamespaces(err))
	}
	return pid, nil
}

// roleName is what the process table calls each role.
const roleName = "guardctl"

const (
	roleFounder = "founder"
	roleKeeper  = "keeper"
	roleDeputy  = "deputy"
	roleProbe   = "probe"
)

// startRole starts this program again with files from descriptor 3 on, and nothing else of the caller's.
func startRole(sys *syscall.SysProcAttr, files []int, args ...string) (int, error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(null)
	attr := &syscall.ProcAttr{Dir: "/", Env: []string{"GOMAXPROCS=2"}, Sys: sys}
	for _, fd := range append([]int{null, null, null}, files...) {
		if fd < 0 {
			fd = null
		}
		attr.Files = append(attr.Files, uintptr(fd))
	}
	return syscall.ForkExec("/proc/self/exe", append([]string{roleName, RoleCommand}, args...), attr)
}

// Serve plays one of the roles that [Run] starts.
func Serve(args []string, watcher Watcher) error {
	if len(args) == 3 && args[0] == roleProbe {
		return probe(args[1], args[2])
	}
	if _, err := conn(fdClient).peer(); err != nil || len(args) == 0 {
		return errNotByHand
	}
	for fd := fdClient; fd < fdEnd; fd++ {
		unix.CloseOnExec(fd)
	}
	_ = writeProc("self/comm", roleName) // it would be "exe"
	var err error
	switch {
	case args[0] == roleFounder && len(args) == 3:
		_, err = startKeeper(Mechanism(args[1]), args[2], []int{fdClient, fdRuntime, fdMounts, fdLock})
	case args[0] == roleKeeper && len(args) == 3:
		err = keep(Mechanism(args[1]), args[2], watcher)
	case args[0] == roleDeputy:
		err = deputize(fdClient)
	default:
		err = errNotByHand
	}
	if err != nil {
		_ = conn(fdClient).send(failure(err))
	}
	return err
}

var errNotByHand = errors.New("only `guardctl exec` starts this command")
