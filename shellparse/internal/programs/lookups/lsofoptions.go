package lookups

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// An lsofRequest is an lsof command line, understood.
type lsofRequest struct {
	flags  string
	values map[byte][]string // of the options that have one; those of +d and +D are under 'e' and 'D'
	files  []string

	invalid, unmodelled bool
}

func parseLsof(args []string) lsofRequest {
	r := lsofRequest{values: map[byte][]string{}}
	for len(args) > 0 {
		arg := args[0]
		if arg == "--" {
			r.files = args[1:]
			break
		}
		if len(arg) < 2 || arg[0] != '-' && arg[0] != '+' {
			r.files = args
			break
		}
		args = r.parseCluster(arg, args[1:])
	}
	return r
}

func (r *lsofRequest) parseCluster(arg string, rest []string) []string {
	for i := 1; i < len(arg); i++ {
		letter, value := arg[i], arg[i+1:]
		optional := strings.IndexByte("isFgS", letter) >= 0
		switch {
		case strings.IndexByte("atnPlwbOQRVM", letter) >= 0:
			r.flags += string(letter)
			continue
		case !optional && strings.IndexByte("pcudD", letter) < 0:
			r.unmodelled = true
			return nil
		case value == "" && len(rest) > 0 && (!optional || !strings.HasPrefix(rest[0], "-") && !strings.HasPrefix(rest[0], "+")):
			value, rest = rest[0], rest[1:]
		}
		r.invalid = r.invalid || !optional && (value == "" || value[0] == '-')
		if arg[0] == '+' && letter == 'd' {
			letter = 'e'
		} else if arg[0] == '+' && letter == 'c' {
			letter = 'w'
		}
		r.values[letter] = append(r.values[letter], value)
		break
	}
	return rest
}

func (r *lsofRequest) has(flag string) bool { return strings.Contains(r.flags, flag) }

// listed returns the members of an option's lists, and those excluded with "^".
func (r *lsofRequest) listed(letter byte) (wanted, excluded []string) {
	for _, list := range r.values[letter] {
		items := []string{list}
		if letter != 'c' {
			items = splitList(list)
		}
		for _, item := range items {
			if name, negated := strings.CutPrefix(item, "^"); negated {
				excluded = append(excluded, name)
			} else {
				wanted = append(wanted, item)
			}
		}
	}
	return wanted, excluded
}

// A netSpec is the value of -i: [46][protocol][@host][:ports].
type netSpec struct {
	version byte
	proto   string
	host    netip.Addr
	ports   [][2]int
}

func (r *lsofRequest) parseNetSpec(text string, names *namer) netSpec {
	var spec netSpec
	if text != "" && (text[0] == '4' || text[0] == '6') {
		spec.version, text = text[0], text[1:]
	}
	ports, hasPorts := "", false
	if at := strings.LastIndexByte(text, ']') + 1; strings.Contains(text[at:], ":") {
		at += strings.IndexByte(text[at:], ':')
		text, ports, hasPorts = text[:at], text[at+1:], true
	}
	proto, host, _ := strings.Cut(text, "@")
	spec.proto, spec.host = strings.ToLower(proto), parseAddr(host)
	r.invalid = r.invalid || proto != "" && spec.proto != "tcp" && spec.proto != "udp"
	r.unmodelled = r.unmodelled || host != "" && !spec.host.IsValid()
	if !hasPorts {
		return spec
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(ports, ","), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange || !engine.IsDigits(from) {
			from, to = item, item
		}
		first, firstOK := names.port(from)
		last, lastOK := names.port(to)
		r.invalid = r.invalid || !firstOK || !lastOK || last < first
		spec.ports = append(spec.ports, [2]int{first, last})
	}
	return spec
}

// matches looks at both ends, which is why lsof -i also lists a port's clients.
func (n netSpec) matches(s topology.Socket) bool {
	end := func(addr string, port int) bool {
		return (!n.host.IsValid() || n.host.IsUnspecified() || parseAddr(addr) == n.host) &&
			(n.ports == nil || slices.ContainsFunc(n.ports, func(r [2]int) bool { return port >= r[0] && port <= r[1] }))
	}
	return (n.version == 0 || isIPv6(s) == (n.version == '6')) && (n.proto == "" || n.proto == s.Proto) &&
		(end(s.LocalAddr, s.LocalPort) || s.RemotePort != 0 && end(s.RemoteAddr, s.RemotePort))
}

// stateTest reads -s.
func (r *lsofRequest) stateTest() func(topology.Socket) bool {
	const states = "closed close established syn_sent syn_recv syn_rcvd fin_wait1 fin_wait2 fin_wait_1 fin_wait_2 time_wait close_wait last_ack listen closing"
	var wanted, excluded []string
	for _, value := range r.values['s'] {
		proto, list, _ := strings.Cut(strings.ToLower(value), ":")
		r.unmodelled = r.unmodelled || proto == "udp"
		r.invalid = r.invalid || value != "" && proto != "tcp" && proto != "udp"
		for _, item := range splitList(list) {
			state, negated := strings.CutPrefix(item, "^")
			if r.invalid = r.invalid || !slices.Contains(strings.Fields(states), state); negated {
				excluded = append(excluded, state)
			} else {
				wanted = append(wanted, state)
			}
		}
	}
	return func(s topology.Socket) bool {
		return !slices.Contains(excluded, s.State) && (wanted == nil || slices.Contains(wanted, s.State))
	}
}
