package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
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
	f.Context().Spend(stepsPerCommand)
	given := []value{collapse(c.input)}
	for _, arg := range c.args {
		given = append(given, f.owned(arg.value))
	}
	f.admit(via, block, given, func(given []value) {
		if isUnknown(given[0]) {
			c.input = f.items(given[0])
		}
		c.args = slices.Clone(c.args)
		for i := range c.args {
			c.args[i].value = given[1+i]
		}
		if !c.dot {
			f.scope = f.scope.Inner()
		}
		f.Within(f.Context().Enter(via, block.home), func() { f.call(block, c) })
	})
}

// admit runs a block's body with what it is given, which may be widened, unless the engine does not follow the call.
func (f frame) admit(name string, block closure, given []value, body func(given []value)) {
	c, given, skipped := f.Admit(block.Block, name, given, false)
	if skipped != "" {
		f.put(skipped)
	} else if c, ok := c.Nested(); ok {
		f.Within(c, func() { body(given) })
	}
}

// owned marks what is unknown in a value as coming from the request, before it enters a file on disk.
func (f frame) owned(v value) value {
	mark := func(v value) value {
		if isUnknown(v) {
			return f.Context().Own(f.Text(v))
		}
		return v
	}
	return interp.Map(v, func(v value) value {
		if isArray(v) && slices.ContainsFunc(f.leaves(f.items(v)), isUnknown) {
			return array(mapItems(f.items(v), func(item value) value { return interp.Map(item, mark) }))
		}
		return mark(v)
	})
}

// call binds a block's parameters in the present scope and runs it.
func (f frame) call(block closure, c call) {
	f.bindParameters(block, c.args)
	f.Define(f.scope, "input", array(c.input))
	f.runPart(block.Begin)
	if !c.piped {
		f.runPart(block.Process)
	} else if block.Process != nil || len(block.Params) > 0 {
		f.Loop("", c.input, func(item value) {
			f.bindItem(block.Params, item)
			f.withItem(item).runPart(block.Process)
		})
	}
	f.runPart(block.End)
}

// runPart runs begin, process or end, which is as far as a return goes.
func (f frame) runPart(statements syntax.Node) {
	f.Breakable(syntax.ReturnLabel, func() { f.eval(statements) })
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
	b := bind(args, parameters, common)
	if len(parameters) == 0 {
		b.unbound = inOrder(args)
	}
	if b.has("whatif") && common != nil {
		f.setVariable("whatifpreference", b.values["whatif"])
	}
	var given list
	for _, p := range block.Params {
		v := b.values[p.Name]
		if b.has(p.Name) {
			given = append(given, item{Key: p.Name, Value: v})
		} else {
			v = f.eval(p.Default)
		}
		f.setParameter(p, v)
	}
	f.Define(f.scope, "args", interp.NewObject(tree.Tuple, interp.Words(b.unbound...)))
	f.Define(f.scope, "psboundparameters", interp.NewObject(tree.Dict, given))
}

func inOrder(args []argument) (values []value) {
	for _, arg := range args {
		if arg.name != "" {
			values = append(values, flag(arg.name))
		}
		if arg.value != nil {
			values = append(values, arg.value)
		}
	}
	return values
}

func (f frame) setParameter(p syntax.Param, v value) {
	if p.Type != "" && (v != interp.None || !strings.HasSuffix(p.Type, "[]")) {
		v = f.cast(p.Type, v)
	}
	f.setVariable(p.Name, v)
}

func (f frame) bindItem(params []syntax.Param, item value) {
	for _, p := range params {
		found := interp.None
		for _, name := range append([]string{p.Name}, p.Aliases...) {
			if p.FromProperty && found == interp.None {
				found = f.property(item, name)
			}
		}
		if found != interp.None {
			f.setParameter(p, found)
		} else if p.FromPipeline {
			f.setParameter(p, item)
		}
	}
}

// apply runs a block of ForEach-Object or its like, in the caller's scope and with $_ set.
func (f frame) apply(block closure, item value) {
	f.admit("a script block", block, []value{item}, func(given []value) {
		f.withItem(given[0]).runPart(tree.Sequence(block.Begin, block.Process, block.End))
	})
}

// compute is the value that a block, or a property's name, gives for an item.
func (f frame) compute(how, item value) value {
	return f.ForEach(how, func(how value) value {
		if block, ok := how.(closure); ok {
			return collapse(f.contained(func() { f.apply(block, item) }))
		}
		return f.property(item, strings.ToLower(f.flat(how)))
	})
}

func (f frame) passes(test, item value) engine.Status { return f.truth(f.compute(test, item)) }

// mayRunBlocks evaluates the script blocks that were handed to something that is not modelled.
func (f frame) mayRunBlocks(via string, args []value) {
	for _, arg := range f.leaves(interp.Words(args...)) {
		if block, ok := arg.(closure); ok {
			f.When(engine.Undecided, func() {
				f.contained(func() { f.withItem(unknown).invoke(via, block, call{args: positional(unknown), dot: true}) })
			})
		}
	}
}

// evaluateText is Invoke-Expression.
func (f frame) evaluateText(via string, script value) {
	f.ForEach(f.text(script), func(script value) value {
		if inner, ok := f.context().Via(via).Nested(); ok {
			f.finished(inner.Inline(sourceOf(f.Text(script)), f.evaluator(call{dot: true})))
		}
		return nil
	})
}

// runScript runs a .ps1 file in this session.
func (f frame) runScript(file string, c call) {
	if !c.dot {
		f.scope = f.scope.Inner()
		f.Define(f.scope, scriptScope, f.scope)
	}
	for i, arg := range c.args {
		c.args[i].value = f.owned(arg.value)
	}
	if inner, ok := f.context().Nested(); ok {
		f.finished(inner.Include(engine.Source{Dialect: model.PowerShell, Name: file}, file, f.evaluator(c)))
	}
}

// evaluator runs text that the engine supplies in this session.
func (f frame) evaluator(c call) engine.Language {
	return func(inner engine.Context, source engine.Source) engine.Result {
		block, err := parse(inner, source)
		if err != nil {
			return inner.Unparsed(source, err)
		}
		f.Within(inner, func() {
			if source.Path == "" && block.Params == nil {
				f.runPart(block.End)
				return
			}
			f.shelter(func() { f.Breakable(exitLabel, func() { f.call(closure{block, inner.Home()}, c) }) })
		})
		return engine.Exit(f.status())
	}
}
