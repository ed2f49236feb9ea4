package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

const maxAliasHops = 8

// pipeline runs each stage on all the output of the one before.
func (f frame) pipeline(p *syntax.Pipeline) {
	f.c = f.c.AtLine(p.Line).At(model.PowerShell, p.Source, p.Start, p.End)
	if p.Background {
		f.inBackground(func(f frame) { f.stages(p.Stages, call{}) })
		return
	}
	f.stages(p.Stages, call{})
}

func (f frame) stages(stages []syntax.Stage, c call) {
	stage, rest := stages[0], stages[1:]
	c.dot = stage.Dot
	if len(rest) == 0 && stage.Redirects == nil {
		f.stage(stage, c)
		return
	}
	next := call{piped: true, input: f.redirect(stage.Redirects, f.capture(func(f frame) { f.stage(stage, c) }))}
	switch {
	case len(rest) == 0:
		f.emit(next.input...)
	case !f.store.Ended():
		f.stages(rest, next)
	case len(next.input) > 0: // what was written before a jump has already gone down the pipeline
		f.store.Aside(f.c, func() { f.stages(rest, next) })
	}
}

func (f frame) stage(stage syntax.Stage, c call) {
	if stage.Value != nil {
		v := f.eval(stage.Value)
		if step, ok := stage.Value.(*syntax.Unary); !ok || step.Operator != "++" && step.Operator != "--" {
			f.emit(f.items(v)...)
		}
		f.status = engine.Success
		return
	}
	f.choose(f.eval(stage.Elements[0].Value), func(f frame, target value) value {
		if block, ok := target.(closure); ok {
			c.args = f.arguments(stage.Elements[1:])
			f.invoke("script block", block, c)
		} else {
			f.command(flat(target), stage.Elements[1:], c, 0)
		}
		return nil
	})
}

// redirect returns what is left of the output.
func (f frame) redirect(redirects []syntax.Redirect, output list) list {
	for _, r := range redirects {
		target, content := f.eval(r.Target), unknown
		if r.Output && r.Target != nil {
			content, output = render(output), nil
		}
		if file := flat(target); file != "" {
			f.write(file, engine.Text(content), r.Append)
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
	f.choose(f.variable("alias:"+key), func(f frame, alias value) value {
		if alias == nil {
			alias = builtinAlias(key, f.onWindows())
		}
		if alias != "" && hops < maxAliasHops {
			f.command(flat(alias), elements, c, hops+1)
			return nil
		}
		return f.choose(f.variable("function:"+key), func(f frame, function value) value {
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
	for _, family := range []func(string) cmdlet{processCmdlet, wmiCmdlet, pipelineCmdlet, textCmdlet, fileCmdlet, sessionCmdlet} {
		if model := family(key); model.run != nil {
			c.args = f.arguments(elements)
			f.runCmdlet(name, model, c)
			return
		}
	}
	if hasCmdletVerb(key) && f.c.Model(key) == nil && f.context().LookPath(name) == "" {
		values := inOrder(f.arguments(elements))
		if !isDisplayOnly(key) {
			f.c.Work()
			f.mayRunBlocks(name, values)
		}
		if mayMakeFiles(key) {
			f.c.NoteOpaque()
		}
		f.status = engine.Undecided
		f.emit(blur(values, c.input))
		return
	}
	if script := f.findScript(name); script != "" {
		c.args = f.arguments(elements)
		f.runScript(script, c)
		return
	}
	f.runProgram(name, elements, c)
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
	argv := []engine.Value{engine.Text(winsys.WithoutShim(f.c, f.path(name)))}
	context := f.context()
	for _, e := range elements {
		// PowerShell hands a script block to another PowerShell as its command.
		if _, isBlock := e.Value.(*syntax.Block); isBlock && Lookup(context.ProgramName(name)) != nil {
			if last := argv[len(argv)-1].Flat(); launcherOption(last, false) != "command" {
				argv = append(argv, engine.Text("-Command"))
			}
		}
		argv = append(argv, f.programArguments(e)...)
	}
	if c.piped {
		context = context.WithStdin(render(c.input))
	}
	result := context.RunValues(argv)
	var code value = float64(result.Status)
	if f.status = result.Status; result.Status == engine.Undecided {
		code = unknown
	}
	f.store.Set(slot{f.global, "lastexitcode"}, code)
	f.emit(f.items(each(fromText(result.Out), func(out value) value { return lines(flat(out)) }))...)
}

func (f frame) programArguments(e syntax.Element) (argv []engine.Value) {
	switch v := e.Value.(type) {
	case nil:
		return []engine.Value{engine.Text(e.Text)}
	case *syntax.Number:
		if e.Parameter == "" {
			return []engine.Value{engine.Text(v.Text)}
		}
	case *syntax.Array:
		if !strings.Contains(e.Text, ", ") && e.Parameter == "" { // the commas stay
			return []engine.Value{join(f.evalAll(v.Items), ",")}
		}
	}
	for _, arg := range f.arguments([]syntax.Element{e}) {
		switch {
		case e.Verbatim:
			for _, word := range winsys.Split(flat(arg.value)) {
				argv = append(argv, engine.Text(word))
			}
		case arg.name != "" && arg.hasValue:
			argv = append(argv, engine.Text("-"+arg.name+":").Concat(text(arg.value)))
		case arg.name != "":
			argv = append(argv, engine.Text("-"+arg.name))
		default:
			for _, item := range f.items(arg.value) {
				if v, _ := unwrap(item); v != nil {
					argv = append(argv, text(v))
				}
			}
		}
	}
	return argv
}

// inBackground evaluates a job, which runs in a process of its own and changes no variable here.
func (f frame) inBackground(run func(f frame)) {
	f.c = f.c.Background()
	f.store.Aside(f.c, func() { f.capture(func(f frame) { f.contained(run) }) })
	f.emit(openRecord(nil))
}
