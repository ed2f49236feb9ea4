package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// A call is what a command is given.
type call struct {
	args  []argument
	input list
	piped bool
	dot   bool // it runs in the caller's scope
}

func sourceOf(text string) engine.Source {
	return engine.Source{Dialect: model.PowerShell, Name: "pwsh", Text: text}
}

// invoke runs a function or a script block.
func (f frame) invoke(via string, block closure, c call) {
	f.c.Spend(stepsPerCommand)
	given := list{c.input}
	for _, arg := range c.args {
		given = append(given, f.own(arg.value))
	}
	f, given, ok := f.admit(via, block, given)
	if !ok {
		return
	}
	c.input = f.items(given[0])
	c.args = slices.Clone(c.args)
	for i := range c.args {
		c.args[i].value = given[1+i]
	}
	f.c = f.c.Enter(via, block.home)
	if block.home.File() != "" {
		f.scriptPath = block.home.File()
	}
	if !c.dot {
		f.scope = &scope{parent: f.scope}
		defer func() { f.scope.closed = true }()
	}
	f.call(block, c)
}

// admit returns the frame for a block's body and what it is given, or false if the engine does not follow the call.
func (f frame) admit(name string, block closure, given list) (frame, list, bool) {
	isVague := func(v value) bool { return isUnknown(v) || len(alternatives(v)) > 1 }
	callee := engine.Callee[value]{Body: block.Block, Name: name, Args: given, Same: alike, Vague: slices.ContainsFunc(given, isVague), State: &f.store}
	callee.Text = func(v value) string { return render(list{v}) }
	c, given, skipped := engine.Admit(f.c, callee)
	if skipped != "" {
		f.emit(skipped)
		return f, nil, false
	}
	c, ok := c.Nested()
	if !ok {
		f.emit(unknown)
	}
	f.c = c
	f.containers = 0
	return f, given, ok
}

// own marks what is unknown in a value as coming from the request, before it enters a file on disk.
func (f frame) own(v value) value {
	return each(v, func(v value) value {
		switch v := v.(type) {
		case string:
			return f.c.Own(v)
		case list:
			return mapItems(v, f.own)
		}
		return v
	})
}

// call binds a block's parameters in the present scope and runs it.
func (f frame) call(block closure, c call) {
	f.bindParameters(block, c.args)
	f.store.Set(slot{f.scope, "input"}, c.input)
	if !c.piped {
		c.input = list{nil}
	}
	f.runPart(block.Begin)
	if block.Process != nil || c.piped && len(block.Params) > 0 {
		f.forItems(c.input, func(f frame, item value) {
			if c.piped {
				f.item = item
				f.bindItem(block.Params, item)
			}
			f.runPart(block.Process)
		})
	}
	f.runPart(block.End)
}

// runPart runs begin, process or end, which is as far as a return goes.
func (f frame) runPart(statements []syntax.Node) {
	f.until(func(end *junction) {
		f.returns = end
		f.run(statements)
	})
}

func (f frame) bindParameters(block closure, args []argument) {
	parameters := make([]parameter, len(block.Params))
	for i, p := range block.Params {
		parameters[i] = parameter{append([]string{p.Name}, p.Aliases...), p.Type == "switch", p.Type != "switch", p.Remaining}
	}
	var common []parameter
	if len(args) > 0 && len(parameters) > 0 && strings.Contains(strings.ToLower(block.Text), "supportsshouldprocess") {
		common = parseParameters(commonParameters)
	}
	b, given := bind(args, parameters, common), &object{kind: hashtable}
	if len(parameters) == 0 {
		b.unbound = inOrder(args)
	}
	if b.has("whatif") && common != nil {
		f.setVariable("whatifpreference", b.values["whatif"])
	}
	for _, p := range block.Params {
		v := b.values[p.Name]
		if b.has(p.Name) {
			given.add(p.Name, v)
		} else {
			v = f.eval(p.Default)
		}
		f.setParameter(p, v)
	}
	f.store.Set(slot{f.scope, "args"}, b.unbound)
	f.store.Set(slot{f.scope, "psboundparameters"}, given)
}

func inOrder(args []argument) list {
	values := list{}
	for _, arg := range args {
		if arg.name != "" {
			values = append(values, flag(arg.name))
		}
		if arg.hasValue {
			values = append(values, arg.value)
		}
	}
	return bounded(values)
}

func (f frame) setParameter(p syntax.Param, v value) {
	if p.Type != "" && (v != nil || !strings.HasSuffix(p.Type, "[]")) {
		v = f.cast(p.Type, v)
	}
	f.setVariable(p.Name, v)
}

func (f frame) bindItem(params []syntax.Param, item value) {
	for _, p := range params {
		var found value
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			if p.FromProperty && found == nil {
				found = f.property(item, name)
			}
		}
		if found != nil {
			f.setParameter(p, found)
		} else if p.FromPipeline {
			f.setParameter(p, item)
		}
	}
}

// apply runs a block of ForEach-Object or its like, in the caller's scope and with $_ set.
func (f frame) apply(block closure, item value) {
	f, given, ok := f.admit("a script block", block, list{item})
	if ok {
		f.item = given[0]
		f.runPart(slices.Concat(block.Begin, block.Process, block.End))
	}
}

// compute is the value that a block, or a property's name, gives for an item.
func (f frame) compute(how, item value) value {
	return f.choose(how, func(f frame, how value) value {
		block, ok := how.(closure)
		if !ok {
			return f.property(item, strings.ToLower(flat(how)))
		}
		return collapse(f.capture(func(f frame) { f.contained(func(f frame) { f.apply(block, item) }) }))
	})
}

func (f frame) passes(test, item value) engine.Status { return truth(f.compute(test, item)) }

// mayRunBlocks evaluates the script blocks that were handed to something that is not modelled.
func (f frame) mayRunBlocks(via string, args list) {
	for _, arg := range leaves(args) {
		if block, ok := arg.(closure); ok {
			f.item = unknown
			f.capture(func(f frame) {
				f.when(engine.Undecided, func(f frame) {
					f.contained(func(f frame) { f.invoke(via, block, call{args: positional(list{unknown}), dot: true}) })
				}, nil)
			})
		}
	}
}

// evaluateText is Invoke-Expression.
func (f frame) evaluateText(via string, script value) {
	f.choose(fromText(text(script)), func(f frame, script value) value {
		if inner, ok := f.context().Via(via).Nested(); ok {
			f.include(call{dot: true}, func(evaluate engine.Language) engine.Result { return inner.Inline(sourceOf(flat(script)), evaluate) })
		}
		return nil
	})
}

// runScript runs a .ps1 file in this session.
func (f frame) runScript(file string, c call) {
	if !c.dot {
		f.scope = &scope{parent: f.scope}
		f.script = f.scope
	}
	for i, arg := range c.args {
		c.args[i].value = f.own(arg.value)
	}
	inner, ok := f.context().Nested()
	if !ok {
		return
	}
	f.until(func(end *junction) {
		f.exits = end
		f.include(c, func(evaluate engine.Language) engine.Result {
			return inner.Include(engine.Source{Dialect: model.PowerShell, Name: file}, file, evaluate)
		})
	})
}

// include evaluates text that the engine supplies, with a branch for each of its alternatives.
func (f frame) include(c call, supply func(engine.Language) engine.Result) {
	scripts, result := engine.Gather(supply)
	f.status = result.Status
	if result.Status == engine.Undecided {
		f.emit(unknown)
	}
	if len(scripts) == 0 {
		return
	}
	f.branch(len(scripts), func(f frame, i int) {
		s := scripts[i]
		f.c = s.Context
		if s.Path != "" {
			f.scriptPath = s.Path
		}
		block, err := parse(f.c, s.Source)
		if err != nil {
			f.status = f.c.Unparsed(s.Source, err).Status
			f.emit(unknown)
		} else if s.Path == "" && block.Params == nil {
			f.runPart(block.End)
		} else {
			f.call(closure{block, f.c.Home()}, c)
		}
	})
}
