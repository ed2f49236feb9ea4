package lookups

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// socketTable is /proc/net/tcp and its kin, where a machine without lsof finds a port's inode.
func socketTable(c engine.Context, name string) engine.KernelFile {
	proto, version6 := strings.CutSuffix(name, "6")
	if proto != "tcp" && proto != "udp" {
		return otherKernelFile([]string{"net", name})
	}
	states := []string{"established", "syn_sent", "syn_recv", "fin_wait1", "fin_wait2", "time_wait", "", "close_wait", "last_ack", "listen", "closing"}
	sockets, _ := heldSockets(c.Processes(), func(s topology.Socket) bool { return s.Proto == proto && isIPv6(s) == version6 })
	var out strings.Builder
	out.WriteString("  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n")
	for i, group := range grouped(sockets, false) {
		s := group[0]
		_, uid := s.owner()
		fmt.Fprintf(&out, "%4d: %s:%04X %s:%04X %02X 00000000:00000000 00:00000000 00000000 %5d        0 %s 1 0000000000000000 100 0 0 10 0\n",
			i, kernelHex(s.LocalAddr), s.LocalPort, kernelHex(s.RemoteAddr), s.RemotePort, 1+slices.Index(states, s.State), uid, s.inode())
	}
	return textFile(out.String())
}

func kernelHex(address string) string {
	addr, _ := netip.ParseAddr(address)
	text := ""
	for word := range slices.Chunk(addr.AsSlice(), 4) {
		text += fmt.Sprintf("%08X", binary.LittleEndian.Uint32(word))
	}
	return text
}
