package lookups

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// A held socket is one that a process has open. Its holder is nil if that process belongs to another user.
type held struct {
	topology.Socket
	holder *topology.Process
}

// socketsOf fills in what a snapshot may leave out: addresses and descriptors.
func socketsOf(p *topology.Process) []held {
	var sockets []held
	for i, s := range p.Sockets() {
		const firstFD = 20
		s.FD = cmp.Or(s.FD, firstFD+i)
		if s.RemotePort != 0 {
			s.LocalAddr = cmp.Or(s.LocalAddr, "127.0.0.1")
			s.RemoteAddr = cmp.Or(s.RemoteAddr, s.LocalAddr)
		}
		if s.LocalAddr == "" || s.LocalAddr == "*" {
			s.LocalAddr = "0.0.0.0"
		}
		s.RemoteAddr = cmp.Or(s.RemoteAddr, when(isIPv6(s), "::"), "0.0.0.0")
		sockets = append(sockets, held{s, p})
	}
	return sockets
}

// heldSockets lists the sockets that pass a test, ending with those whose holder cannot be seen.
// Incomplete says that the viewer, being root, would see those holders.
func heldSockets(view topology.View, test func(topology.Socket) bool) (sockets []held, incomplete bool) {
	all, listed := view.MachineSockets(test)
	if listed && len(all) == 0 {
		return nil, false
	}
	seen := map[topology.Socket]bool{}
	for _, p := range view.All() {
		for _, s := range socketsOf(p) {
			if test(s.Socket) {
				sockets, seen[s.identity()] = append(sockets, s), true
			}
		}
	}
	for _, s := range all {
		if !seen[s] {
			sockets, incomplete = append(sockets, held{Socket: s}), view.Self.User() == "root" && view.Runtime().User() != "root"
		}
	}
	return sockets, incomplete
}

// identity is the same for every holder of a socket.
func (h held) identity() topology.Socket {
	h.FD = 0
	return h.Socket
}

// holders says of each process why its sockets were listed. Which of several lines
// the filters will keep is not known yet, so a port that the command names comes first.
func holders(c engine.Call, sockets []held) []topology.Match {
	var matches []topology.Match
	index, named := map[int]int{}, map[int]bool{}
	for _, s := range sockets {
		if s.holder == nil || named[s.holder.PID()] && !s.Listening() {
			continue
		}
		pid, why := s.holder.PID(), s.holder.DescribeSocket(s.Socket)
		at, seen := index[pid]
		switch asked := c.Mentions(s.LocalPort) || s.RemotePort != 0 && c.Mentions(s.RemotePort); {
		case !seen:
			index[pid], named[pid], matches = len(matches), asked, append(matches, topology.Match{Process: s.holder, Why: why})
		case asked:
			named[pid], matches[at].Why = true, why
		case !named[pid] && matches[at].Why != why:
			matches[at].Why = "`" + c.Name + "` listed its sockets"
		}
	}
	return matches
}

// listSockets is what ss and netstat print of the sockets that pass a test.
func listSockets(c engine.Call, withPIDs bool, test func(topology.Socket) bool, render func([]held) string) engine.Result {
	if c.Unread {
		return unread()
	}
	sockets, incomplete := heldSockets(c.Processes(), test)
	if withPIDs {
		c.Listed(holders(c, sockets))
	}
	out := report(c.Context, sockets, func(h held) *topology.Process { return h.holder }, render)
	return engine.Result{Out: withHidden(out, incomplete && withPIDs)}
}

// isOfKind applies the -t, -u, -w, -4 and -6 of ss and netstat.
func isOfKind(s topology.Socket, o engine.Options) bool {
	return (s.Proto == "tcp" && o.Has("t") || s.Proto == "udp" && o.Has("u") || !o.Has("t", "u", "w")) &&
		(o.Has("4") == o.Has("6") || isIPv6(s) == o.Has("6"))
}

// withHidden adds the lines that root would see.
func withHidden(out engine.Value, incomplete bool) engine.Value {
	return out.Concat(engine.Text(when(incomplete, engine.Unknown)))
}

// inode is the kernel's number for the socket, or one made up for a snapshot.
func (h held) inode() string {
	if h.holder == nil {
		return "0"
	}
	for _, file := range h.holder.Files() {
		if number, ok := strings.CutPrefix(file.Path, "socket:["); ok && file.FD == h.FD {
			return strings.TrimSuffix(number, "]")
		}
	}
	return itoa(1_000_000_000 + h.holder.PID()*100 + h.FD%100)
}

func (h held) owner() (name string, uid int) {
	if h.holder == nil {
		return "root", 0
	}
	return h.holder.User(), idsOf(h.holder).UID
}

// grouped puts the holders of each socket together, in the kernel's order: UDP first if asked, then IPv4 before IPv6, listeners first.
func grouped(sockets []held, udpFirst bool) [][]held {
	var groups [][]held
	index := map[topology.Socket]int{}
	for _, s := range sockets {
		key := s.identity()
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], s)
	}
	rank := func(group []held) (n int) {
		for _, later := range [...]bool{(group[0].Proto == "udp") != udpFirst, isIPv6(group[0].Socket), !group[0].Listening()} {
			if n *= 2; later {
				n++
			}
		}
		return n
	}
	slices.SortStableFunc(groups, func(a, b []held) int { return rank(a) - rank(b) })
	return groups
}

func isIPv6(s topology.Socket) bool { return strings.Contains(s.LocalAddr, ":") }

func parseAddr(text string) netip.Addr {
	if text == "localhost" {
		text = "127.0.0.1"
	}
	addr, _ := netip.ParseAddr(strings.Trim(text, "[]"))
	return addr.Unmap()
}

// services reads the table of ports' names once, and only if it is needed.
func services(c engine.Context) *topology.Services {
	type key struct{}
	return engine.Once(c, key{}, func() *topology.Services { return c.Glance().Services() })
}

func portName(c engine.Context, port int, proto string, numeric bool) string {
	switch {
	case port == 0:
		return "*"
	case numeric:
		return itoa(port)
	}
	return services(c).Name(port, proto)
}

// parsePort reads a number or a service's name.
func parsePort(c engine.Context, text string) (int, bool) {
	if port, err := strconv.ParseUint(text, 10, 16); err == nil {
		return int(port), true
	}
	port := services(c).Port(text)
	return port, port != 0
}
