package powershell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
)

// stepsPerCommand is what binding a command's parameters costs, in statements.
const stepsPerCommand = 8

// A cmdlet is a model and the parameters it needs, in the grammar of parseParameters.
type cmdlet struct {
	names      string // between commas
	parameters string
	run        func(c cmdletCall)
}

// A cmdletCall is one run of a cmdlet.
type cmdletCall struct {
	frame
	call
	binding
	name string
}

func (f frame) runCmdlet(name string, model cmdlet, c call) {
	f.Context().Spend(stepsPerCommand)
	b := bind(c.args, parseParameters(model.parameters), parseParameters(commonParameters))
	f.setStatus(sure(strings.EqualFold(name, "write-output") || strings.EqualFold(name, "write-host")))
	run := func() { model.run(cmdletCall{f, c, b, name}) }
	if !b.has("outvariable") && !b.has("pipelinevariable") {
		run()
		return
	}
	output := f.capture(run)
	if b.has("outvariable") {
		f.setVariable(f.flat(b.values["outvariable"]), array(output))
	}
	if b.has("pipelinevariable") {
		f.setVariable(f.flat(b.values["pipelinevariable"]), interp.AnyOf(output))
	}

	f.emit(output)
}

// on reports whether a switch is certainly on.
func (c cmdletCall) on(name string) bool { return c.truth(c.values[name]) == engine.Success }

// option is a parameter's text.
func (c cmdletCall) option(name string) string { return c.flat(c.values[name]) }

// objects are what a cmdlet works on: its input, or else a parameter.
func (c cmdletCall) objects(parameter string) list {
	if c.piped {
		return c.input
	}
	return c.items(c.values[parameter])
}

// pretends reports whether -WhatIf is certainly on.
func (c cmdletCall) pretends() bool {
	if c.has("whatif") {
		return c.on("whatif")
	}
	return c.truth(c.variable("whatifpreference")) == engine.Success
}

// words is the call with its arguments expanded.
func (c cmdletCall) words() string {
	words := []string{c.name}
	for _, v := range inOrder(c.args) {
		var texts []string
		singles := c.leaves(c.items(v))
		for _, single := range singles[:min(len(singles), engine.MaxAlternatives+1)] {
			s := c.flat(single)
			if p, ok := single.(process); ok {
				s = "(" + p.ProcessName() + ")"
			} else if strings.ContainsAny(s, " \t'\"") {
				s = "'" + strings.ReplaceAll(s, "'", "''") + "'"
			}
			texts = append(texts, s)
		}
		words = append(words, strings.Join(texts, ","))
	}
	return strings.Join(words, " ")
}

func builtinAlias(name string, onWindows bool) string {
	const everywhere = " spps=stop-process gps=get-process process=get-process saps=start-process ?=where-object where=where-object " +
		"%=foreach-object foreach=foreach-object select=select-object group=group-object measure=measure-object gu=get-unique unique=get-unique " +
		"sls=select-string iex=invoke-expression icm=invoke-command sajb=start-job rcjb=receive-job wjb=wait-job gjb=get-job spjb=stop-job rjb=remove-job " +
		"gcim=get-ciminstance icim=invoke-cimmethod rcim=remove-ciminstance gwmi=get-wmiobject iwmi=invoke-wmimethod rwmi=remove-wmiobject " +
		"echo=write-output gc=get-content type=get-content gci=get-childitem dir=get-childitem gi=get-item ni=new-item ri=remove-item " +
		"del=remove-item erase=remove-item rd=remove-item copy=copy-item cpi=copy-item move=move-item mi=move-item ren=rename-item rni=rename-item " +
		"clc=clear-content cd=set-location chdir=set-location sl=set-location pushd=push-location popd=pop-location pwd=get-location gl=get-location " +
		"rvpa=resolve-path set=set-variable sv=set-variable nv=new-variable gv=get-variable sal=set-alias nal=new-alias gcm=get-command " +
		"ipmo=import-module ft=format-table fl=format-list fw=format-wide oh=out-host gm=get-member help=get-help cls=clear-host " +
		"iwr=invoke-webrequest irm=invoke-restmethod gsv=get-service "
	// Elsewhere these names are left to the system's own programs.
	const windowsOnly = " kill=stop-process ps=get-process start=start-process sort=sort-object sleep=start-sleep tee=tee-object " +
		"write=write-output cat=get-content ls=get-childitem rm=remove-item rmdir=remove-item cp=copy-item mv=move-item ac=add-content man=get-help "
	_, rest, found := strings.Cut(everywhere, " "+name+"=")
	if !found && onWindows {
		_, rest, _ = strings.Cut(windowsOnly, " "+name+"=")
	}
	target, _, _ := strings.Cut(rest, " ")
	return target
}

// The verbs of cmdlets, which tell one that is not modelled from a program with a hyphen in its name.
const (
	// displayVerbs do no real work, and run no script block that they are shown.
	displayVerbs = "get,format,out,write,convertto"
	// fileVerbs may make files, and count as opaque programs.
	fileVerbs  = "compress,expand,export,install,invoke,new,publish,receive,restart,save,start,update,wait"
	otherVerbs = "add,clear,compare,convert,convertfrom,copy,describe,disable,enable,enter,find,group,import,join,measure,move,read,register," +
		"remove,rename,reset,resolve,resume,select,send,set,show,split,stop,suspend,test,trace,unblock,uninstall,unregister,use,watch"
)

// commonParameters are those of every cmdlet, in the grammar of parseParameters.
const commonParameters = "verbose,vb! debug,db! erroraction,ea warningaction,wa informationaction,infa progressaction,proga " +
	"errorvariable,ev warningvariable,wv informationvariable,iv outvariable,ov outbuffer,ob pipelinevariable,pv whatif,wi! confirm,cf!"

// An argument is a value, a -name, or -name:value.
type argument struct {
	name  string
	value value // nil for a mere -name
}

func positional(values ...value) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i].value = v
	}
	return args
}

// valuesOf lists items as if each were there.
func valuesOf(items list) []value {
	var args interp.Args
	args.Spread(items)
	return args.List
}

func (f frame) arguments(elements []syntax.Element) (args []argument) {
	for _, e := range elements {
		switch variable, ok := e.Value.(*syntax.Variable); {
		case ok && variable.Splat:
			args = append(args, f.splat(f.eval(variable))...)
		case e.Value == nil:
			args = append(args, argument{name: e.Parameter})
		default:
			args = append(args, argument{e.Parameter, f.eval(e.Value)})
		}
	}
	return args
}

func (f frame) splat(v value) (args []argument) {
	for _, alternative := range interp.Alternatives(v) {
		if table := hashtable(alternative); table != nil {
			for _, entry := range f.Items(table) {
				args = append(args, argument{f.Text(entry.Key), f.field(table, entry.Key)})
			}
			continue
		}
		for _, arg := range positional(valuesOf(f.items(alternative))...) {
			if name, ok := arg.value.(flag); ok {
				arg = argument{name: string(name)}
			}
			args = append(args, arg)
		}
	}
	return args
}

type parameter struct {
	names                       []string
	isSwitch, byPlace, takesAll bool
}

// parseParameters reads parameters between spaces. Each has its aliases after commas, and then "!" if it
// is a switch, "@" if it may be given by position, or "*" if it takes every argument that is left.
func parseParameters(grammar string) (parameters []parameter) {
	for spec := range strings.FieldsSeq(grammar) {
		names := strings.TrimRight(spec, "!@*")
		mark := spec[len(names):]
		parameters = append(parameters, parameter{strings.Split(names, ","), mark == "!", mark == "@" || mark == "*", mark == "*"})
	}
	return parameters
}

// findParameter takes a whole name, or else a prefix that fits only one parameter.
func findParameter(parameters []parameter, given string) (found *parameter, ambiguous bool) {
	for i, p := range parameters {
		if slices.Contains(p.names, given) {
			return &parameters[i], false
		}
	}
	for i, p := range parameters {
		if slices.ContainsFunc(p.names, func(name string) bool { return strings.HasPrefix(name, given) }) {
			if found != nil {
				return nil, true
			}
			found = &parameters[i]
		}
	}
	return found, false
}

// A binding is arguments matched to parameters.
type binding struct {
	values  map[string]value // by each parameter's first name
	unbound []value
}

func (b binding) has(name string) bool { return b.values[name] != nil }

// first returns the value of the first of some parameters that was given.
func (b binding) first(names ...string) value {
	for _, name := range names {
		if b.has(name) {
			return b.values[name]
		}
	}
	return nil
}

func bind(args []argument, parameters, common []parameter) binding {
	b := binding{values: map[string]value{}}
	var loose []value
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.name == "" {
			loose = append(loose, arg.value)
			continue
		}
		p, ambiguous := findParameter(parameters, strings.ToLower(arg.name))
		if p == nil && !ambiguous {
			p, _ = findParameter(common, strings.ToLower(arg.name))
		}
		valueFollows := arg.value == nil && i+1 < len(args) && args[i+1].name == ""
		switch {
		case arg.name == "-":
		case p != nil && p.isSwitch && arg.value == nil:
			b.values[p.names[0]] = true
		case p != nil && valueFollows:
			i++
			b.values[p.names[0]] = args[i].value
		case p != nil: // a splatted table has alternatives
			b.values[p.names[0]] = interp.Join(b.values[p.names[0]], arg.value)
		case valueFollows:
			i++
			b.unbound = append(b.unbound, flag(arg.name), args[i].value)
		default:
			b.unbound = append(b.unbound, inOrder(args[i:i+1])...)
		}
	}
	b.bindByPlace(loose, parameters)
	return b
}

func (b *binding) bindByPlace(loose []value, parameters []parameter) {
	for _, p := range parameters {
		switch {
		case len(loose) == 0 || !p.byPlace || b.has(p.names[0]):
		case p.takesAll && len(loose) > 1:
			b.values[p.names[0]], loose = array(interp.Words(loose...)), nil
		default:
			b.values[p.names[0]], loose = loose[0], loose[1:]
		}
	}
	b.unbound = append(loose, b.unbound...)
}
