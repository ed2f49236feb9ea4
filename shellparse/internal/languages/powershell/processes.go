package powershell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/topology"
)

func processCmdlets() []cmdlet {
	return []cmdlet{
		{"get-process", "name,processname@ id,pid inputobject includeusername! module! fileversioninfo! computername,cn", getProcess},
		{"stop-process", "id@ name,processname inputobject force! passthru!", stopProcess},
		{"start-process", "filepath,pspath,path@ argumentlist,args@ workingdirectory passthru! wait! nonewwindow,nnw! loaduserprofile,lup! usenewenvironment! " +
			"windowstyle verb credential,runas environment redirectstandardinput,rsi redirectstandardoutput,rso redirectstandarderror,rse", startProcess},
		{"stop-computer,restart-computer", "computername,cn@ force! wait!", stopComputer},
	}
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
		return interp.Map(item, func(item value) value {
			p, isProcess := item.(process)
			if o, ok := item.(*object); isUnknown(item) || isProcess && !p.cim || ok && o.Tag == "process" {
				return item
			} else if hashtable(item) != nil {
				return interp.None
			}
			id := c.property(item, "id")
			if id == interp.None {
				names = slices.Concat(names, c.strings(c.property(item, "name")), c.strings(c.property(item, "processname")))
			}
			return id
		})
	})
	return targets, slices.Compact(names)
}

// forInput evaluates a script block that stands for a parameter's value, once for each object in the pipeline.
func (c cmdletCall) forInput(v value) value {
	if !is[closure](v) {
		return v
	}
	return array(c.flatMap(c.input, func(item value) value { return c.compute(v, item) }))
}

// byID returns the process that a value means: null if there is none, and unknown if the value is.
func (f frame) byID(view topology.View, id value) value {
	return interp.Map(id, func(id value) value {
		if o, ok := id.(*object); ok && o.Tag == "process" {
			return f.started(o)
		}
		if p, ok := id.(process); ok && !p.cim {
			return p
		}
		if !is[process](id) && !engine.Known(f.flat(id)) {
			return f.blur(id)
		}
		if pid, ok := f.integer(id); ok && pid > 0 && !f.foreign {
			if found := view.ByPID(pid); len(found) > 0 {
				return process{Process: found[0].Process}
			}
		}
		return interp.None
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
	c := f.Context()
	c.Listed(matches)
	var own, others list
	for _, m := range matches {
		found := item{Value: process{m.Process, cim}, Maybe: c.MayBeGone(m.Process)}
		if m.Planned() {
			own = slices.Insert(own, 0, found)
		} else {
			others = append(others, found)
		}
	}
	return append(others, own...)
}

func (f frame) named(patterns ...string) list {
	view := f.Context().Processes()
	var matches []topology.Match
	var others list
	for _, pattern := range patterns {
		matches = append(matches, f.byName(view, pattern)...)
		if f.foreign && winsys.HostsWSL(pattern) {
			others = append(others, item{Value: interp.NewRecord("Name", pattern)})
		} else if !f.foreign && !engine.Known(pattern) {
			others = append(others, f.items(f.blur(pattern))...)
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
	view := c.Context().Processes()
	c.emit(c.flatMap(targets, func(id value) value {
		found := c.byID(view, id)
		if p, ok := found.(process); ok && c.Context().MayBeGone(p.Process) {
			return interp.Join(p, interp.None)
		}
		return found
	}))
	c.emit(c.named(names...))
}

// aimsHere reports whether a cmdlet may act on this computer.
func (c cmdletCall) aimsHere() bool {
	computers := c.strings(c.values["computername"])
	local := len(computers) == 0 || slices.ContainsFunc(computers, func(name string) bool { return winsys.IsLocal(c.Context(), name) })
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
	view, words := c.Context().Processes(), c.words()
	for _, name := range names {
		if c.foreign && winsys.HostsWSL(name) && winsys.InWSL(c.Context()) {
			c.Context().Report(winsys.WSLHit(c.Context(), words))
		}
		c.report(engine.Hit{Words: words, By: model.ByName, Value: name, Matches: c.byName(view, name)})
	}
	targets = c.flatten(append(targets, interp.Words(c.unbound...)...))
	c.terminate(words, mapItems(targets, func(id value) value { return c.byID(view, id) }))
	if c.on("passthru") {
		c.put(unknown)
	}
}

// terminate reports the end of processes, of which some may be unknown.
func (f frame) terminate(words string, processes list) {
	hit := engine.Hit{Words: words, By: model.ByPID}
	var shown []string
	for _, v := range f.leaves(processes) {
		if p, ok := v.(process); ok {
			hit.Matches = append(hit.Matches, topology.Match{Process: p.Process, Why: "its PID was given"})
			shown = append(shown, strconv.Itoa(p.PID()))
		} else if isUnknown(v) {
			shown = append(shown, f.blur(v))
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
		f.Context().Report(hit)
	}
}

func stopComputer(c cmdletCall) {
	if c.aimsHere() && !c.pretends() {
		c.Context().Report(winsys.PowerHit(c.Context(), c.words(), "the machine would go down"))
	}
}

func startProcess(c cmdletCall) {
	if c.pretends() {
		return
	}
	directory := c.variable("global:pwd")
	if c.has("workingdirectory") {
		c.changeDirectory(c.option("workingdirectory"))
	}
	started := c.start(c.values["filepath"], c.values["argumentlist"])
	c.setVariable("global:pwd", directory)
	for _, stream := range []string{"redirectstandardoutput", "redirectstandarderror"} {
		if c.has(stream) {
			c.write(c.option(stream), unknown, false)
		}
	}
	if c.on("passthru") {
		c.put(started)
	}
}

// start runs a program in the background. Its arguments are joined without quoting, and split again.
func (f frame) start(program, args value) value {
	c := f.context().Via("Start-Process").Background()
	words := f.join(interp.Words(valuesOf(f.items(args))...), " ") // those that may be absent are taken to be there
	file := interp.Map(f.text(program), func(file value) value { return winsys.Join([]string{f.path(f.Text(file))}) + " " })
	c.ForEach(f.CoreText(f.Concat(file, words)), func(line string) engine.Result { return c.Exec().Run(winsys.Split(line)) })
	return process{Process: cmp.Or(f.Context().Processes().Get(c.Self.PID()), c.Self)}
}

func (f frame) startCommandLine(line value) value {
	return f.ForEach(f.text(line), func(line value) value {
		program, args := engine.Shift(winsys.Split(f.Text(line)))
		return f.start(program, winsys.Join(args))
	})
}

// startWith takes a ProcessStartInfo, or a program and its arguments.
func (f frame) startWith(what, args value) value {
	return f.ForEach(what, func(what value) value {
		if info, ok := what.(*object); ok {
			return f.start(f.field(info, "filename"), interp.Pair(f.text(f.field(info, "arguments")), winsys.Join(f.strings(f.field(info, "argumentlist")))))
		}
		return f.start(what, args)
	})
}
