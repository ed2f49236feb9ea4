package boundary

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// deputize takes on a client's settings and runs its command.
func deputize(c conn) error {
	discardSignals()
	want, err := readSettings(c)
	if err != nil {
		return err
	}
	request, err := receiveRequest(c)
	if err != nil {
		return err
	}
	request.place(request.highFiles(want.standing))
	attr := ownSession()
	var pty *innerTerminal
	var resume func(bool)
	var command *child
	if want.terminal != terminalNone {
		if pty, err = adoptTerminal(request); err != nil {
			return fmt.Errorf("cannot give the command its terminal: %w", err)
		}
		attr = &syscall.SysProcAttr{Setpgid: true, Foreground: want.terminal == terminalForeground, Ctty: pty.slave, Pdeathsig: unix.SIGKILL}
		resume = func(foreground bool) { pty.hand(command.pid, foreground) }
	}
	n, err := newNursery(want.assume)
	if err != nil {
		return err
	}
	command, err = n.start(func() (int, error) { return request.start(attr) })
	request.close()
	if err != nil {
		return err
	}
	status, abandoned := n.attend(c, command, resume)
	if pty != nil {
		defer pty.linger()
		pty.finish(abandoned)
	}
	_ = c.send(message{kind: kindEnded, value: uint32(status)})
	return nil
}
