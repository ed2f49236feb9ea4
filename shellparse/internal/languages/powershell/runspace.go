package powershell

import (
	"strings"
)

// sessionCmdlet has the cmdlets that run code, or change what names mean.
func sessionCmdlet(name string) cmdlet {
	switch name {
	case "invoke-expression":
		return cmdlet{"command@", func(c cmdletCall) {
			for _, item := range c.objects("command") {
				script, _ := unwrap(item)
				c.evaluateText("Invoke-Expression", script)
			}
		}}
	case "invoke-command":
		return cmdlet{"first@ second@ scriptblock,command filepath argumentlist,args computername,cn,hostname,vmname session,containerid " +
			"credential inputobject asjob! nonewscope!", invokeCommand}
	case "start-job", "start-threadjob":
		return cmdlet{"scriptblock,command@ filepath argumentlist,args name initializationscript workingdirectory", startJob}
	case "import-module":
		return cmdlet{"name@ force!", func(c cmdletCall) {
			if file := c.path(c.text("name")); strings.HasSuffix(file, ".psm1") || strings.HasSuffix(file, ".ps1") {
				c.runScript(file, call{dot: true})
			}
		}}
	case "set-variable", "new-variable":
		return cmdlet{"name@ value@ scope option force!", func(c cmdletCall) {
			c.setVariable(strings.TrimPrefix(c.text("scope")+":", ":")+c.text("name"), collapse(c.objects("value")))
		}}
	case "set-alias", "new-alias":
		return cmdlet{"name@ value@ scope option force!", func(c cmdletCall) { c.setVariable("alias:"+c.text("name"), c.values["value"]) }}
	case "get-command":
		return cmdlet{"name@", func(c cmdletCall) { c.emit(maybe{c.values["name"]}) }}
	case "new-object":
		return cmdlet{"typename@ argumentlist,args@ comobject property", newObject}
	case "add-member":
		return cmdlet{"membertype,type@ name,notepropertyname@ value,notepropertyvalue@ inputobject passthru! force!", addMember}
	case "get-date":
		return cmdlet{"", func(c cmdletCall) {
			if len(c.args) > 0 || c.piped {
				c.emit(unknown)
			} else {
				c.emit(c.c.Processes().Now())
			}
		}}
	case "new-scheduledtaskaction":
		return cmdlet{"execute@ argument@ workingdirectory@", func(c cmdletCall) {
			c.emit(record("FileName", c.values["execute"], "Arguments", c.values["argument"]))
		}}
	case "register-scheduledtask", "set-scheduledtask", "new-scheduledtask":
		return cmdlet{"taskname@ action session,cimsession", scheduleTask}
	}
	return cmdlet{}
}

func invokeCommand(c cmdletCall) {
	script := c.first("scriptblock", "filepath", "second", "first")
	if c.has("first") && (c.has("second") || c.has("scriptblock") || c.has("filepath")) {
		if _, isName := itemAt(c.items(c.values["first"]), 0).(string); !isName || isUnknown(c.values["first"]) {
			c.values["session"] = true
		}
		c.values["computername"] = c.values["first"]
	}
	if !c.aimsHere() {
		c.c.Work()
		c.emit(unknown)
		return
	}
	c.runBlockOrFile("Invoke-Command", script, call{args: positional(c.items(c.values["argumentlist"])), dot: c.on("nonewscope")})
}

func (f frame) runBlockOrFile(via string, script value, c call) {
	f.choose(script, func(f frame, script value) value {
		if block, ok := script.(closure); ok {
			f.invoke(via, block, c)
		} else {
			f.runScript(f.path(flat(script)), c)
		}
		return nil
	})
}

// startJob gives the job none of the caller's variables, except through $using:.
func startJob(c cmdletCall) {
	c.c.Work()
	c.inBackground(func(f frame) {
		f.using, f.scope = f.scope, &scope{}
		f.script = f.scope
		if c.has("initializationscript") {
			f.runBlockOrFile(c.name, c.values["initializationscript"], call{dot: true})
		}
		f.runBlockOrFile(c.name, c.first("scriptblock", "filepath"), call{args: positional(c.items(c.values["argumentlist"])), input: c.input})
	})
}

func newObject(c cmdletCall) {
	if c.has("comobject") {
		c.emit(&object{kind: strings.ToLower(c.text("comobject")), open: true})
		return
	}
	made := c.construct(shortTypeName(c.text("typename")), c.items(c.values["argumentlist"]))
	o, isObject := made.(*object)
	if table, ok := c.values["property"].(*object); ok && isObject {
		for _, name := range c.fieldNames(table) {
			c.setField(o, name, c.field(table, name))
		}
	}
	c.emit(made)
}

func addMember(c cmdletCall) {
	objects, v := c.objects("inputobject"), c.values["value"]
	if _, isMethod := v.(closure); isMethod {
		v = unknown
	}
	for _, target := range leaves(objects) {
		if o, ok := target.(*object); ok {
			c.setField(o, c.text("name"), v)
		}
	}
	if c.on("passthru") {
		c.emit(objects...)
	}
}

// scheduleTask judges a task's actions as if they ran now.
func scheduleTask(c cmdletCall) {
	if c.aimsHere() {
		for _, action := range c.singles(c.values["action"]) {
			c.startWith(action, nil)
		}
	}
	c.emit(unknown)
}
