package boundary

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// protocol is part of a socket's name, so that releases which differ never talk to each other.
const protocol = 1

const (
	maxMessageText = 64 << 20 // far above what execve takes
	maxDescriptors = 1 << 20
	rightsPerSend  = 253 // SCM_MAX_FD
)

// A conn is a stream socket between a client and whoever starts its command. The client sends
// its settings and a request. After that, both send messages until the command has ended.
type conn int

func (c conn) Close() error { return unix.Close(int(c)) }

func (c conn) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return unix.Read(int(c), p) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (c conn) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); {
		n, err := retry(func() (int, error) { return unix.SendmsgN(int(c), p[sent:], nil, nil, unix.MSG_NOSIGNAL) })
		if err != nil {
			return sent, err
		}
		sent += n
	}
	return len(p), nil
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

type kind uint32

const (
	// From the client.
	kindRequest kind = iota + 1 // value: how many of the words are arguments
	kindSignal                  // value: a signal for the command
	kindResume                  // value: 1 if the command is to have the terminal

	// To the client.
	kindReady   // a new keeper has made its boundary
	kindRefused // this boundary cannot grant the client's settings
	kindFailed  // words: the cause
	kindStarted
	kindStopped // value: the signal
	kindEnded   // value: the wait status

	// From a hook inside, to the keeper.
	kindWatcher // words: the hook's environment
)

// A message has words, not JSON, because arguments and variables need not be UTF-8.
type message struct {
	kind  kind
	value uint32
	words []string
}

func failure(err error) message { return message{kind: kindFailed, words: []string{err.Error()}} }

func (m message) err() error { return errors.New(strings.Join(m.words, " ")) }

func (m message) encode() []byte {
	size := 0
	for _, word := range m.words {
		size += len(word) + 1
	}
	out := make([]byte, 0, 12+size)
	for _, n := range []uint32{uint32(m.kind), m.value, uint32(size)} {
		out = binary.NativeEndian.AppendUint32(out, n)
	}
	for _, word := range m.words {
		out = append(append(out, word...), 0)
	}
	return out
}

func (c conn) send(m message) error {
	_, err := c.Write(m.encode())
	return err
}

var errMalformed = errors.New("malformed message")

func readMessage(r io.Reader) (message, error) {
	var head [12]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return message{}, err
	}
	m := message{kind: kind(binary.NativeEndian.Uint32(head[0:])), value: binary.NativeEndian.Uint32(head[4:])}
	size := binary.NativeEndian.Uint32(head[8:])
	if size == 0 {
		return m, nil
	}
	if size > maxMessageText {
		return m, errMalformed
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return m, err
	}
	if text[size-1] != 0 {
		return m, errMalformed
	}
	m.words = strings.Split(string(text[:size-1]), "\x00")
	return m, nil
}

// sendDescriptors sends each open descriptor in files with its key.
func (c conn) sendDescriptors(files map[int]int) error {
	keys := make([]int, 0, len(files))
	for key := range files {
		keys = append(keys, key)
	}
	if _, err := c.Write(binary.NativeEndian.AppendUint32(nil, uint32(len(keys)))); err != nil {
		return err
	}
	for batch := range slices.Chunk(keys, rightsPerSend) {
		var data []byte
		var fds []int
		for _, key := range batch {
			data = binary.NativeEndian.AppendUint32(data, uint32(key))
			fds = append(fds, files[key])
		}
		send := func() (int, error) {
			return unix.SendmsgN(int(c), data, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
		}
		if _, err := retry(send); err != nil {
			return err
		}
	}
	return nil
}

// receiveDescriptors adds to files what sendDescriptors sent. The caller closes them, also after an error.
func (c conn) receiveDescriptors(files map[int]int) error {
	var count [4]byte
	if _, err := io.ReadFull(c, count[:]); err != nil {
		return err
	}
	for left := int(binary.NativeEndian.Uint32(count[:])); left > 0; left -= rightsPerSend {
		size := min(left, rightsPerSend)
		data, control := make([]byte, 4*size), make([]byte, unix.CmsgSpace(4*size))
		n, err := retry(func() (int, error) {
			_, n, _, _, err := unix.Recvmsg(int(c), data, control, unix.MSG_CMSG_CLOEXEC)
			return n, err
		})
		if err != nil {
			return err
		}
		fds := parseRights(control[:n])
		for i, fd := range fds {
			files[int(int32(binary.NativeEndian.Uint32(data[4*i:])))] = fd
		}
		if len(fds) != size {
			return errors.New("too many open files")
		}
	}
	return nil
}

func parseRights(control []byte) []int {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return nil
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	return fds
}
