package powershell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

func processCmdlet(name string) cmdlet {
	switch name {
	case "get-process":
		return cmdlet{"name,processname@ id,pid inputobject includeusername! module! fileversioninfo! computername,cn", getProcess}
	case "stop-process":
		return cmdlet{"id@ name,processname inputobject force! passthru!", stopProcess}
	case "start-process":
		return cmdlet{"filepath,pspath,path@ argumentlist,args@ workingdirectory passthru! wait! nonewwindow,nnw! loaduserprofile,lup! usenewenvironment! " +
			"windowstyle verb credential,runas environment redirectstandardinput,rsi redirectstandardoutput,rso redirectstandarderror,rse", startProcess}
	case "stop-computer", "restart-computer":
		return cmdlet{"computername,cn@ force! wait!", stopComputer}
	}
	return cmdlet{}
}

// selectors returns the processes or PIDs, and the names, that a process cmdlet was given.
// An object in the pipeline counts by its Id, or else by its Name. A bare number or string counts for nothing.
func (c cmdletCall) selectors() (targets list, names []string) {
	if c.has("name") {
		return nil, c.strings(c.forInput(c.values["name"]))
	}
	if c.has("id") || c.has("inputobject") {
		return c.items(c.forInput(c.first("id", "inputobject"))), nil
	}
	targets = c.flatMap(c.input, func(item value) value {
		return each(item, func(item value) value {
			p, isProcess := item.(process)
			if o, ok := item.(*object); isUnknown(item) || isProcess && !p.cim || ok && o.kind == "process" {
				return item
			} else if ok && o.kind == hashtable {
				return nil
			}
			id := c.property(item, "id")
			if id == nil {
				names = append(names, c.strings(list{c.property(item, "name"), c.property(item, "processname")})...)
			}
			return id
		})
	})
	return targets, slices.Compact(names)
}

// forInput evaluates a script block that stands for a parameter's value, once for each object in the pipeline.
func (c cmdletCall) forInput(v value) value {
	if _, delayed := v.(closure); !delayed {
		return v
	}
	return c.flatMap(c.input, func(item value) value { return c.compute(v, item) })
}

// byID returns the process that a value means: null if there is none, and unknown if the value is.
func (f frame) byID(view topology.View, id value) value {
	return each(id, func(id value) value {
		if o, ok := id.(*object); ok && o.kind == "process" {
			return f.field(o, itemsField)
		}
		if p, ok := id.(process); ok && !p.cim {
			return p
		}
		if _, isProcess := id.(process); !isProcess && !engine.Known(flat(id)) {
			return blur(id)
		}
		if pid, ok := integer(id); ok && pid > 0 && !f.foreign {
			if found := view.ByPID(pid); len(found) > 0 {
				return process{Process: found[0].Process}
			}
		}
		return nil
	})
}

func (f frame) byName(view topology.View, pattern string) []topology.Match {
	if f.foreign || !engine.Known(pattern) {
		return nil
	}
	return view.Where(`its name matches "`+pattern+`"`, func(p *topology.Process) bool {
		// That Windows never matches a name with ".exe" is unconfirmed, and whoever wrote one meant that process.
		return f.matches("like", false, p.ProcessName(), pattern).MaySucceed() ||
			f.onWindows() && strings.EqualFold(p.ImageName(), pattern)
	})
}

// listed gives out processes that a search found. The command's own come last, so that ending its shell is the last thing it does.
func (f frame) listed(matches []topology.Match, cim bool) list {
	f.c.Listed(matches)
	var own, others list
	for _, m := range matches {
		found := sure(!f.c.MayBeGone(m.Process))
		if m.Planned() {
			own = slices.Insert(own, 0, keep(nil, process{m.Process, cim}, found)...)
		} else {
			others = keep(others, process{m.Process, cim}, found)
		}
	}
	return bounded(append(others, own...))
}

func (f frame) named(patterns ...string) list {
	view := f.c.Processes()
	var matches []topology.Match
	var others list
	for _, pattern := range patterns {
		matches = append(matches, f.byName(view, pattern)...)
		if f.foreign && winsys.HostsWSL(pattern) {
			others = append(others, record("Name", pattern))
		} else if !f.foreign && !engine.Known(pattern) {
			others = append(others, blur(pattern))
		}
	}
	slices.SortFunc(matches, func(a, b topology.Match) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.ProcessName()), strings.ToLower(b.ProcessName())), cmp.Compare(a.PID(), b.PID()))
	})
	matches = slices.CompactFunc(matches, func(a, b topology.Match) bool { return a.PID() == b.PID() })
	return append(f.listed(matches, false), others...)
}

func getProcess(c cmdletCall) {
	targets, names := c.selectors()
	if !c.piped && !c.has("name") && !c.has("id") && !c.has("inputobject") {
		names = []string{"*"}
	}
	if !c.aimsHere() {
		return
	}
	view := c.c.Processes()
	c.emit(c.flatMap(targets, func(id value) value {
		found := c.byID(view, id)
		if p, ok := found.(process); ok && c.c.MayBeGone(p.Process) {
			return either(p, nil)
		}
		return found
	})...)
	c.emit(c.named(names...)...)
}

// aimsHere reports whether a cmdlet may act on this computer.
func (c cmdletCall) aimsHere() bool {
	computers := c.strings(c.values["computername"])
	local := len(computers) == 0 || slices.ContainsFunc(computers, func(name string) bool { return winsys.IsLocal(c.c, name) })
	return local && !c.has("session")
}

func stopProcess(c cmdletCall) {
	// Each of these is an error in binding, after which nothing is stopped.
	misused := len(c.unbound) > 0 && !slices.ContainsFunc(c.unbound, isUnknown)
	if misused || c.pretends() {
		return
	}
	targets, names := c.selectors()
	if c.has("name") && c.has("id") { // from alternative tables that were splatted
		targets = c.items(c.values["id"])
	}
	view, words := c.c.Processes(), c.words()
	for _, name := range names {
		if c.foreign && winsys.HostsWSL(name) && winsys.InWSL(c.c) {
			c.c.Report(winsys.WSLHit(c.c, words))
		}
		c.report(engine.Hit{Words: words, By: model.ByName, Value: name, Matches: c.byName(view, name)})
	}
	var processes list
	for _, target := range leaves(slices.Concat(targets, c.unbound)) {
		processes = append(processes, c.byID(view, target))
	}
	c.terminate(words, processes)
	if c.on("passthru") {
		c.emit(unknown)
	}
}

// terminate reports the end of processes, of which some may be unknown.
func (f frame) terminate(words string, processes list) {
	hit := engine.Hit{Words: words, By: model.ByPID}
	var shown []string
	for _, v := range leaves(processes) {
		if p, ok := v.(process); ok {
			hit.Matches = append(hit.Matches, topology.Match{Process: p.Process, Why: "its PID was given"})
			shown = append(shown, strconv.Itoa(p.PID()))
		} else if isUnknown(v) {
			shown = append(shown, blur(v))
		}
	}
	if hit.Value = strings.Join(shown, " "); hit.Value != "" {
		f.report(hit)
	}
}

func (f frame) report(hit engine.Hit) {
	if hit.Action = model.ActionTerminate; !f.onWindows() {
		hit.Action, hit.Signal = model.ActionSignal, "KILL"
	}
	if !f.foreign {
		f.c.Report(hit)
	}
}

func stopComputer(c cmdletCall) {
	if c.aimsHere() && !c.pretends() {
		c.c.Report(winsys.PowerHit(c.c, c.words(), "the machine would go down"))
	}
}

func startProcess(c cmdletCall) {
	if c.pretends() {
		return
	}
	mark := c.store.Mark()
	if c.has("workingdirectory") {
		c.changeDirectory(c.text("workingdirectory"))
	}
	started := c.start(c.values["filepath"], c.values["argumentlist"])
	c.store.Rewind(mark)
	for _, stream := range []string{"redirectstandardoutput", "redirectstandarderror"} {
		if c.has(stream) {
			c.write(c.text(stream), engine.Text(unknown), false)
		}
	}
	if c.on("passthru") {
		c.emit(started)
	}
}

// start runs a program in the background. Its arguments are joined without quoting, and split again.
func (f frame) start(program, args value) value {
	c := f.context().Via("Start-Process").Background()
	var present list // those that may be absent are taken to be there
	for _, item := range f.items(args) {
		v, _ := unwrap(item)
		present = append(present, v)
	}
	commandLines := text(program).Bind(func(file string) engine.Value {
		return engine.Text(winsys.Join([]string{f.path(file)}) + " ").Concat(join(present, " "))
	})
	c.ForEach(commandLines, func(line string) engine.Result { return c.Exec().Run(winsys.Split(line)) })
	return process{Process: cmp.Or(f.c.Processes().Get(c.Self.PID()), c.Self)}
}

func (f frame) startCommandLine(line value) value {
	return f.choose(fromText(text(line)), func(f frame, line value) value {
		argv := append(winsys.Split(flat(line)), "")
		return f.start(argv[0], winsys.Join(argv[min(1, len(argv)-1):len(argv)-1]))
	})
}

// startWith takes a ProcessStartInfo, or a program and its arguments.
func (f frame) startWith(what, args value) value {
	return f.choose(what, func(f frame, what value) value {
		if info, ok := what.(*object); ok {
			return f.start(f.field(info, "filename"), list{f.field(info, "arguments"), winsys.Join(f.strings(f.field(info, "argumentlist")))})
		}
		return f.start(what, args)
	})
}
