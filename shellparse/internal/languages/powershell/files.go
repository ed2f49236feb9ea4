package powershell

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
	"github.com/guardctl/guardctl/topology"
)

func fileCmdlet(name string) cmdlet {
	const file = "path,literalpath,filepath,pspath,lp@ force! recurse! encoding "
	switch name {
	case "get-content":
		return cmdlet{file + "raw! first,totalcount,head last,tail wait!", getContent}
	case "set-content", "set-item", "add-content", "out-file", "tee-object", "clear-content":
		return cmdlet{file + "value,inputobject@ append! nonewline! variable", setContent}
	case "new-item":
		return cmdlet{file + "name itemtype,type value,target", newItem}
	case "remove-item":
		return cmdlet{file + "filter include exclude", removeItem}
	case "copy-item", "move-item", "rename-item":
		return cmdlet{file + "destination,newname@", copyItem}
	case "test-path":
		return cmdlet{file + "pathtype", testPath}
	case "get-childitem", "get-item":
		return cmdlet{file + "filter@ file! directory! name! include exclude", getChildItem}
	case "resolve-path", "convert-path":
		return cmdlet{file, func(c cmdletCall) {
			c.emit(mapItems(listOf(c.paths()), func(file value) value { return c.context().Abs(flat(file)) })...)
		}}
	case "join-path":
		return cmdlet{"path@ childpath* resolve!", func(c cmdletCall) {
			c.emit(fromText(join(append(list{collapse(c.objects("path"))}, c.items(c.values["childpath"])...), "/")))
		}}
	case "split-path":
		return cmdlet{file + "parent! leaf!", splitPath}
	case "get-location":
		return cmdlet{"", func(c cmdletCall) { c.emit(c.variable("pwd")) }}
	case "set-location", "push-location", "pop-location":
		return cmdlet{file, setLocation}
	}
	return cmdlet{}
}

// path reads backslashes as PowerShell does on every OS, and "~".
func (f frame) path(name string) string {
	if name = slashed(name); name == "~" || strings.HasPrefix(name, "~/") {
		return slashed(flat(f.variable("home"))) + name[1:]
	}
	return name
}

// paths are the files that a cmdlet was given, with wildcards in their last part expanded.
func (c cmdletCall) paths() []string { return c.expandPaths(winsys.Glob) }

func (c cmdletCall) expandPaths(expand func(engine.Context, string) []string) (files []string) {
	given := c.values["path"]
	if !c.has("path") && !strings.EqualFold(c.name, "select-string") {
		given = c.input
	}
	for _, name := range c.strings(given) {
		files = append(files, expand(c.context(), c.path(name))...)
	}
	return files
}

func (f frame) readLines(file string) list {
	content, exists := f.context().ReadProduct(f.path(file))
	found := f.items(each(fromText(content), func(s value) value { return lines(strings.TrimPrefix(flat(s), "\ufeff")) }))
	if exists != engine.Success {
		return uncertain(found)
	}
	return found
}

func (f frame) write(file string, content engine.Value, appends bool) {
	if variable := variableAt(file); variable != "" {
		f.setVariable(variable, fromText(content.Map(strings.TrimSpace)))
	} else if appends {
		f.context().AppendFile(f.path(file), content)
	} else {
		f.context().WriteFile(f.path(file), content)
	}
}

func testPath(c cmdletCall) {
	found := engine.Failure
	for _, name := range c.strings(c.objects("path")) {
		exists := winsys.Exists(c.context(), c.path(name))
		if variable := variableAt(name); variable != "" {
			exists = c.test("ne", false, nil, c.variable(variable))
		} else if c.has("pathtype") && c.context().Stat(c.path(name)).Dir == strings.EqualFold(c.text("pathtype"), "leaf") {
			exists = exists.AllOf(engine.Undecided)
		}
		found = found.AnyOf(exists)
	}
	c.emit(boolean(found))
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
			c.emit(c.slice(c.readLines(file))...)
		} else {
			c.emit(keep(nil, fromText(content), exists)...)
		}
	}
}

func setContent(c cmdletCall) {
	name, content := strings.ToLower(c.name), c.objects("value")
	if name == "tee-object" {
		c.emit(content...)
	}
	if c.has("variable") {
		c.setVariable(c.text("variable"), collapse(content))
	}
	if c.has("path") && !c.pretends() {
		c.c.Work()
		for _, file := range c.paths() {
			c.write(file, engine.Text(render(content)), c.on("append") || name == "add-content")
		}
	}
}

func newItem(c cmdletCall) {
	c.c.Work()
	file := path.Join(c.path(c.text("path")), c.path(c.text("name")))
	switch kind := strings.ToLower(c.text("itemtype")); {
	case c.pretends():
	case strings.HasPrefix(kind, "d"):
		c.context().MakeDir(file)
	case strings.HasPrefix(kind, "s"):
		c.context().Symlink(c.path(c.text("value")), file)
	case c.on("force") || c.context().Stat(file).Exists.MayFail():
		c.write(file, text(c.values["value"]), false)
	}
	c.emit(c.fileObject(file))
}

func removeItem(c cmdletCall) {
	c.c.Work()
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
	c.c.Work()
	for _, from := range c.paths() {
		if !c.pretends() {
			winsys.Transfer(c.context(), strings.ToLower(c.name), from, c.path(c.text("destination")))
		}
	}
}

func getChildItem(c cmdletCall) {
	files := c.expandPaths(winsys.Candidates)
	if !c.has("path") && !c.piped {
		files = []string{"."}
	}
	// Walking a tree is real work for the disk, and hardly ever the way to a PID.
	if c.on("recurse") || c.has("include") || c.has("exclude") || c.on("directory") || variableAt(c.text("path")+"*") != "" {
		c.emit(unknown)
		return
	}
	for _, file := range files {
		inside := []string{file}
		info := c.context().Stat(file)
		if (info.Dir || info.Exists == engine.Failure && c.has("filter")) && strings.EqualFold(c.name, "get-childitem") {
			inside = winsys.Candidates(c.context(), file+"/"+cmp.Or(c.text("filter"), "*"))
		}
		for _, found := range inside {
			if !engine.Known(found) {
				c.emit(blur(found))
			} else if !c.has("filter") || topology.Wildcard(c.text("filter"), path.Base(found)) {
				c.emit(keep(nil, c.fileObject(found), c.context().Presence(found))...)
			}
		}
	}
}

func (f frame) fileObject(file string) *object {
	file = f.context().Abs(file)
	dir, name, extension := path.Dir(file), path.Base(file), path.Ext(file)
	return openRecord(file, "FullName", file, "Name", name, "BaseName", strings.TrimSuffix(name, extension), "Extension", extension, "DirectoryName", dir)
}

func splitPath(c cmdletCall) {
	part := path.Dir
	if c.on("leaf") {
		part = path.Base
	}
	c.emit(mapItems(c.objects("path"), func(file value) value {
		return eachText(file, func(s string) value { return part(slashed(s)) })
	})...)
}

func setLocation(c cmdletCall) {
	const stack = "\x00locations"
	saved := c.items(c.present(slot{c.global, stack}))
	switch strings.ToLower(c.name) {
	case "pop-location":
		if len(saved) > 0 {
			c.store.Set(slot{c.global, "pwd"}, itemAt(saved, 0))
			c.store.Set(slot{c.global, stack}, skipItems(saved, 1))
		}
		return
	case "push-location":
		c.store.Set(slot{c.global, stack}, bounded(append(list{c.variable("pwd")}, saved...)))
	}
	c.changeDirectory(c.text("path"))
}

func (f frame) changeDirectory(directory string) {
	c := f.context()
	// A directory that is missing here may be one that a snapshot's machine has, so what follows still runs.
	if c.Presence(f.path(directory)).MaySucceed() {
		f.store.Set(slot{f.global, "pwd"}, c.Abs(f.path(directory)))
	}
}
