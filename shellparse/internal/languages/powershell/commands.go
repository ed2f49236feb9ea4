package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const maxAliasHops = 8

// pipeline runs each stage on all the output of the one before.
func (f frame) pipeline(p *syntax.Pipeline) {
	if p.Background {
		f.inBackground(func() { f.stages(p.Stages, call{}) })
	} else {
		f.stages(p.Stages, call{})
	}
}

func (f frame) stages(stages []syntax.Stage, c call) {
	stage, rest := stages[0], stages[1:]
	c.dot = stage.Dot
	if len(rest) == 0 && stage.Redirects == nil {
		f.stage(stage, c)
		return
	}
	next := call{piped: true, input: f.redirect(stage.Redirects, f.capture(func() { f.stage(stage, c) }))}
	switch {
	case len(rest) == 0:
		f.emit(next.input)
	case f.Continues():
		f.stages(rest, next)
	case len(next.input) > 0: // what was written before a jump has already gone down the pipeline
		f.Aside(func() { f.stages(rest, next) })
	}
}

func (f frame) stage(stage syntax.Stage, c call) {
	if stage.Value != nil {
		v := f.eval(stage.Value)
		if !is[*syntax.Assign](stage.Value) { // $i++ writes nothing
			f.put(v)
		}
		f.setStatus(engine.Success)
		return
	}
	f.ForEach(f.eval(stage.Elements[0].Value), func(target value) value {
		if block, ok := target.(closure); ok {
			c.args = f.arguments(stage.Elements[1:])
			f.invoke("script block", block, c)
		} else {
			f.command(f.flat(target), stage.Elements[1:], c, 0)
		}
		return nil
	})
}

// redirect returns what is left of the output.
func (f frame) redirect(redirects []syntax.Redirect, output list) list {
	for _, r := range redirects {
		target, content := f.eval(r.Target), unknown
		if r.Output && r.Target != nil {
			content, output = f.render(output), nil
		}
		if file := f.flat(target); file != "" {
			f.write(file, content, r.Append)
		}
	}
	return output
}

// command looks a name up in PowerShell's order: aliases, functions, cmdlets, and then scripts and programs.
func (f frame) command(name string, elements []syntax.Element, c call, hops int) {
	key := strings.ToLower(name)
	if module, cmdlet, ok := strings.Cut(key, `\`); ok && (strings.HasPrefix(module, "microsoft.powershell.") || module == "cimcmdlets" || module == "nettcpip") {
		f.builtinOrProgram(cmdlet, cmdlet, elements, c)
		return
	}
	f.ForEach(f.variable("alias:"+key), func(alias value) value {
		if alias == interp.None {
			alias = builtinAlias(key, f.onWindows())
		}
		if alias != "" && hops < maxAliasHops {
			f.command(f.flat(alias), elements, c, hops+1)
			return nil
		}
		return f.ForEach(f.variable("function:"+key), func(function value) value {
			if block, defined := function.(closure); defined {
				c.args = f.arguments(elements)
				f.invoke("function "+name, block, c)
			} else {
				f.builtinOrProgram(name, key, elements, c)
			}
			return nil
		})
	})
}

func (f frame) builtinOrProgram(name, key string, elements []syntax.Element, c call) {
	for _, model := range slices.Concat(processCmdlets(), wmiCmdlets(), pipelineCmdlets(), textCmdlets(), fileCmdlets(), sessionCmdlets()) {
		if engine.IsListed(key, model.names) {
			c.args = f.arguments(elements)
			f.runCmdlet(name, model, c)
			return
		}
	}
	verb, noun, hyphenated := strings.Cut(key, "-")
	isCmdlet := hyphenated && engine.IsListed(verb, displayVerbs+","+fileVerbs+","+otherVerbs) && !strings.ContainsAny(noun, `./\`)
	if isCmdlet && f.Context().Model(key) == nil && f.context().LookPath(name) == "" {
		f.unmodelledCmdlet(name, verb, inOrder(f.arguments(elements)), c.input)
	} else if script := f.findScript(name); script != "" {
		c.args = f.arguments(elements)
		f.runScript(script, c)
	} else {
		f.runProgram(name, elements, c)
	}
}

func (f frame) unmodelledCmdlet(name, verb string, args []value, input list) {
	if !engine.IsListed(verb, displayVerbs) && !strings.EqualFold(name, "clear-host") {
		f.Context().Work()
		f.mayRunBlocks(name, args)
	}
	if engine.IsListed(verb, fileVerbs) {
		f.Context().NoteOpaque()
	}
	f.setStatus(engine.Undecided)
	f.put(f.blur(append(args, array(input))...))
}

func (f frame) findScript(name string) string {
	c, file := f.context(), f.path(name)
	if !strings.Contains(file, "/") {
		if c.Model(c.ProgramName(name)) != nil {
			return ""
		}
		// Unlike cmd, PowerShell does not look in the current directory, but an agent that tries it means that file.
		if found := c.LookPath(name); found != "" {
			file = found
		}
	}
	if strings.HasSuffix(strings.ToLower(file), ".ps1") {
		return file
	}
	if strings.Contains(file, "/") && c.Stat(file).Exists == engine.Failure && c.Stat(file+".ps1").Exists.MaySucceed() && engine.Known(file) {
		return file + ".ps1"
	}
	return ""
}

func (f frame) runProgram(name string, elements []syntax.Element, c call) {
	argv := []engine.Value{engine.Text(winsys.WithoutShim(f.Context(), f.path(name)))}
	context := f.context()
	for _, e := range elements {
		// PowerShell hands a script block to another PowerShell as its command.
		if is[*syntax.Block](e.Value) && Lookup(context.ProgramName(name)) != nil && launcherOption(argv[len(argv)-1].Flat(), false) != "command" {
			argv = append(argv, engine.Text("-Command"))
		}
		for _, word := range f.programArguments(e) {
			argv = append(argv, f.CoreText(f.text(word)))
		}
	}
	if c.piped {
		context = context.WithStdin(f.render(c.input))
	}
	result := context.RunValues(argv)
	f.setVariable("global:lastexitcode", interp.FromStatus(result.Status))
	f.finished(result)
}

// finished takes up the status and the lines of a program or an included text.
func (f frame) finished(result engine.Result) {
	f.setStatus(result.Status)
	f.emit(f.lines(interp.FromCore(result.Out)))
}

func (f frame) programArguments(e syntax.Element) (words []value) {
	constant, _ := e.Value.(*tree.Const)
	switch commas, _ := e.Value.(*tree.List); {
	case e.Value == nil, e.Parameter == "" && constant != nil && is[float64](constant.Value): // a number keeps its spelling
		return []value{e.Text}
	case e.Verbatim:
		return valuesOf(interp.Words(winsys.Split(f.Text(constant.Value))...))
	case e.Parameter == "" && commas != nil && !strings.Contains(e.Text, ", "): // the commas stay
		return []value{f.join(f.items(f.eval(commas)), ",")}
	}
	for _, arg := range f.arguments([]syntax.Element{e}) {
		switch {
		case arg.name == "":
			words = append(words, valuesOf(f.items(arg.value))...)
		case arg.value == nil:
			words = append(words, "-"+arg.name)
		default:
			words = append(words, f.Concat("-"+arg.name+":", f.text(arg.value)))
		}
	}
	return slices.DeleteFunc(words, interp.IsNone)
}

// inBackground evaluates a job, which runs in a process of its own and changes no variable here.
func (f frame) inBackground(run func()) {
	f.Within(f.Context().Background(), func() { f.Aside(func() { f.contained(run) }) })
	f.put(openRecord("", nil))
}

// inPipeline evaluates something at a pipeline's place in the source.
func (f frame) inPipeline(p *syntax.Pipeline, run func()) {
	f.Visit(p, f.Context().AtLine(p.Line).At(model.PowerShell, p.Source, p.Start, p.End), run)
}
