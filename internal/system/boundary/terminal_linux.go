package boundary

import (
	"bytes"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A terminal controls only one session, and the command is in another. So the command gets a
// pseudo-terminal of its own: the client copies input to it, and the deputy copies its output back.
//
// The client takes the real terminal at once only if it is the command's input and output.
// Otherwise the command starts in the background of its own, and the stop that follows its
// first read there says that it wants the real one. A pager or a runtime that shares it keeps it until then.
const (
	terminalNone = iota
	terminalBackground
	terminalForeground
)

// A terminal is the client's controlling terminal.
type terminal struct {
	fd, master  int
	input, pipe *os.File // fd and master, for reads that can be interrupted and writes that wait
	direct      bool     // it is the command's input and output

	saved   *unix.Termios // set while it is claimed
	relayed chan struct{}
	keys    [2]atomic.Int64 // when the interrupt and suspend keys were last typed
}

// attachTerminal replaces the controlling terminal in r, if there is one, with a new one like it.
func attachTerminal(r *request) (*terminal, error) {
	const flags = unix.O_RDWR | unix.O_CLOEXEC | unix.O_NOCTTY
	fd, err := unix.Open("/dev/tty", flags|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil
	}
	t := &terminal{fd: fd, direct: isControlling(unix.Stdin) && isControlling(unix.Stdout)}
	if t.master, err = unix.Open("/dev/ptmx", flags|unix.O_NONBLOCK, 0); err != nil {
		return nil, err
	}
	if err := unix.IoctlSetPointerInt(t.master, unix.TIOCSPTLCK, 0); err != nil {
		return nil, err
	}
	slave, err := openSlave(t.master)
	if err != nil {
		return nil, err
	}
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err == nil {
		err = unix.IoctlSetTermios(slave, unix.TCSETS, modes)
	}
	if err != nil {
		return nil, err
	}
	t.resize()
	for number := range r.files {
		if number >= 0 && isControlling(number) {
			r.files[number] = slave
		}
	}
	r.files[fileMaster], r.files[fileSlave] = t.master, slave
	if r.files[fileTerminal], err = unix.Open("/dev/tty", flags, 0); err != nil {
		return nil, err
	}
	t.input, t.pipe = os.NewFile(uintptr(fd), "/dev/tty"), os.NewFile(uintptr(t.master), "/dev/ptmx")
	return t, nil
}

func openSlave(master int) (int, error) {
	fd, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NOCTTY)
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

// isControlling reports whether fd is this process's controlling terminal. A master answers TIOCGSID too.
func isControlling(fd int) bool {
	if _, err := unix.IoctlGetUint32(fd, unix.TIOCGSID); err != nil {
		return false
	}
	_, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	return err != nil
}

func (t *terminal) mode() int64 {
	if t.direct && t.inForeground() {
		return terminalForeground
	}
	return terminalBackground
}

func (t *terminal) inForeground() bool {
	group, err := unix.IoctlGetUint32(t.fd, unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

// resize copies the window's size, and reports whether that tells the command.
func (t *terminal) resize() bool {
	if size, err := unix.IoctlGetWinsize(t.fd, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, size)
	}
	return t.saved != nil
}

// claim starts to pass every key to the command. In the background it stops this process first, like any job.
func (t *terminal) claim() {
	if t.saved != nil {
		return
	}
	_, err := retry(func() (int, error) { return 0, unix.IoctlSetInt(t.fd, unix.TCSBRK, 1) }) // tcdrain, for its SIGTTOU
	modes, modesErr := unix.IoctlGetTermios(t.fd, unix.TCGETS)
	if err != nil || modesErr != nil {
		_, _ = t.pipe.Write([]byte{eofKey}) // the terminal is out of reach for good
		return
	}
	if modes.Lflag&unix.ICANON != 0 {
		t.passTypedLines(modes.Cc[unix.VEOF])
	}
	_ = unix.IoctlSetTermios(t.fd, unix.TCSETS, rawModes(*modes))
	t.resize()
	t.saved, t.relayed = modes, make(chan struct{})
	_ = t.input.SetReadDeadline(time.Time{})
	_ = t.pipe.SetWriteDeadline(time.Time{})
	go t.relay(modes)
}

const eofKey = 'D' & 0x1f

// passTypedLines passes on what was typed ahead, since raw mode would turn an end-of-file into a NUL.
func (t *terminal) passTypedLines(eof byte) {
	var typed []byte
	buffer := make([]byte, 4096)
	for len(typed) < len(buffer) {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(t.fd), Events: unix.POLLIN}}, 0); ready <= 0 {
			break
		}
		n, err := unix.Read(t.fd, buffer)
		if err != nil {
			break
		}
		if typed = append(typed, buffer[:n]...); n == 0 || buffer[n-1] != '\n' {
			typed = append(typed, eof)
		}
	}
	_, _ = unix.Write(t.master, typed)
}

func (t *terminal) relay(modes *unix.Termios) {
	defer close(t.relayed)
	buffer := make([]byte, 4096)
	for {
		n, err := t.input.Read(buffer)
		if err != nil {
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				t.pipe.Close() // pass the hang-up on
			}
			return
		}
		for i, key := range []int{unix.VINTR, unix.VSUSP} {
			if bytes.IndexByte(buffer[:n], modes.Cc[key]) >= 0 {
				t.keys[i].Store(time.Now().UnixNano())
			}
		}
		if _, err := t.pipe.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// typed reports whether the user has just typed the key VINTR or VSUSP.
// Without the relay, its signal would have reached the client's whole group.
func (t *terminal) typed(key int) bool {
	if t == nil {
		return false
	}
	when := &t.keys[0]
	if key == unix.VSUSP {
		when = &t.keys[1]
	}
	return time.Since(time.Unix(0, when.Swap(0))) < 2*time.Second
}

// release undoes claim, and reports whether there was anything to undo.
func (t *terminal) release() bool {
	if t == nil || t.saved == nil {
		return false
	}
	_ = t.input.SetReadDeadline(time.Now())
	_ = t.pipe.SetWriteDeadline(time.Now())
	<-t.relayed
	restoreModes(t.fd, t.saved)
	t.saved = nil
	return true
}

// restoreModes leaves alone a terminal whose modes another program has set since.
func restoreModes(fd int, saved *unix.Termios) {
	if now, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil && *now == *rawModes(*saved) {
		_ = unix.IoctlSetTermios(fd, unix.TCSETS, saved)
	}
}

func rawModes(modes unix.Termios) *unix.Termios {
	modes.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	modes.Oflag &^= unix.OPOST
	modes.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	return &modes
}
