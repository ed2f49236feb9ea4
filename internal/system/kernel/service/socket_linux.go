package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/kernel"
)

// callerPatience is how long a caller has to send its request, and again to take the reply.
const callerPatience = 5 * time.Second

// claimSocketDir keeps a second service from touching the first one's socket and maps.
func claimSocketDir() error {
	if err := os.MkdirAll(kernel.SocketDir, 0o755); err != nil {
		return err
	}
	// It is held until the process ends, and is root's alone because any reader could hold it.
	lock, err := unix.Open(kernel.SocketDir+"/lock", unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return fmt.Errorf("cannot open the lock in %s: %w", kernel.SocketDir, err)
	}
	if unix.Flock(lock, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return errors.New("another kernel service is running")
	}
	return nil
}

func listen() (*net.UnixListener, error) {
	_ = os.Remove(kernel.SocketPath) // a killed service leaves it
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: kernel.SocketPath})
	if err != nil {
		return nil, err
	}
	return listener, errors.Join(os.Chmod(kernel.SocketDir, 0o755), os.Chmod(kernel.SocketPath, 0o666))
}

// serve returns when the listener is closed.
func (r *registry) serve(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors or memory, for now
			continue
		}
		r.admit(conn)
	}
}

// admit serves a connection in the background, unless its user has too many.
func (r *registry) admit(conn *net.UnixConn) {
	caller, err := identify(conn)
	if err != nil {
		refuse(conn, err.Error())
		return
	}
	account := r.accountOf(caller)
	select {
	case account.connections <- struct{}{}:
	default:
		refuse(conn, "this user has too many connections")
		return
	}
	go func() {
		_ = conn.SetReadDeadline(time.Now().Add(callerPatience))
		send(conn, r.answer(caller, account, conn))
		<-account.connections
	}()
}

// refuse cannot block: so short a reply fits a new socket's buffer.
func refuse(conn *net.UnixConn, why string) { send(conn, kernel.Reply{Error: why}) }

func send(conn *net.UnixConn, reply kernel.Reply) {
	_ = conn.SetWriteDeadline(time.Now().Add(callerPatience))
	_ = json.NewEncoder(conn).Encode(reply)
	conn.Close()
}

// identify checks the process against the socket's user, because its PID may have passed to another since it connected.
func identify(conn *net.UnixConn) (process, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return process{}, err
	}
	var peer *unix.Ucred
	_ = raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if peer == nil || err != nil {
		return process{}, errors.New("the socket does not say who is calling")
	}
	caller, exists := readProcess(int(peer.Pid))
	if !exists || caller.viewer.uid != int(peer.Uid) || caller.viewer.isNested && caller.viewer.namespace == "" {
		return process{}, errors.New("the caller has ended, cannot be seen, or has changed its user")
	}
	return caller, nil
}
