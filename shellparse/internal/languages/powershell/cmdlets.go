package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// stepsPerCommand is what binding a command's parameters costs, in statements.
const stepsPerCommand = 8

// A cmdlet is a model and the parameters it needs, in the grammar of parseParameters.
type cmdlet struct {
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

// findCmdlet takes a name in lower case.
func findCmdlet(name string) (cmdlet, bool) {
	for _, family := range []func(string) cmdlet{processCmdlet, wmiCmdlet, pipelineCmdlet, textCmdlet, fileCmdlet, sessionCmdlet} {
		if found := family(name); found.run != nil {
			return found, true
		}
	}
	return cmdlet{}, false
}

func (f frame) runCmdlet(name string, model cmdlet, c call) {
	f.c.Spend(stepsPerCommand)
	b := bind(c.args, parseParameters(model.parameters), parseParameters(commonParameters))
	if f.status = engine.Undecided; strings.EqualFold(name, "write-output") || strings.EqualFold(name, "write-host") {
		f.status = engine.Success
	}
	if !b.has("outvariable") && !b.has("pipelinevariable") {
		model.run(cmdletCall{f, c, b, name})
		return
	}
	output := f.capture(func(f frame) { model.run(cmdletCall{f, c, b, name}) })
	if b.has("outvariable") {
		f.setVariable(b.text("outvariable"), bounded(output))
	}
	if b.has("pipelinevariable") {
		f.setVariable(b.text("pipelinevariable"), anyOf(leaves(output)))
	}
	f.emit(output...)
}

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
	return truth(c.variable("whatifpreference")) == engine.Success
}

// words is the call with its arguments expanded.
func (c cmdletCall) words() string {
	words := []string{c.name}
	for _, v := range inOrder(c.args) {
		var texts []string
		for _, single := range leaves(v) {
			s := flat(single)
			if p, ok := single.(process); ok {
				s = "(" + p.ProcessName() + ")"
			} else if strings.ContainsAny(s, " \t'\"") {
				s = "'" + strings.ReplaceAll(s, "'", "''") + "'"
			}
			if texts = append(texts, s); len(texts) > engine.MaxAlternatives {
				break
			}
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

// hasCmdletVerb tells a cmdlet that is not modelled from a program with a hyphen in its name.
func hasCmdletVerb(name string) bool {
	const verbs = " add clear compare compress convert convertfrom convertto copy describe disable enable enter expand export find format get " +
		"import install invoke join measure move new out publish read receive register remove rename reset resolve restart resume save select " +
		"send set show split start stop suspend test trace unblock uninstall unregister update use wait watch write "
	verb, noun, found := strings.Cut(name, "-")
	return found && strings.Contains(verbs, " "+verb+" ") && !strings.ContainsAny(noun, `./\`)
}

// isDisplayOnly holds for cmdlets that are no real work, and run no script block that they are shown.
func isDisplayOnly(name string) bool {
	verb, _, _ := strings.Cut(name, "-")
	return verb == "get" || verb == "format" || verb == "out" || verb == "write" || verb == "convertto" || name == "clear-host"
}
