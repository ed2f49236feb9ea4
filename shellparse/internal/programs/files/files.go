// Package files models the programs that read, list and change files, so that a command can find what it wrote itself.
package files

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "cat", Given: cat, Grammar: "u"},
	{Names: "ls", Run: ls},
	{Names: "readlink,realpath", Run: readlink},
	{Names: "tee,sponge", Given: tee, Grammar: "a,append"},
	{Names: "cp,mv,install,ln", Run: place},
	{Names: "rm,unlink,shred,rmdir", Run: remove},
	{Names: "touch", Given: touch, Grammar: "c,no-create d,date= r,reference= t="},
	{Names: "truncate,mkfifo", Given: overwrite, Grammar: "s,size= r,reference= m,mode="},
	{Names: "mkdir", Run: mkdir},
	{Names: "mktemp", Given: mktemp, Grammar: "d,directory u,dry-run p= tmpdir=? suffix= t"},
	{Names: "chmod", Run: chmod},

	// A download's file is the option "output", and any option of an editor's makes it edit.
	{Names: "curl", Given: download, Grammar: "output,o= H,header= d,data= X,request= A,user-agent= u,user= F,form= e,referer= w,write-out= m,max-time="},
	{Names: "wget", Given: download, Grammar: "output,O,output-document= o,output-file= P,directory-prefix= U,user-agent="},
	{Names: "yq,tomlq", Given: editIfAsked, Grammar: "i,inplace,in-place"},
	{Names: "vi,vim,nvim", Given: editIfAsked, Grammar: "c,cmd,S= e,E,s"},
	{Names: "ed,ex,sd,patch", Run: edit},
}

func cat(c engine.Call, options engine.Options) engine.Result {
	if len(options.Operands) == 0 {
		options.Operands = []string{"-"}
	}
	var result engine.Result
	for _, file := range options.Operands {
		if file == "-" {
			file = "/dev/stdin"
		}
		result.Status = result.Status.AllOf(c.Readable(file))
		if !c.Unread {
			content, _ := c.ReadProduct(file)
			result.Out = result.Out.Concat(content)
			c.SpendOn(result.Out.Flat())
		}
	}
	if options.Invalid != "" {
		result.Out = engine.Text(engine.Unknown)
	}
	return result
}

func ls(c engine.Call) engine.Result {
	if result, ok := listLinksInProc(c); ok {
		return result
	}
	options := engine.ParseOptions(c.Args, "1 d,directory A,almost-all color=?")
	if len(options.Operands) == 0 {
		options.Operands = []string{"."}
	}
	var out strings.Builder
	status := engine.Success
	for _, file := range options.Operands {
		status = status.AllOf(c.Presence(file))
		switch info := c.Stat(file); {
		case c.IsProduct(file) && !strings.Contains(file, "*"):
			out.WriteString(engine.Unknown + "\n")
		case c.Unread || info.Exists == engine.Failure:
		case options.Invalid != "" || info.Exists == engine.Undecided || info.Dir && len(options.Operands) > 1 && !options.Has("d"):
			out.WriteString(engine.Unknown + "\n")
		case !info.Dir || options.Has("d"):
			out.WriteString(file + "\n")
		default:
			names, listed := c.ReadDir(file)
			for _, name := range names {
				if name[0] != '.' || options.Has("A") {
					out.WriteString(name + "\n")
				}
			}
			if listed == engine.Undecided {
				out.WriteString(engine.Unknown + "\n")
			}
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

func readlink(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "f,canonicalize e,canonicalize-existing m,canonicalize-missing n,no-newline q,quiet s P")
	if options.Invalid != "" || len(options.Operands) != 1 {
		return engine.Unmodelled()
	}
	file := options.Operands[0]
	target, status := c.ReadLink(file)
	if canonical := c.Name == "realpath" || options.Has("f", "e", "m"); canonical && !strings.HasPrefix(c.Abs(file), "/proc/") {
		target = c.RealPath(file)
		switch {
		case options.Has("e"):
			status = c.Presence(file)
		case options.Has("m") || c.Stat(file).Exists == engine.Success:
			status = engine.Success
		default: // only the last name may be missing
			status = c.Presence(path.Dir(target))
		}
	} else if c.Presence(file) == engine.Undecided && status == engine.Failure {
		return engine.Unmodelled()
	}
	if status == engine.Failure {
		return engine.Exit(status)
	}
	return engine.Result{Out: engine.Text(target + "\n"), Status: status}
}

// listLinksInProc is `ls -l` for a process's directory, program and descriptors,
// where a machine without lsof looks for them. Modes, owners and times are fixed.
func listLinksInProc(c engine.Call) (engine.Result, bool) {
	options := engine.ParseOptions(c.Args, "l a A h color=?")
	elsewhere := func(file string) bool { return !strings.HasPrefix(c.Abs(file), "/proc/") }
	if c.Unread || options.Invalid != "" || !options.Has("l") || len(options.Operands) == 0 || slices.ContainsFunc(options.Operands, elsewhere) {
		return engine.Result{}, false
	}
	var out strings.Builder
	line := func(file, name string) {
		if target, isLink := c.ReadLink(file); isLink == engine.Success {
			out.WriteString("lrwx------ 1 root root 64 Jan  1 00:00 " + name + " -> " + target + "\n")
		} else if isLink == engine.Undecided {
			out.WriteString(target + "\n")
		}
	}
	status := engine.Success
	for _, file := range options.Operands {
		info := c.Stat(file)
		if status = status.AllOf(info.Exists); !info.Dir {
			line(file, file)
			continue
		}
		if len(options.Operands) > 1 {
			out.WriteString(file + ":\n")
		}
		out.WriteString("total 0\n")
		names, _ := c.ReadDir(file)
		for _, name := range names {
			line(file+"/"+name, name)
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}, true
}
