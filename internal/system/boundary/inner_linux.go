package boundary

import (
	"bytes"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// An innerTerminal is the command's terminal, as its deputy holds it.
type innerTerminal struct {
	master, slave int
	outer         int // the client's terminal
	modes         *unix.Termios

	copying sync.Mutex
	closed  chan struct{}
}

// adoptTerminal takes the terminal out of r, makes it this session's, and starts to copy its output.
func adoptTerminal(r *request) (*innerTerminal, error) {
	t := &innerTerminal{master: r.files[fileMaster], slave: r.files[fileSlave], outer: r.files[fileTerminal], closed: make(chan struct{})}
	for _, key := range []int{fileMaster, fileSlave, fileTerminal} {
		delete(r.files, key)
	}
	var err error
	if t.modes, err = unix.IoctlGetTermios(t.slave, unix.TCGETS); err != nil {
		return nil, err
	}
	if err := unix.IoctlSetInt(t.slave, unix.TIOCSCTTY, 0); err != nil {
		return nil, err
	}
	go t.relay()
	return t, nil
}

// hand puts the command's group in the foreground, or takes it out.
func (t *innerTerminal) hand(group int, foreground bool) {
	if !foreground {
		group = unix.Getpgrp()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer maskSignals(unix.SIG_SETMASK, maskSignals(unix.SIG_BLOCK, setOf(unix.SIGTTOU)))
	_ = unix.IoctlSetPointerInt(t.slave, unix.TIOCSPGRP, group)
}

// relay copies output until nothing has the terminal open, or the outer one hangs up.
func (t *innerTerminal) relay() {
	watched := []unix.PollFd{{Fd: int32(t.master), Events: unix.POLLIN}, {Fd: int32(t.outer)}}
	for {
		_, _ = retry(func() (int, error) { return unix.Poll(watched, -1) })
		if !t.copyPending() || watched[1].Revents != 0 {
			break
		}
	}
	t.copying.Lock()
	defer t.copying.Unlock()
	unix.Close(t.master)
	t.master = -1
	close(t.closed)
}

// copyPending copies the output that is waiting, and reports whether more can come.
func (t *innerTerminal) copyPending() bool {
	t.copying.Lock()
	defer t.copying.Unlock()
	const moreThanATerminalHolds = 256 << 10
	var buffer [4096]byte
	for copied := 0; copied < moreThanATerminalHolds; {
		n, err := retry(func() (int, error) { return unix.Read(t.master, buffer[:]) })
		if n <= 0 {
			return errors.Is(err, unix.EAGAIN)
		}
		t.write(buffer[:n])
		copied += n
	}
	return true
}

func (t *innerTerminal) write(output []byte) {
	const addsReturns = unix.OPOST | unix.ONLCR
	if modes, err := unix.IoctlGetTermios(t.outer, unix.TCGETS); err == nil && modes.Oflag&addsReturns == addsReturns {
		output = bytes.ReplaceAll(output, []byte("\r\n"), []byte("\n"))
	}
	for len(output) > 0 {
		n, err := retry(func() (int, error) { return unix.Write(t.outer, output) })
		if err != nil {
			return
		}
		output = output[n:]
	}
}

// finish follows the command's end. A client that was killed could not restore its terminal.
func (t *innerTerminal) finish(abandoned bool) {
	t.hand(0, false)
	t.copyPending()
	if abandoned {
		restoreModes(t.outer, t.modes)
	}
}

// linger keeps copying for as long as something that the command left running has the terminal open.
func (t *innerTerminal) linger() {
	unix.Close(t.slave)
	<-t.closed
}
