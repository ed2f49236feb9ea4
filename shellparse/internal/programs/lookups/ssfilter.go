package lookups

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/topology"
)

const maxFilterWords = 512

type socketTest func(topology.Socket) bool

// An ssFilter reads what follows ss's options: states, then an expression.
type ssFilter struct {
	words               []string
	names               *namer
	invalid, unmodelled bool
}

func ssStates(name string) []string {
	const connected = "ESTAB SYN-SENT SYN-RECV FIN-WAIT-1 FIN-WAIT-2 TIME-WAIT CLOSE-WAIT LAST-ACK CLOSING"
	switch name = strings.ToUpper(name); name {
	case "ALL":
		return strings.Fields(connected + " LISTEN UNCONN")
	case "CONNECTED", "SYNCHRONIZED":
		return strings.Fields(connected)
	case "ESTABLISHED":
		return []string{"ESTAB"}
	case "LISTENING", "LISTEN":
		return []string{"LISTEN"}
	case "CLOSED", "CLOSE", "UNCONNECTED":
		return []string{"UNCONN"}
	}
	return slices.DeleteFunc(strings.Fields(connected), func(state string) bool { return state != name })
}

func (f *ssFilter) accept(words ...string) bool {
	ok := len(f.words) > 0 && slices.Contains(words, f.words[0])
	if ok {
		f.words = f.words[1:]
	}
	return ok
}

func (f *ssFilter) take() string {
	if len(f.words) == 0 {
		f.invalid = true
		return ""
	}
	word := f.words[0]
	f.words = f.words[1:]
	return word
}

func (f *ssFilter) states(defaults []string) []string {
	states := defaults
	for first := true; ; first = false {
		including := f.accept("state")
		if !including && !f.accept("exclude", "excl") {
			return states
		}
		named := ssStates(f.take())
		f.unmodelled = f.unmodelled || len(named) == 0
		switch {
		case including && first:
			states = named
		case including:
			states = append(states, named...)
		default:
			if first {
				states = ssStates("all")
			}
			states = slices.DeleteFunc(states, func(state string) bool { return slices.Contains(named, state) })
		}
	}
}

func (f *ssFilter) expression() socketTest {
	if f.unmodelled = f.unmodelled || len(f.words) > maxFilterWords; len(f.words) == 0 || f.unmodelled {
		return func(topology.Socket) bool { return true }
	}
	test := f.sequence()
	f.unmodelled = f.unmodelled || len(f.words) > 0
	return test
}

// sequence joins terms from the left: ss gives "and" no precedence over "or".
func (f *ssFilter) sequence() socketTest {
	test := f.term()
	for len(f.words) > 0 && f.words[0] != ")" {
		either := f.accept("or", "|", "||")
		f.accept("and", "&", "&&")
		left, right := test, f.term()
		test = func(s topology.Socket) bool {
			if either {
				return left(s) || right(s)
			}
			return left(s) && right(s)
		}
	}
	return test
}

func (f *ssFilter) term() socketTest {
	switch word := f.take(); word {
	case "not", "!":
		test := f.term()
		return func(s topology.Socket) bool { return !test(s) }
	case "(":
		test := f.sequence()
		f.invalid = !f.accept(")") || f.invalid
		return test
	case "sport", "dport":
		return f.portTest(word == "dport")
	case "src", "dst":
		f.accept("=", "==", "eq")
		return f.addressTest(word == "dst")
	case "autobound", "dev", "fwmark", "cgroup":
		f.unmodelled, f.words = true, nil
	default: // such as "(sport", since only spaces part words
		f.invalid = true
	}
	return nil
}

func endOf(s topology.Socket, remote bool) (netip.Addr, int) {
	if remote {
		return parseAddr(s.RemoteAddr), s.RemotePort
	}
	return parseAddr(s.LocalAddr), s.LocalPort
}

func (f *ssFilter) portTest(remote bool) socketTest {
	orders := "=" // those of "<=>" that pass
	for _, operator := range [...]string{"= = == eq", "<> != ne neq", "< < lt", "> > gt", "<= <= le leq", "=> >= ge geq"} {
		if spellings := strings.Fields(operator); f.accept(spellings[1:]...) {
			orders = spellings[0]
		}
	}
	wanted, ok := f.names.port(strings.TrimPrefix(f.take(), ":"))
	f.invalid = f.invalid || !ok
	return func(s topology.Socket) bool {
		_, port := endOf(s, remote)
		return strings.IndexByte(orders, "<=>"[1+cmp.Compare(port, wanted)]) >= 0
	}
}

func (f *ssFilter) addressTest(remote bool) socketTest {
	host, service := f.take(), "*"
	if at := strings.LastIndexByte(host, ':'); at > strings.LastIndexByte(host, ']') {
		host, service = host[:at], host[at+1:]
	}
	wanted, wantedPort, ok := parseAddr(host), 0, true
	if service != "*" {
		wantedPort, ok = f.names.port(service)
	}
	f.unmodelled = f.unmodelled || !ok || !wanted.IsValid() && host != "" && host != "*"
	return func(s topology.Socket) bool {
		addr, port := endOf(s, remote)
		return (!wanted.IsValid() || addr == wanted) && (wantedPort == 0 || port == wantedPort)
	}
}
