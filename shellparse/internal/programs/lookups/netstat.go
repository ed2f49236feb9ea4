package lookups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const netstatGrammar = "t,tcp u,udp l,listening a,all n,numeric p,programs e,extend o,timers W,wide v,verbose w,raw 4,inet,ip 6,inet6 numeric-ports numeric-hosts"

func netstat(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, netstatGrammar)
	if o.Invalid != "" {
		return engine.Unmodelled()
	}
	test := func(s topology.Socket) bool { return isOfKind(s, o) && (o.Has("a") || s.Listening() == o.Has("l")) }
	return listSockets(c, o.Has("p"), test, func(sockets []held) string { return renderNetstat(c.Context, o, sockets) })
}

func renderNetstat(c engine.Context, o engine.Options, sockets []held) string {
	var out strings.Builder
	line := func(cells ...string) {
		fmt.Fprintf(&out, "%-5s %6s %6s %-23s %-23s %-11s", cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
		out.WriteString(when(o.Has("e"), fmt.Sprintf(" %-10s %-10s", cells[6], cells[7])))
		out.WriteString(when(o.Has("p"), fmt.Sprintf(" %-20s", cells[8])) + when(o.Has("o"), " "+cells[9]) + "\n")
	}
	endpoint := func(host string, port int, proto string) string {
		if addr := parseAddr(host); o.Has("n", "numeric-hosts") {
			host = strings.TrimPrefix(host, "::ffff:")
		} else if addr.IsLoopback() {
			host = "localhost"
		} else if host == "::" {
			host = "[::]"
		}
		return host + ":" + portName(c, port, proto, o.Has("n", "numeric-ports"))
	}
	scope := cmp.Or(when(o.Has("a"), "servers and established"), when(o.Has("l"), "only servers"), "w/o servers")
	out.WriteString("Active Internet connections (" + scope + ")\n")
	line("Proto", "Recv-Q", "Send-Q", "Local Address", "Foreign Address", "State", "User", "Inode", "PID/Program name", "Timer")
	for _, group := range grouped(sockets, false) {
		s := group[0]
		user, uid := s.owner()
		line(s.Proto+when(isIPv6(s.Socket), "6"), "0", "0", endpoint(s.LocalAddr, s.LocalPort, s.Proto), endpoint(s.RemoteAddr, s.RemotePort, s.Proto),
			strings.ToUpper(s.State), cmp.Or(when(o.Has("n"), itoa(uid)), user), s.inode(), programOf(s.holder), "off (0.00/0/0)")
	}
	return out.String()
}

// programOf names a process as netstat does: by what follows the last slash of its first argument.
func programOf(p *topology.Process) string {
	if p == nil {
		return "-"
	}
	name := p.Name()
	if argv := p.Argv(); len(argv) > 0 {
		name = argv[0][strings.LastIndexByte(argv[0], '/')+1:]
	}
	return clip(itoa(p.PID())+"/"+printable(name), 19)
}

// darwinNetstat has the layout of macOS 14 and earlier, where -v puts the PID in the ninth column.
func darwinNetstat(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "a n v l W t p= f=")
	proto := strings.ToLower(o.Value("p"))
	switch {
	case o.Invalid != "" && !strings.HasSuffix(o.Invalid, "p") && !strings.Contains(o.Invalid, "u"):
		return engine.Unmodelled()
	case o.Invalid != "" || proto != "" && proto != "tcp" && proto != "udp": // Linux's -tulpn
		return engine.Exit(engine.Failure)
	}
	test := func(s topology.Socket) bool {
		return (proto == "" || s.Proto == proto) && (o.Has("a") || !s.Listening())
	}
	endpoint := func(host string, port int, proto string) string {
		return cmp.Or(when(parseAddr(host).IsUnspecified(), "*"), host) + "." + portName(c.Context, port, proto, o.Has("n"))
	}
	return listSockets(c, o.Has("v"), test, func(sockets []held) string {
		const layout = "%-5s %6s %6s  %-22s %-22s %-11s%s\n"
		var out strings.Builder
		out.WriteString("Active Internet connections" + when(o.Has("a"), " (including servers)") + "\n")
		fmt.Fprintf(&out, layout, "Proto", "Recv-Q", "Send-Q", "Local Address", "Foreign Address", "(state)", when(o.Has("v"), " rhiwat shiwat    pid   epid"))
		for _, group := range grouped(sockets, false) {
			s := group[0]
			fmt.Fprintf(&out, layout, s.Proto+cmp.Or(when(isIPv6(s.Socket), "6"), "4"), "0", "0", endpoint(s.LocalAddr, s.LocalPort, s.Proto),
				endpoint(s.RemoteAddr, s.RemotePort, s.Proto), strings.ToUpper(s.State), when(o.Has("v"), fmt.Sprintf(" 131072 131072 %6d      0", s.holder.PID())))
		}
		return out.String()
	})
}

func windowsNetstat(c engine.Call) engine.Result {
	o := engine.ParseOptions(strings.Fields(strings.NewReplacer("//", " -", "/", " -").Replace(strings.ToLower(strings.Join(c.Args, " ")))), "a,q b f n o p t")
	if o.Invalid != "" {
		return engine.Unmodelled()
	}
	test := func(s topology.Socket) bool {
		return (o.Has("a") || !s.Listening()) && (!o.Has("p") || strings.HasPrefix(strings.Join(o.Operands, ""), s.Proto))
	}
	endpoint := func(host string, port int) string {
		return cmp.Or(when(strings.Contains(host, ":"), "["+host+"]"), host) + ":" + itoa(port)
	}
	line := func(proto, local, remote, state, pid string) string {
		return strings.TrimRight(fmt.Sprintf("  %-6s %-22s %-22s %-15s %s", proto, local, remote, state, when(o.Has("o"), pid)), " ") + "\n"
	}
	return listSockets(c, true, test, func(sockets []held) string {
		lines := []string{"\nActive Connections\n\n", line("Proto", "Local Address", "Foreign Address", "State", "PID")}
		for _, s := range slices.DeleteFunc(slices.Clone(sockets), func(s held) bool { return s.holder == nil }) {
			remote := cmp.Or(when(s.Proto == "udp", "*:*"), endpoint(s.RemoteAddr, s.RemotePort))
			state := strings.Replace(strings.ToUpper(s.State), "LISTEN", "LISTENING", 1)
			lines = append(lines, line(strings.ToUpper(s.Proto), endpoint(s.LocalAddr, s.LocalPort), remote, state, itoa(s.holder.PID())))
			lines = append(lines, when(o.Has("b"), " ["+s.holder.ImageName()+"]\n"))
		}
		return strings.Join(lines, "")
	})
}
