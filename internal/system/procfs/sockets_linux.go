package procfs

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Socket is a TCP or UDP socket of this network namespace.
type Socket struct {
	Proto, State  string
	Local, Remote netip.AddrPort
}

const (
	stateListen = 10
	anyState    = 1<<12 - 1
)

func stateName(proto string, state uint8) string {
	names := [...]string{"", "established", "syn_sent", "syn_recv", "fin_wait1", "fin_wait2", "time_wait", "close", "close_wait", "last_ack", "listen", "closing"}
	if int(state) >= len(names) || proto == "udp" && state != 1 {
		return ""
	}
	return names[state]
}

// AllSockets lists TCP and UDP sockets by inode.
func AllSockets() map[uint64]Socket {
	sockets := map[uint64]Socket{}
	addSockets(sockets, "tcp", unix.IPPROTO_TCP, anyState)
	addSockets(sockets, "udp", unix.IPPROTO_UDP, anyState)
	return sockets
}

// ListeningSockets lists at least the listening TCP sockets. It spares the kernel a walk of its connection table.
func ListeningSockets() map[uint64]Socket {
	sockets := map[uint64]Socket{}
	addSockets(sockets, "tcp", unix.IPPROTO_TCP, 1<<stateListen)
	return sockets
}

func addSockets(sockets map[uint64]Socket, proto string, protocol byte, states uint32) {
	for family, file := range map[byte]string{unix.AF_INET: proto, unix.AF_INET6: proto + "6"} {
		request := make([]byte, 56) // struct inet_diag_req_v2
		request[0], request[1] = family, protocol
		binary.NativeEndian.PutUint32(request[4:], states)
		err := diagnose(request, unix.NLM_F_DUMP, func(reply []byte) { addDiagnosed(sockets, proto, reply) })
		if err != nil { // sandboxes and small kernels lack sock_diag
			table, _ := os.ReadFile("/proc/net/" + file)
			addListed(sockets, proto, string(table))
		}
	}
}

// addDiagnosed reads a struct inet_diag_msg.
func addDiagnosed(sockets map[uint64]Socket, proto string, reply []byte) {
	if len(reply) < 72 {
		return
	}
	size := 16
	if reply[0] == unix.AF_INET {
		size = 4
	}
	endpoint := func(address, port int) netip.AddrPort {
		addr, _ := netip.AddrFromSlice(reply[address : address+size])
		return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(reply[port:]))
	}
	inode := uint64(binary.NativeEndian.Uint32(reply[68:]))
	sockets[inode] = Socket{proto, stateName(proto, reply[1]), endpoint(8, 4), endpoint(24, 6)}
}

// addListed reads a table such as /proc/net/tcp.
func addListed(sockets map[uint64]Socket, proto, table string) {
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 10 {
			continue
		}
		state, _ := strconv.ParseUint(fields[3], 16, 8)
		if inode, err := strconv.ParseUint(fields[9], 10, 64); err == nil {
			sockets[inode] = Socket{proto, stateName(proto, uint8(state)), listedEndpoint(fields[1]), listedEndpoint(fields[2])}
		}
	}
}

func listedEndpoint(text string) netip.AddrPort {
	address, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(address)
	for word := range slices.Chunk(raw, 4) {
		if len(word) == 4 {
			binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
		}
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(addr, uint16(port))
}

// UnixPeer returns the inode of the other end of a Unix socket, or zero.
func UnixPeer(inode uint64) (peer uint64) {
	const showPeer, peerAttribute, headerBytes = 4, 2, 16
	request := make([]byte, 24) // struct unix_diag_req
	request[0] = unix.AF_UNIX
	binary.NativeEndian.PutUint32(request[8:], uint32(inode))
	binary.NativeEndian.PutUint32(request[12:], showPeer)
	binary.NativeEndian.PutUint64(request[16:], ^uint64(0)) // no cookie
	err := diagnose(request, 0, func(reply []byte) {
		if len(reply) >= headerBytes+8 && binary.NativeEndian.Uint16(reply[headerBytes+2:]) == peerAttribute {
			peer = uint64(binary.NativeEndian.Uint32(reply[headerBytes+4:]))
		}
	})
	if err != nil { // socketpair numbers its ends in a row, and a parent keeps the first
		return inode - 1
	}
	return peer
}

// diagnose sends one sock_diag request and passes each reply to visit.
func diagnose(request []byte, flags uint16, visit func(reply []byte)) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	header := make([]byte, unix.NLMSG_HDRLEN)
	binary.NativeEndian.PutUint32(header, uint32(len(header)+len(request)))
	binary.NativeEndian.PutUint16(header[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(header[6:], unix.NLM_F_REQUEST|flags)
	if _, err := unix.Write(fd, append(header, request...)); err != nil {
		return err
	}
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, message := range messages {
			done := message.Header.Type == unix.NLMSG_DONE
			switch {
			case message.Header.Type == unix.NLMSG_ERROR, done && len(message.Data) >= 4 && binary.NativeEndian.Uint32(message.Data) != 0:
				return errors.New("sock_diag refused the request")
			case done:
				return nil
			}
			visit(message.Data)
		}
		if flags&unix.NLM_F_DUMP == 0 {
			return nil
		}
	}
}
