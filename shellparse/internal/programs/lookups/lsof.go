package lookups

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// An openFile is one line of lsof's listing.
type openFile struct {
	holder *topology.Process
	fd     string // a number, "cwd" or "txt"
	path   string
	socket *held
	why    string
}

// An lsofItem is one thing that lsof searches for. It fails unless it finds every one.
type lsofItem struct {
	kind  byte // with -a, a file must match an item of each kind
	match func(openFile) (why string)
	found bool
}

type lsofRun struct {
	engine.Options
	c    engine.Call
	view topology.View

	items, exclusions []*lsofItem
	specs             []netSpec
	pids              []int
	inState           func(topology.Socket) bool
	spellings         []string // real paths and the operands that named them, by turns

	missedFile, invalid, unmodelled bool
}

func lsof(c engine.Call) engine.Result {
	r := &lsofRun{Options: parseLsof(c.Args), c: c, view: c.Processes()}
	r.inState = r.stateTest()
	for _, option := range r.List {
		r.addOption(option.Name, option.Value)
	}
	for _, name := range r.Operands {
		r.addFile(name, func(_, _ string) bool { return false })
	}
	switch {
	case r.unmodelled || r.Lacked != "":
		return engine.Unmodelled()
	case r.invalid || r.Invalid != "" || r.missedFile && r.spellings == nil:
		return engine.Exit(engine.Failure)
	case c.Unread && len(r.items) == 0:
		return unread()
	}
	files, incomplete := r.selection()
	matches := r.matches(files)
	status := c.Finds(matches)
	if !c.Unread {
		status = c.Listed(matches)
	}
	if r.missedFile || slices.ContainsFunc(r.items, func(item *lsofItem) bool { return !item.found }) {
		status = engine.Failure
	}
	if incomplete || status == engine.Failure && r.view.HasJobs() { // one of them may have the port by then
		status = engine.Undecided
	}
	out := report(c.Context, files, func(f openFile) *topology.Process { return f.holder }, r.render)
	return engine.Result{Out: withHidden(out, incomplete), Status: status}
}

func (r *lsofRun) add(kind byte, match func(openFile) string) {
	r.items = append(r.items, &lsofItem{kind: kind, match: match})
}

// allFields are the letters of -F that are modelled.
const allFields = "pgRcuLftPnT"

// bySocket stands for the reason that holders gives.
const bySocket = "socket"

func (r *lsofRun) addOption(name, value string) {
	switch name {
	case "i":
		spec := r.parseNetSpec(value)
		r.specs = append(r.specs, spec)
		r.add('i', func(f openFile) string { return when(f.socket != nil && spec.matches(f.socket.Socket), bySocket) })
	case "p", "u", "d", "c":
		r.invalid = r.invalid || value == "" || value[0] == '-'
		if name == "c" && strings.HasPrefix(value, "/") {
			r.addNamePattern(value)
			return
		}
		r.unmodelled = r.unmodelled || name == "c" && strings.ContainsAny(value, "/, ")
		for _, item := range engine.Items(value) {
			r.addProcessTest(name[0], item)
		}
	case "F":
		r.unmodelled = r.unmodelled || strings.Trim(value, allFields+"0") != ""
	case "g":
		r.unmodelled = r.unmodelled || value != ""
	case "plusD":
		r.invalid = !r.addFile(value, func(dir, open string) bool { return strings.HasPrefix(open, dir+"/") }) || r.invalid
	case "plusd":
		r.invalid = !r.addFile(value, func(dir, open string) bool { return path.Dir(open) == dir }) || r.invalid
	}
}

// addNamePattern takes /pattern/ or /pattern/i.
func (r *lsofRun) addNamePattern(value string) {
	pattern, modifiers, closed := strings.Cut(value[1:], "/")
	flags := posixre.Extended
	if modifiers == "i" {
		flags |= posixre.IgnoreCase
	}
	re, err := posixre.Compile(pattern, flags)
	r.unmodelled = r.unmodelled || err != nil || !closed || modifiers != "" && modifiers != "i"
	r.add('c', func(f openFile) string { return when(re.MatchString(f.holder.Name()), "its name matches "+value) })
}

// addProcessTest takes one member of a list, which "^" excludes.
func (r *lsofRun) addProcessTest(kind byte, item string) {
	value, excluded := strings.CutPrefix(item, "^")
	number, err := strconv.Atoi(value)
	var match func(openFile) string
	switch kind {
	case 'p':
		r.invalid = r.invalid || err != nil
		match = func(f openFile) string { return when(f.holder.PID() == number, "`lsof` listed it") }
	case 'u':
		match = func(f openFile) string { return when(f.holder.OwnedBy(value), "it belongs to that user") }
	case 'd':
		r.unmodelled = r.unmodelled || err != nil && value != "cwd" && value != "txt"
		match = func(f openFile) string { return when(f.fd == value, "`lsof` listed it") }
	default:
		why := `its name begins with "` + value + `"`
		match = func(f openFile) string { return when(strings.HasPrefix(f.holder.Name(), value), why) }
	}
	if excluded {
		r.exclusions = append(r.exclusions, &lsofItem{match: match})
		return
	}
	r.add(kind, match)
	if kind == 'p' {
		r.pids = append(r.pids, number)
	}
}

// addFile reports whether the file exists.
func (r *lsofRun) addFile(name string, covers func(file, open string) bool) bool {
	if r.c.Stat(name).Exists == engine.Failure && !r.view.Recorded() {
		r.missedFile = true
		return false
	}
	file := r.c.RealPath(name)
	r.unmodelled = r.unmodelled || !engine.Known(file)
	r.spellings = append(r.spellings, file, name)
	r.add('f', func(f openFile) string {
		if f.path == "" || f.path != file && file != "/" && !covers(file, f.path) {
			return ""
		}
		return cmp.Or(when(f.fd == "cwd", "it works in "+f.path), "it has "+f.path+" open")
	})
	return true
}

func (r *lsofRun) selection() (files []openFile, incomplete bool) {
	if len(r.specs) > 0 && (r.Has("a") || len(r.specs) == len(r.items)) {
		var sockets []held
		sockets, incomplete = heldSockets(r.view, func(s topology.Socket) bool {
			return r.inState(s) && slices.ContainsFunc(r.specs, func(spec netSpec) bool { return spec.matches(s) })
		})
		for _, s := range sockets {
			if s.holder != nil {
				files = r.keep(files, socketFile(s))
			}
		}
		return files, incomplete && len(r.specs) == len(r.items)
	}
	onlyPIDs := r.pids != nil && (r.Has("a") || len(r.pids) == len(r.items))
	for _, p := range r.view.All() {
		if !onlyPIDs || slices.Contains(r.pids, p.PID()) {
			for _, f := range openFiles(r.c.Context, p) {
				files = r.keep(files, f)
			}
		}
	}
	return files, r.spellings != nil && r.c.OS() != topology.Linux && !r.view.Recorded() // only Linux's table has descriptors
}

func (r *lsofRun) keep(files []openFile, f openFile) []openFile {
	r.c.Spend(len(r.items) / 64)
	excluded := slices.ContainsFunc(r.exclusions, func(item *lsofItem) bool { return item.match(f) != "" })
	if excluded || f.socket != nil && !r.inState(f.socket.Socket) {
		return files
	}
	var asked, met uint32
	var matched []*lsofItem
	for _, item := range r.items {
		asked |= 1 << (item.kind - 'a')
		if why := item.match(f); why != "" {
			met, matched, f.why = met|1<<(item.kind-'a'), append(matched, item), cmp.Or(f.why, why)
		}
	}
	if met != asked && (met == 0 || r.Has("a")) {
		return files
	}
	for _, item := range matched {
		item.found = true
	}
	return append(files, f)
}

func (r *lsofRun) matches(files []openFile) []topology.Match {
	var matches []topology.Match
	var sockets []held
	for _, f := range files {
		if f.why == bySocket {
			sockets = append(sockets, *f.socket)
		} else if len(matches) == 0 || matches[len(matches)-1].Process != f.holder {
			matches = append(matches, topology.Match{Process: f.holder, Why: cmp.Or(f.why, "`lsof` listed it")})
		}
	}
	return append(matches, holders(r.c, sockets)...)
}

func socketFile(s held) openFile { return openFile{holder: s.holder, fd: itoa(s.FD), socket: &s} }

// openFiles lists a process's directory, program and descriptors. Mapped libraries are left out.
func openFiles(c engine.Context, p *topology.Process) []openFile {
	files := []openFile{{holder: p, fd: "cwd", path: cwdOf(c, p)}, {holder: p, fd: "txt", path: p.Exe()}}
	sockets := socketsOf(p)
	for _, file := range p.Files() {
		if !slices.ContainsFunc(sockets, func(s held) bool { return s.FD == file.FD }) {
			files = append(files, openFile{holder: p, fd: itoa(file.FD), path: file.Path})
		}
	}
	for _, s := range sockets {
		files = append(files, socketFile(s))
	}
	return files
}

const lsofGrammar = "+ a t n P w b l O Q R V M X g= i= s= F= S= p= c= u= d= plusD= plusd= plusc= plusM plusw"

// parseLsof respells what getopt cannot read: options after "+", and values that may be left out.
func parseLsof(args []string) engine.Options {
	var words []string
	for i, arg := range args {
		next, _ := engine.Shift(args[i+1:])
		mayLackValue := strings.HasPrefix(arg, "-") && engine.IsListed(strings.TrimLeft(arg, "-atnPwblOQRVMX"), "g,i,s,F,S")
		switch {
		case len(arg) > 1 && arg[0] == '+':
			words = append(words, "--plus"+arg[1:2]+when(len(arg) > 2, "="+arg[2:]))
		case mayLackValue && (i == len(args)-1 || strings.HasPrefix(next, "-") || strings.HasPrefix(next, "+")):
			words = append(words, arg, "")
		default:
			words = append(words, arg)
		}
	}
	return engine.ParseOptions(words, lsofGrammar)
}

// A netSpec is the value of -i: [46][protocol][@host][:ports].
type netSpec struct {
	version byte
	proto   string
	host    netip.Addr
	ports   [][2]int
}

func (r *lsofRun) parseNetSpec(text string) netSpec {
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
		first, firstOK := parsePort(r.c.Context, from)
		last, lastOK := parsePort(r.c.Context, to)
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
func (r *lsofRun) stateTest() func(topology.Socket) bool {
	const states = "closed close established syn_sent syn_recv syn_rcvd fin_wait1 fin_wait2 fin_wait_1 fin_wait_2 time_wait close_wait last_ack listen closing"
	var wanted, excluded []string
	for _, value := range r.Values("s") {
		proto, list, _ := strings.Cut(strings.ToLower(value), ":")
		r.unmodelled = r.unmodelled || proto == "udp"
		r.invalid = r.invalid || value != "" && proto != "tcp" && proto != "udp"
		for _, item := range engine.Items(list) {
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
