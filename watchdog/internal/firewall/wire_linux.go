package firewall

import (
	"encoding/json"
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// The stage sends the supervisor its PID, gets back the PIDs to watch, and sends the listener.
// All three processes run the same executable, so none of this is a stable format.

// A failure is the stage's last word to the watchdog.
type failure struct {
	Firewall bool // false when the filter was loaded, and exec failed
	Message  string
	Errno    syscall.Errno
}

// news goes from the supervisor to the watchdog.
type news struct {
	Notice  string `json:",omitempty"`
	Runtime int    `json:",omitempty"`
	Done    bool   `json:",omitempty"`
}

const maxMessageBytes = 64 << 10

func send(socket int, value any) error {
	message, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return unix.Sendmsg(socket, message, nil, nil, unix.MSG_NOSIGNAL)
}

func receive(socket int, value any) error {
	message := make([]byte, maxMessageBytes)
	n, _, _, _, err := unix.Recvmsg(socket, message, nil, 0)
	if err != nil {
		return err
	}
	return json.Unmarshal(message[:n], value)
}

func sendListener(socket int, l listener) error {
	return unix.Sendmsg(socket, []byte{0}, unix.UnixRights(int(l)), nil, unix.MSG_NOSIGNAL)
}

func receiveListener(socket int) (listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return -1, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return listener(fds[0]), nil
		}
	}
	return -1, errors.New("the filter was not loaded")
}
