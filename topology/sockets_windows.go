package topology

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// An ownerTable is one of the IP Helper's tables of sockets with their owners' PIDs.
// The numbers after family are offsets in a row, whose last four bytes are the PID.
type ownerTable struct {
	proto                  string
	family                 uintptr
	rowBytes               int
	state                  int // TCP only, as are the remote ones
	localAddr, localPort   int
	remoteAddr, remotePort int
}

// readSocketTables returns the sockets by PID.
func readSocketTables() (map[int][]Socket, error) {
	helper := windows.NewLazySystemDLL("iphlpapi.dll")
	sockets := map[int][]Socket{}
	for _, table := range []ownerTable{
		{proto: "tcp", family: windows.AF_INET, rowBytes: 24, state: 0, localAddr: 4, localPort: 8, remoteAddr: 12, remotePort: 16},
		{proto: "tcp", family: windows.AF_INET6, rowBytes: 56, localAddr: 0, localPort: 20, remoteAddr: 24, remotePort: 44, state: 48},
		{proto: "udp", family: windows.AF_INET, rowBytes: 12, localAddr: 0, localPort: 4},
		{proto: "udp", family: windows.AF_INET6, rowBytes: 28, localAddr: 0, localPort: 20},
	} {
		rows, err := table.read(helper)
		if err != nil && table.family == windows.AF_INET { // IPv6 may be turned off
			return sockets, err
		}
		for row := range slices.Chunk(rows, table.rowBytes) {
			pid := int(binary.LittleEndian.Uint32(row[table.rowBytes-4:]))
			sockets[pid] = append(sockets[pid], table.socket(row))
		}
	}
	return sockets, nil
}

func (t ownerTable) read(helper *windows.LazyDLL) ([]byte, error) {
	const tcpOwnerPIDAll, udpOwnerPID, attempts = 5, 1, 8
	procedure, class := helper.NewProc("GetExtendedTcpTable"), uintptr(tcpOwnerPIDAll)
	if t.proto == "udp" {
		procedure, class = helper.NewProc("GetExtendedUdpTable"), udpOwnerPID
	}
	err := procedure.Find()
	size := uint32(64 << 10)
	for i := 0; i < attempts && (err == nil || errors.Is(err, windows.ERROR_INSUFFICIENT_BUFFER)); i++ {
		size += size / 4 // the table may grow between two calls
		buffer := make([]byte, size)
		status, _, _ := procedure.Call(uintptr(unsafe.Pointer(&buffer[0])), uintptr(unsafe.Pointer(&size)), 0, t.family, class, 0)
		if err = windows.Errno(status); status == 0 {
			count := min(int(binary.LittleEndian.Uint32(buffer)), (len(buffer)-4)/t.rowBytes)
			return buffer[4 : 4+count*t.rowBytes], nil
		}
	}
	return nil, err
}

func (t ownerTable) socket(row []byte) Socket {
	endpoint := func(addressAt, portAt int) (string, int) {
		address := netip.AddrFrom4([4]byte(row[addressAt:]))
		if t.family == windows.AF_INET6 {
			address = netip.AddrFrom16([16]byte(row[addressAt:]))
		}
		return address.String(), int(binary.BigEndian.Uint16(row[portAt:]))
	}
	s := Socket{Proto: t.proto}
	if s.LocalAddr, s.LocalPort = endpoint(t.localAddr, t.localPort); t.proto == "udp" {
		return s
	}
	states := strings.Fields("unknown closed listen syn_sent syn_received established fin_wait_1 fin_wait_2 close_wait closing last_ack time_wait unknown")
	s.State = states[min(int(binary.LittleEndian.Uint32(row[t.state:])), len(states)-1)]
	if s.RemoteAddr, s.RemotePort = endpoint(t.remoteAddr, t.remotePort); s.State == "listen" {
		s.RemotePort = 0 // Windows leaves any number there
	}
	return s
}
