package lookups

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const ssGrammar = "t,tcp u,udp l,listening a,all n,numeric p,processes H,no-header 4,ipv4 6,ipv6 O,oneline w,raw e,extended o,options i,info m,memory"

func ss(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, ssGrammar)
	words := strings.Fields(strings.Join(o.Operands, " "))
	states := ssStates(cmp.Or(when(o.Has("a"), "all"), when(o.Has("l"), "-l"), "connected"))
	if len(words) > 1 && words[0] == "state" {
		states = ssStates(words[1])
		words = words[2:]
	}
	terms, status := parseSSFilter(c.Context, words)
	switch {
	case o.Invalid != "" || len(states) == 0 || status == engine.Undecided:
		return engine.Unmodelled()
	case status == engine.Failure:
		return engine.Exit(status)
	}
	test := func(s topology.Socket) bool {
		return isOfKind(s, o) && slices.Contains(states, ssState(s)) && passes(s, terms)
	}
	return listSockets(c, o.Has("p"), test, func(sockets []held) string { return renderSS(c.Context, o, len(states) > 1, sockets) })
}

// ssStates lists the states that a name stands for, or that -l asks for.
func ssStates(name string) []string {
	const connected = "ESTAB SYN-SENT SYN-RECV FIN-WAIT-1 FIN-WAIT-2 TIME-WAIT CLOSE-WAIT LAST-ACK CLOSING"
	switch strings.ToLower(name) {
	case "all":
		return strings.Fields(connected + " LISTEN UNCONN")
	case "connected":
		return strings.Fields(connected)
	case "-l":
		return []string{"LISTEN", "UNCONN"}
	case "established":
		return []string{"ESTAB"}
	case "listening", "listen":
		return []string{"LISTEN"}
	case "close-wait", "time-wait":
		return []string{strings.ToUpper(name)}
	}
	return nil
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

// renderSS leaves out the columns that the selection makes redundant, as ss does.
func renderSS(c engine.Context, o engine.Options, withState bool, sockets []held) string {
	var rows [][]string
	add := func(netid, state string, cells ...string) {
		rows = append(rows, append([]string{when(o.Has("t") == o.Has("u") || o.Has("w"), netid+" "), when(withState, state+" ")}, cells...))
	}
	if !o.Has("H") {
		add("Netid", "State", "Recv-Q", "Send-Q", "Local Address", "Port", "Peer Address", "Port", "Process")
	}
	for _, group := range grouped(sockets, true) {
		s := group[0]
		add(s.Proto, ssState(s.Socket), "0", cmp.Or(when(s.State == "listen", "4096"), "0"),
			ssHost(s.LocalAddr), portName(c, s.LocalPort, s.Proto, o.Has("n")),
			ssHost(s.RemoteAddr), portName(c, s.RemotePort, s.Proto, o.Has("n")), when(o.Has("p"), ssUsers(group)))
	}
	return aligned("%-*s%-*s%-*s %-*s %*s:%-*s %*s:%-*s", rows)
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

const maxFilterWords = 512

// An ssTerm tests one end of a socket.
type ssTerm struct {
	either   bool // "or" joins it to what precedes it
	negated  bool
	remote   bool
	host     netip.Addr
	port     int
	operator string
}

// parseSSFilter reads terms that "and" and "or" join. The status is Failure if ss would refuse them, and Undecided if they are not modelled.
func parseSSFilter(c engine.Context, words []string) (terms []ssTerm, status engine.Status) {
	if len(words) > 2 && words[0] == "(" && words[len(words)-1] == ")" {
		words = words[1 : len(words)-1]
	}
	accept := func(spellings string) bool {
		accepted := len(words) > 0 && engine.IsListed(words[0], spellings)
		if accepted {
			words = words[1:]
		}
		return accepted
	}
	for len(words) > 0 {
		term := ssTerm{either: accept("or,|,||"), operator: "="}
		accept("and,&,&&")
		term.negated = accept("not,!")
		var subject, operand string
		subject, words = engine.Shift(words)
		switch {
		case len(words) > maxFilterWords || engine.IsListed(subject, "not,!,(,),state,exclude,excl,autobound,dev,fwmark,cgroup"):
			return nil, engine.Undecided
		case !engine.IsListed(subject, "sport,dport,src,dst"): // such as "(sport", since only spaces part words
			return nil, engine.Failure
		}
		if next, _ := engine.Shift(words); accept("=,==,eq,!=,ne,neq,<,lt,>,gt,<=,le,leq,>=,ge,geq") {
			term.operator = next
		}
		operand, words = engine.Shift(words)
		colon := strings.LastIndexByte(operand, ':')
		host := operand[:max(colon, 0)]
		port, valid := parsePort(c, operand[colon+1:])
		term.remote = subject[0] == 'd'
		term.host = parseAddr(host)
		term.port = port
		switch isPort := strings.HasSuffix(subject, "port"); {
		case isPort && !valid:
			return nil, engine.Failure
		case !isPort && colon < 0 || !valid || !term.host.IsValid() && host != "" && host != "*":
			return nil, engine.Undecided
		}
		terms = append(terms, term)
	}
	return terms, engine.Success
}

// passes joins terms from the left: ss gives "and" no precedence over "or".
func passes(s topology.Socket, terms []ssTerm) bool {
	passed := true
	for _, term := range terms {
		host, port := s.LocalAddr, s.LocalPort
		if term.remote {
			host, port = s.RemoteAddr, s.RemotePort
		}
		if passed != term.either {
			passed = engine.Holds(term.operator, cmp.Compare(port, term.port)) && (!term.host.IsValid() || parseAddr(host) == term.host)
			passed = passed != term.negated
		}
	}
	return passed
}
