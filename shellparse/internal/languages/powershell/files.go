package powershell

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/topology"
)

func fileCmdlets() []cmdlet {
	const file = "path,literalpath,filepath,pspath,lp@ force! recurse! encoding "
	return []cmdlet{
		{"get-content", file + "raw! first,totalcount,head last,tail wait!", getContent},
		{"set-content,set-item,add-content,out-file,tee-object,clear-content", file + "value,inputobject@ append! nonewline! variable", setContent},
		{"new-item", file + "name itemtype,type value,target", newItem},
		{"remove-item", file + "filter include exclude", removeItem},
		{"copy-item,move-item,rename-item", file + "destination,newname@", copyItem},
		{"test-path", file + "pathtype", testPath},
		{"get-childitem,get-item", file + "filter@ file! directory! name! include exclude", getChildItem},
		{"resolve-path,convert-path", file, func(c cmdletCall) {
			c.emit(mapItems(interp.Words(c.paths()...), func(file value) value { return c.context().Abs(c.flat(file)) }))
		}},
		{"join-path", "path@ childpath* resolve!", func(c cmdletCall) {
			c.put(c.join(append(interp.Words(collapse(c.objects("path"))), c.items(c.values["childpath"])...), "/"))
		}},
		{"split-path", file + "parent! leaf!", splitPath},
		{"get-location", "", func(c cmdletCall) { c.put(c.variable("global:pwd")) }},
		{"set-location,push-location,pop-location", file, setLocation},
	}
}

// path reads backslashes as PowerShell does on every OS, and "~".
func (f frame) path(name string) string {
	if name = slashed(name); name == "~" || strings.HasPrefix(name, "~/") {
		return slashed(f.flat(f.variable("home"))) + name[1:]
	}
	return name
}

// paths are the files that a cmdlet was given, with wildcards in their last part expanded.
func (c cmdletCall) paths() []string { return c.expandPaths(winsys.Glob) }

func (c cmdletCall) expandPaths(expand func(engine.Context, string) []string) (files []string) {
	given := c.values["path"]
	if !c.has("path") && !strings.EqualFold(c.name, "select-string") {
		given = array(c.input)
	}
	for _, name := range c.strings(given) {
		files = append(files, expand(c.context(), c.path(name))...)
	}
	return files
}

func (f frame) readLines(file string) list {
	content, exists := f.context().ReadProduct(f.path(file))
	content = content.Map(func(s string) string { return strings.TrimPrefix(s, "\ufeff") })
	return sifted(f.lines(interp.FromCore(content)), sure(exists == engine.Success))
}

func (f frame) write(file string, v value, appends bool) {
	content := f.CoreText(f.text(v))
	if variable := variableAt(file); variable != "" {
		f.setVariable(variable, interp.FromCore(content.Map(strings.TrimSpace)))
	} else if appends {
		f.context().AppendFile(f.path(file), content)
	} else {
		f.context().WriteFile(f.path(file), content)
	}
}

func testPath(c cmdletCall) {
	found := engine.Failure
	for _, name := range c.strings(array(c.objects("path"))) {
		exists := winsys.Exists(c.context(), c.path(name))
		if variable := variableAt(name); variable != "" {
			exists = c.Equal(c.variable(variable), interp.None).Not()
		} else if c.has("pathtype") && c.context().Stat(c.path(name)).Dir == strings.EqualFold(c.option("pathtype"), "leaf") {
			exists = exists.AllOf(engine.Undecided)
		}
		found = found.AnyOf(exists)
	}
	c.put(boolean(found))
}

// variableAt returns the variable that a path such as Env:\PORT means, or "".
func variableAt(file string) string {
	drive, name, _ := strings.Cut(slashed(file), ":")
	if name == "" || !engine.IsListed(strings.ToLower(drive), "env,function,alias,variable") {
		return ""
	}
	return drive + ":" + strings.TrimPrefix(name, "/")
}

func getContent(c cmdletCall) {
	for _, file := range c.paths() {
		if content, exists := c.context().ReadProduct(file); !c.on("raw") {
			c.emit(c.slice(c.readLines(file)))
		} else {
			c.emit(sifted(c.items(interp.FromCore(content)), exists))
		}
	}
}

func setContent(c cmdletCall) {
	name, content := strings.ToLower(c.name), c.objects("value")
	if name == "tee-object" {
		c.emit(content)
	}
	if c.has("variable") {
		c.setVariable(c.option("variable"), collapse(content))
	}
	if c.has("path") && !c.pretends() {
		c.Context().Work()
		for _, file := range c.paths() {
			c.write(file, c.render(content), c.on("append") || name == "add-content")
		}
	}
}

func newItem(c cmdletCall) {
	c.Context().Work()
	file := path.Join(c.path(c.option("path")), c.path(c.option("name")))
	switch kind := strings.ToLower(c.option("itemtype")); {
	case c.pretends():
	case strings.HasPrefix(kind, "d"):
		c.context().MakeDir(file)
	case strings.HasPrefix(kind, "s"):
		c.context().Symlink(c.path(c.option("value")), file)
	case c.on("force") || c.context().Stat(file).Exists.MayFail():
		c.write(file, c.values["value"], false)
	}
	c.put(c.fileObject(file))
}

func removeItem(c cmdletCall) {
	c.Context().Work()
	for _, file := range c.paths() {
		switch variable := variableAt(file); {
		case c.pretends() || c.has("filter") || c.has("include") || c.has("exclude"):
		case strings.HasPrefix(strings.ToLower(variable), "alias:"): // null would bring back the built-in one
			c.setVariable(variable, "")
		case variable != "":
			c.setVariable(variable, nil)
		default:
			c.context().Remove(file)
		}
	}
}

func copyItem(c cmdletCall) {
	c.Context().Work()
	for _, from := range c.paths() {
		if !c.pretends() {
			winsys.Transfer(c.context(), strings.ToLower(c.name), from, c.path(c.option("destination")))
		}
	}
}

func getChildItem(c cmdletCall) {
	files := c.expandPaths(winsys.Candidates)
	if !c.has("path") && !c.piped {
		files = []string{"."}
	}
	// Walking a tree is real work for the disk, and hardly ever the way to a PID.
	if c.on("recurse") || c.has("include") || c.has("exclude") || c.on("directory") || variableAt(c.option("path")+"*") != "" {
		c.put(unknown)
		return
	}
	for _, file := range files {
		inside := []string{file}
		info := c.context().Stat(file)
		if (info.Dir || info.Exists == engine.Failure && c.has("filter")) && strings.EqualFold(c.name, "get-childitem") {
			inside = winsys.Candidates(c.context(), file+"/"+cmp.Or(c.option("filter"), "*"))
		}
		for _, found := range inside {
			if !engine.Known(found) {
				c.put(c.blur(found))
			} else if !c.has("filter") || topology.Wildcard(c.option("filter"), path.Base(found)) {
				c.emit(sifted(c.items(c.fileObject(found)), c.context().Presence(found)))
			}
		}
	}
}

func (f frame) fileObject(file string) *object {
	file = f.context().Abs(file)
	dir, name, extension := path.Dir(file), path.Base(file), path.Ext(file)
	return openRecord("", file, "FullName", file, "Name", name, "BaseName", strings.TrimSuffix(name, extension), "Extension", extension, "DirectoryName", dir)
}

func splitPath(c cmdletCall) {
	part := path.Dir
	if c.on("leaf") {
		part = path.Base
	}
	c.emit(mapItems(c.objects("path"), func(file value) value {
		return c.eachText(file, func(s string) value { return part(slashed(s)) })
	}))
}

func setLocation(c cmdletCall) {
	saved := c.items(c.State(c.session, "locations", interp.None))
	switch name := strings.ToLower(c.name); {
	case name == "pop-location" && len(saved) > 0:
		c.setVariable("global:pwd", c.itemAt(saved, 0))
		c.SetState(c.session, "locations", array(c.skipItems(saved, 1)))
	case name == "push-location":
		c.SetState(c.session, "locations", array(append(c.items(c.variable("global:pwd")), saved...)))
	}
	if c.has("path") {
		c.changeDirectory(c.option("path"))
	}
}

func (f frame) changeDirectory(directory string) {
	c := f.context()
	// A directory that is missing here may be one that a snapshot's machine has, so what follows still runs.
	if c.Presence(f.path(directory)).MaySucceed() {
		f.setVariable("global:pwd", c.Abs(f.path(directory)))
	}
}
