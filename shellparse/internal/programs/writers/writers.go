// Package writers models programs that change a file in a way that is not worked out:
// it is enough to know that they do, and whether the result derives from the old content.
package writers

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the package's entries. A download's file is the option "output", and any option of an editor's makes it edit.
var Programs = []engine.Entry{
	{Names: "curl", Given: download, Grammar: "output,o= H,header= d,data= X,request= A,user-agent= u,user= F,form= e,referer= w,write-out= m,max-time="},
	{Names: "wget", Given: download, Grammar: "output,O,output-document= o,output-file= P,directory-prefix= U,user-agent="},
	{Names: "yq,tomlq", Given: editIfAsked, Grammar: "i,inplace,in-place"},
	{Names: "vi,vim,nvim", Given: editIfAsked, Grammar: "c,cmd,S= e,E,s"},
	{Names: "ed,ex,sd,patch", Run: edit},
}

func download(c engine.Call, o engine.Options) engine.Result {
	for _, file := range o.Values("output") {
		if file != "-" {
			c.WriteFile(file, engine.Text(engine.Unknown))
		}
	}
	return engine.Unmodelled()
}

// editIfAsked also takes vi's +command for such an option.
func editIfAsked(c engine.Call, o engine.Options) engine.Result {
	if len(o.List) > 0 || slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "+") }) {
		return edit(c)
	}
	return engine.Unmodelled()
}

// edit takes every argument that names a file for one that may change. The old content stays an
// alternative, so that a script is still judged by what it held.
func edit(c engine.Call) engine.Result {
	for _, arg := range c.Args {
		if info := c.Stat(arg); info.Exists == engine.Success && !info.Dir && !info.Special {
			old, _ := c.ReadFile(arg)
			c.WriteFile(arg, old.Or(engine.Text(engine.Unknown)))
		}
	}
	return engine.Unmodelled()
}
