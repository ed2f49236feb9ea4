package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

// sessionCmdlets are those that run code, or change what names mean.
func sessionCmdlets() []cmdlet {
	return []cmdlet{
		{"invoke-expression", "command@", func(c cmdletCall) {
			for _, item := range c.objects("command") {
				c.evaluateText("Invoke-Expression", item.Value)
			}
		}},
		{"invoke-command", "first@ second@ scriptblock,command filepath argumentlist,args computername,cn,hostname,vmname session,containerid " +
			"credential inputobject asjob! nonewscope!", invokeCommand},
		{"start-job,start-threadjob", "scriptblock,command@ filepath argumentlist,args name initializationscript workingdirectory", startJob},
		{"import-module", "name@ force!", func(c cmdletCall) {
			if file := c.path(c.option("name")); strings.HasSuffix(file, ".psm1") || strings.HasSuffix(file, ".ps1") {
				c.runScript(file, call{dot: true})
			}
		}},
		{"set-variable,new-variable", "name@ value@ scope option force!", func(c cmdletCall) {
			c.setVariable(strings.TrimPrefix(c.option("scope")+":", ":")+c.option("name"), collapse(c.objects("value")))
		}},
		{"set-alias,new-alias", "name@ value@ scope option force!", func(c cmdletCall) { c.setVariable("alias:"+c.option("name"), c.values["value"]) }},
		{"get-command", "name@", func(c cmdletCall) { c.emit(uncertain(c.items(c.values["name"]))) }},
		{"new-object", "typename@ argumentlist,args@ comobject property", newObject},
		{"add-member", "membertype,type@ name,notepropertyname@ value,notepropertyvalue@ inputobject passthru! force!", addMember},
		{"get-date", "", func(c cmdletCall) {
			if len(c.args) > 0 || c.piped {
				c.put(unknown)
			} else {
				c.put(c.Context().Processes().Now())
			}
		}},
		{"new-scheduledtaskaction", "execute@ argument@ workingdirectory@", func(c cmdletCall) {
			c.put(interp.NewRecord("FileName", c.text(c.values["execute"]), "Arguments", c.text(c.values["argument"])))
		}},
		{"register-scheduledtask,set-scheduledtask,new-scheduledtask", "taskname@ action session,cimsession", scheduleTask},
	}
}

func invokeCommand(c cmdletCall) {
	script := c.first("scriptblock", "filepath", "second", "first")
	if c.has("first") && (c.has("second") || c.has("scriptblock") || c.has("filepath")) {
		if _, isName := c.itemAt(c.items(c.values["first"]), 0).(string); !isName || isUnknown(c.values["first"]) {
			c.values["session"] = true
		}
		c.values["computername"] = c.values["first"]
	}
	if !c.aimsHere() {
		c.Context().Work()
		c.put(unknown)
		return
	}
	c.runBlockOrFile("Invoke-Command", script, call{args: positional(c.argumentList()...), dot: c.on("nonewscope")})
}

func (c cmdletCall) argumentList() []value { return valuesOf(c.items(c.values["argumentlist"])) }

func (f frame) runBlockOrFile(via string, script value, c call) {
	f.ForEach(script, func(script value) value {
		if block, ok := script.(closure); ok {
			f.invoke(via, block, c)
		} else {
			f.runScript(f.path(f.flat(script)), c)
		}
		return nil
	})
}

// startJob gives the job none of the caller's variables, except through $using:.
func startJob(c cmdletCall) {
	c.Context().Work()
	job := frame{c.session, interp.NewScope("")}
	c.inBackground(func() {
		c.Define(job.scope, usingScope, c.scope)
		c.Define(job.scope, scriptScope, job.scope)
		if c.has("initializationscript") {
			job.runBlockOrFile(c.name, c.values["initializationscript"], call{dot: true})
		}
		job.runBlockOrFile(c.name, c.first("scriptblock", "filepath"), call{args: positional(c.argumentList()...), input: c.input})
	})
}

func newObject(c cmdletCall) {
	if c.has("comobject") {
		c.put(openRecord(strings.ToLower(c.option("comobject")), nil))
		return
	}
	made := methodCall{frame: c.frame, args: c.argumentList()}.construct(shortTypeName(c.option("typename")))
	if o, ok := made.(*object); ok && !isArray(o) {
		for _, entry := range c.Entries(c.values["property"]) {
			c.setField(o, entry.Key, entry.Value)
		}
	}
	c.emit(interp.Words(made))
}

func addMember(c cmdletCall) {
	objects, v := c.objects("inputobject"), c.values["value"]
	if is[closure](v) {
		v = unknown
	}
	for _, target := range c.leaves(objects) {
		if o, ok := target.(*object); ok {
			c.setField(o, c.option("name"), v)
		}
	}
	if c.on("passthru") {
		c.emit(objects)
	}
}

// scheduleTask judges a task's actions as if they ran now.
func scheduleTask(c cmdletCall) {
	if c.aimsHere() {
		for _, action := range c.leaves(c.items(c.values["action"])) {
			c.startWith(action, nil)
		}
	}
	c.put(unknown)
}
