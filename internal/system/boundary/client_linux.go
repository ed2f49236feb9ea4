package boundary

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Run runs argv inside the caller's boundary in place of this process, whose descriptors and
// signals it takes over. It returns the exit status; if a signal ended the command, it ends this process too.
func Run(opts Options, argv []string) (int, error) {
	mechanisms, err := candidates(opts.Mechanism)
	if err != nil {
		return StatusCannotStart, err
	}
	c := client{opts: opts, mechanisms: mechanisms, settings: ownSettings(), signals: make(chan os.Signal, lastSignal)}
	if err := c.start(argv); err != nil {
		return StatusCannotStart, err
	}
	status, err := c.wait()
	if err != nil {
		return StatusCannotStart, err
	}
	if status.Signaled() {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // keep the command's core file
		raise(status.Signal(), status.Signal() == unix.SIGINT && c.terminal.typed(unix.VINTR))
		return 128 + int(status.Signal()), nil
	}
	return status.ExitStatus(), nil
}

type client struct {
	opts       Options
	mechanisms []Mechanism
	settings   settings
	runtime    process
	signals    chan os.Signal
	terminal   *terminal // nil without a controlling terminal
	conn       conn
	keeper     int // the PID of an ephemeral boundary's keeper, a child of this process
}

func (c *client) start(argv []string) error {
	request, err := newRequest(argv)
	if err != nil {
		return err
	}
	if c.runtime, err = callingRuntime(); err != nil {
		return err
	}
	if c.terminal, err = attachTerminal(request); err != nil {
		return &Error{"cannot make a terminal for the command: " + err.Error(), "mount /dev/pts, or run without a terminal, under setsid"}
	}
	if c.terminal != nil {
		c.settings.terminal = c.terminal.mode()
	}
	if len(request.highFiles(c.settings.standing)) > 0 {
		c.settings.highFiles = 1
	}
	const slots = 8
	for slot := range slots {
		if c.conn, err = c.connect(slot); err != nil {
			return err
		}
		switch reply, err := c.submit(request); {
		case err != nil:
			return errLost(err)
		case reply.kind == kindStarted:
			release(request)
			return nil
		case reply.kind != kindRefused:
			return &Error{reply.err().Error(), "check that the command runs without `guardctl exec`"}
		}
		c.conn.Close()
	}
	return &Error{"no boundary of this runtime can grant the caller's limits and priority", "use --ephemeral"}
}

func (c *client) submit(r *request) (message, error) {
	catchSignals(c.signals)
	_, err := c.conn.Write(c.settings.bytes())
	if err == nil {
		err = r.send(c.conn)
	}
	// A keeper that refuses hangs up without reading it all.
	if err != nil && !errors.Is(err, unix.EPIPE) && !errors.Is(err, unix.ECONNRESET) {
		return message{}, err
	}
	return readMessage(c.conn)
}

// release lets go of the command's descriptors, so that a pipe ends when the command closes it.
// Standard error stays, for errors.
func release(r *request) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	for number := range r.files {
		if err == nil && number >= 0 && number != unix.Stderr {
			_ = unix.Dup3(null, number, unix.O_CLOEXEC)
		}
	}
}

// wait relays between this process and the command until the command has ended.
func (c *client) wait() (unix.WaitStatus, error) {
	var lost error
	messages := make(chan message)
	go func() {
		defer close(messages)
		for {
			var m message
			if m, lost = readMessage(c.conn); lost != nil {
				return
			}
			messages <- m
		}
	}()
	if c.settings.terminal == terminalForeground {
		c.terminal.claim()
	}
	defer c.terminal.release()
	for {
		select {
		case sig := <-c.signals:
			c.forward(sig.(unix.Signal))
		case m, ok := <-messages:
			switch {
			case !ok:
				return 0, errLost(lost)
			case m.kind == kindStopped && c.terminal != nil:
				c.followStop(unix.Signal(m.value))
			case m.kind == kindEnded:
				c.awaitKeeper()
				return unix.WaitStatus(m.value), nil
			}
		}
	}
}

func (c *client) forward(sig unix.Signal) {
	switch {
	case sig == unix.SIGWINCH && c.terminal != nil && c.terminal.resize():
	case sig == unix.SIGTSTP && c.terminal == nil:
		// The command leads a session, so the kernel would discard a SIGTSTP.
		c.signal(unix.SIGSTOP)
		raise(unix.SIGTSTP, false)
		c.signal(unix.SIGCONT)
	default:
		c.signal(sig)
	}
}

// signal leaves a failure to send for the reading side to notice.
func (c *client) signal(sig unix.Signal) {
	_ = c.conn.send(message{kind: kindSignal, value: uint32(sig)})
}

// followStop does job control: a command that stopped to use the terminal is given it, and one that was suspended suspends the client.
func (c *client) followStop(sig unix.Signal) {
	wanted := sig == unix.SIGTTIN || sig == unix.SIGTTOU
	if !wanted {
		// Only the user's own key may stop the rest of this group, which can hold the runtime.
		typed := c.terminal.typed(unix.VSUSP)
		if sig == unix.SIGSTOP && !typed {
			return
		}
		held := c.terminal.release()
		raise(unix.SIGTSTP, typed)
		wanted = held && c.terminal.inForeground()
	}
	resume := message{kind: kindResume}
	if wanted {
		c.terminal.claim()
		resume.value = 1
	}
	_ = c.conn.send(resume)
}

// awaitKeeper returns once an ephemeral boundary and all inside it have gone.
func (c *client) awaitKeeper() {
	if c.keeper != 0 {
		_ = unix.Shutdown(int(c.conn), unix.SHUT_RDWR)
		_, _ = retry(func() (int, error) { return unix.Wait4(c.keeper, nil, 0, nil) })
	}
}

func errLost(err error) error {
	cause := "the boundary ended before the command did"
	if !errors.Is(err, io.EOF) && !errors.Is(err, unix.ECONNRESET) {
		cause = fmt.Sprintf("lost the boundary: %v", err)
	}
	return &Error{cause, "it ends with the calling runtime, or when its `guardctl boundary` process is killed; the next command gets a new one"}
}
