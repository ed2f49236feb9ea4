package lookups

import (
	"cmp"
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
	lsofRequest
	c     engine.Call
	view  topology.View
	names namer

	items, exclusions []*lsofItem
	specs             []netSpec
	inState           func(topology.Socket) bool
	missedFile        bool
	spellings         []string // real paths and the operands that named them, by turns
}

func lsof(c engine.Call) engine.Result {
	r := &lsofRun{lsofRequest: parseLsof(c.Args), c: c, view: c.Processes()}
	r.names = namer{view: r.view, numeric: r.has("P")}
	r.inState = r.stateTest()
	r.addSocketItems()
	r.addProcessItems()
	r.addFileItems()
	switch {
	case r.unmodelled:
		return engine.Unmodelled()
	case r.invalid:
		return engine.Exit(engine.Failure)
	case c.Unread && len(r.items) == 0:
		return unread()
	}
	files, incomplete := r.selection()
	status := found(c.Context, r.matches(files))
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

func whyIf(condition bool, why string) string {
	if condition {
		return why
	}
	return ""
}

func (r *lsofRun) addSocketItems() {
	for _, value := range r.values['i'] {
		spec := r.parseNetSpec(value, &r.names)
		r.specs = append(r.specs, spec)
		r.add('i', func(f openFile) string { return whyIf(f.socket != nil && spec.matches(f.socket.Socket), bySocket) })
	}
}

// bySocket stands for the reason that holders gives.
const bySocket = "socket"

func (r *lsofRun) addProcessItems() {
	for _, kind := range []byte("pgucd") {
		wanted, excluded := r.listed(kind)
		for _, value := range wanted {
			r.add(kind, r.processTest(kind, value))
		}
		for _, value := range excluded {
			r.exclusions = append(r.exclusions, &lsofItem{match: r.processTest(kind, value)})
		}
	}
}

func (r *lsofRun) processTest(kind byte, value string) func(openFile) string {
	number, err := strconv.Atoi(value)
	r.invalid = r.invalid || err != nil && (kind == 'p' || kind == 'g')
	switch {
	case kind == 'p':
		return func(f openFile) string { return whyIf(f.holder.PID() == number, "`lsof` listed it") }
	case kind == 'g':
		return func(f openFile) string { return whyIf(f.holder.Group() == number, "it is in that process group") }
	case kind == 'u':
		return func(f openFile) string { return whyIf(f.holder.OwnedBy(value), "it belongs to that user") }
	case kind == 'd':
		r.unmodelled = r.unmodelled || err != nil && value != "cwd" && value != "txt"
		return func(f openFile) string { return whyIf(f.fd == value, "`lsof` listed it") }
	case !strings.HasPrefix(value, "/"):
		why := `its name begins with "` + value + `"`
		return func(f openFile) string { return whyIf(strings.HasPrefix(f.holder.Name(), value), why) }
	}
	pattern, modifiers, _ := strings.Cut(value[1:], "/")
	flags := posixre.Extended
	if strings.Contains(modifiers, "i") {
		flags |= posixre.IgnoreCase
	}
	re, err := posixre.Compile(pattern, flags)
	r.unmodelled = r.unmodelled || err != nil || strings.Contains(modifiers, "b")
	return func(f openFile) string { return whyIf(re.MatchString(f.holder.Name()), "its name matches "+value) }
}

func (r *lsofRun) addFileItems() {
	add := func(name string, covers func(file, open string) bool) bool {
		if r.c.Stat(name).Exists == engine.Failure && !r.view.Recorded() {
			return false
		}
		file := r.c.RealPath(name)
		r.unmodelled = r.unmodelled || !engine.Known(file)
		r.spellings = append(r.spellings, file, name)
		r.add('f', func(f openFile) string {
			if f.path == "" || f.path != file && file != "/" && !covers(file, f.path) {
				return ""
			}
			return cmp.Or(whyIf(f.fd == "cwd", "it works in "+f.path), "it has "+f.path+" open")
		})
		return true
	}
	existing := 0
	for _, name := range r.files {
		if add(name, func(_, _ string) bool { return false }) {
			existing++
		}
	}
	r.missedFile = existing < len(r.files)
	r.invalid = r.invalid || r.missedFile && existing == 0
	for _, name := range r.values['D'] {
		r.invalid = !add(name, func(dir, open string) bool { return strings.HasPrefix(open, dir+"/") }) || r.invalid
	}
	for _, name := range r.values['e'] {
		r.invalid = !add(name, func(dir, open string) bool { return path.Dir(open) == dir }) || r.invalid
	}
}

func (r *lsofRun) selection() (files []openFile, incomplete bool) {
	has := func(kind byte) bool {
		return slices.ContainsFunc(r.items, func(item *lsofItem) bool { return item.kind == kind })
	}
	if len(r.specs) > 0 && (r.has("a") || len(r.specs) == len(r.items)) {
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
	pids, _ := r.listed('p')
	onlyPIDs := has('p') && (r.has("a") || len(pids) == len(r.items))
	for _, p := range r.view.All() {
		if !onlyPIDs || slices.Contains(pids, itoa(p.PID())) {
			for _, f := range openFiles(r.c.Context, p) {
				files = r.keep(files, f)
			}
		}
	}
	return files, has('f') && r.c.OS() != topology.Linux && !r.view.Recorded() // only Linux's table has descriptors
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
	if met != asked && (met == 0 || r.has("a")) {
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
