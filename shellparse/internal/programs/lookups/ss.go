package lookups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const ssGrammar = "t,tcp u,udp l,listening a,all n,numeric p,processes H,no-header 4,ipv4 6,ipv6 O,oneline w,raw e,extended o,options i,info m,memory"

type ssRun struct {
	engine.Options
	names  namer
	states []string
}

func ss(c engine.Call) engine.Result {
	r := &ssRun{Options: engine.ParseOptions(c.Args, ssGrammar)}
	if r.Invalid != "" {
		return engine.Unmodelled()
	}
	view := c.Processes()
	r.names = namer{view: view, numeric: r.Has("n")}
	filter := ssFilter{words: strings.Fields(strings.Join(r.Operands, " ")), names: &r.names}
	r.states = filter.states(r.defaultStates())
	test := filter.expression()
	switch {
	case filter.invalid:
		return engine.Exit(engine.Failure)
	case filter.unmodelled:
		return engine.Unmodelled()
	case c.Unread:
		return unread()
	}
	wantsTCP, wantsUDP := r.Has("t") || !r.Has("u", "w"), r.Has("u") || !r.Has("t", "w")
	sockets, incomplete := heldSockets(view, func(s topology.Socket) bool {
		return (s.Proto == "tcp" && wantsTCP || s.Proto == "udp" && wantsUDP) && slices.Contains(r.states, ssState(s)) &&
			(r.Has("4") == r.Has("6") || isIPv6(s) == r.Has("6")) && test(s)
	})
	if r.Has("p") {
		c.Listed(holders(c, sockets))
	}
	return engine.Result{Out: withHidden(report(c.Context, sockets, holderOf, r.render), incomplete && r.Has("p"))}
}

func (r *ssRun) defaultStates() []string {
	switch {
	case r.Has("a"):
		return ssStates("all")
	case r.Has("l"):
		return []string{"LISTEN", "UNCONN"}
	}
	return ssStates("connected")
}

func ssState(s topology.Socket) string {
	switch s.State {
	case "", "close":
		return "UNCONN"
	case "established":
		return "ESTAB"
	}
	return strings.NewReplacer("_", "-", "1", "-1", "2", "-2").Replace(strings.ToUpper(s.State))
}

// render leaves out the columns that the selection makes redundant, as ss does.
func (r *ssRun) render(sockets []held) string {
	rows := [][9]string{{"Netid", "State", "Recv-Q", "Send-Q", "Local Address", "Port", "Peer Address", "Port", "Process"}}
	if r.Has("H") {
		rows = nil
	}
	for _, group := range grouped(sockets, true) {
		s, backlog := group[0], "0"
		if s.State == "listen" {
			backlog = "4096"
		}
		rows = append(rows, [9]string{
			s.Proto, ssState(s.Socket), "0", backlog, ssHost(s.LocalAddr), r.names.name(s.LocalPort, s.Proto),
			ssHost(s.RemoteAddr), r.names.name(s.RemotePort, s.Proto), whyIf(r.Has("p"), ssUsers(group)),
		})
	}
	var widths [9]int
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		if r.Has("t") == r.Has("u") || r.Has("w") {
			fmt.Fprintf(&out, "%-*s ", widths[0], row[0])
		}
		if len(r.states) != 1 {
			fmt.Fprintf(&out, "%-*s ", widths[1], row[1])
		}
		fmt.Fprintf(&out, "%-*s %-*s %*s:%-*s %*s:%-*s%s\n", widths[2], row[2], widths[3], row[3],
			widths[4], row[4], widths[5], row[5], widths[6], row[6], widths[7], row[7], row[8])
		if r.Has("i", "m") && !r.Has("O") && row[0] != "Netid" {
			out.WriteString("\t cubic\n") // figures about the connection have a line of their own
		}
	}
	return out.String()
}

func ssHost(addr string) string {
	switch {
	case addr == "::":
		return "*"
	case strings.Contains(addr, ":"):
		return "[" + addr + "]"
	}
	return addr
}

func ssUsers(group []held) string {
	if group[0].holder == nil {
		return ""
	}
	var users []string
	for _, s := range slices.Backward(group) {
		users = append(users, fmt.Sprintf(`("%s",pid=%d,fd=%d)`, printable(s.holder.Name()), s.holder.PID(), s.FD))
	}
	return " users:(" + strings.Join(users, ",") + ")"
}
