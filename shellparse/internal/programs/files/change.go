package files

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func tee(c engine.Call, options engine.Options) engine.Result {
	input := engine.Text(c.Stdin.ReadAll())
	for _, file := range options.Operands {
		if options.Has("a") {
			c.AppendFile(file, input)
		} else {
			c.WriteFile(file, input)
		}
	}
	return engine.Result{Out: input}
}

// place is cp, mv, install and ln, which agree on where the new file goes.
func place(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "t,target-directory= T,no-target-directory s,symbolic n,no-clobber d,directory m,mode= o,owner= g,group= S,suffix=")
	sources, target := options.Operands, options.Value("t")
	switch {
	case c.Name == "install" && options.Has("d"):
		return mkdir(c)
	case len(sources) == 1 && c.Name == "ln":
		target = cmp.Or(target, ".")
	case target == "" && len(sources) > 1:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if target == "" || len(sources) > 1 && c.Presence(target) == engine.Failure {
		return engine.Exit(engine.Failure)
	}
	status := engine.Success
	for _, source := range sources {
		file := target
		if (c.Stat(target).Dir || strings.HasSuffix(target, "/")) && !options.Has("T") {
			file = path.Join(target, path.Base(source))
		}
		switch {
		case options.Has("n") && c.Name != "ln" && c.Stat(file).Exists == engine.Success:
		case options.Has("s") && c.Name != "install":
			c.Symlink(source, file)
		default:
			status = status.AllOf(transfer(c, source, file))
		}
	}
	return engine.Exit(status)
}

func transfer(c engine.Call, source, file string) engine.Status {
	exists := c.Presence(source)
	if c.Stat(source).Exists == engine.Failure {
		if exists == engine.Undecided {
			c.WriteFile(file, engine.Text(engine.Unknown))
		}
		return exists
	}
	if c.Abs(source) == c.Abs(file) {
		return engine.Failure
	}
	if c.Name != "cp" && c.Stat(file).Link { // these replace a link rather than write through it
		c.Remove(file)
	}
	c.Copy(source, file)
	switch c.Name {
	case "mv":
		c.Remove(source)
	case "install":
		c.SetExecutable(file, true)
	}
	return exists
}

func remove(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "f,force r,R,recursive d,dir i I P v,verbose interactive=? one-file-system "+
		"no-preserve-root preserve-root=? n,iterations= s,size= u remove=? x,exact z,zero")
	if options.Invalid != "" && engine.Known(options.Invalid) {
		return engine.Unmodelled()
	}
	status := engine.Success
	for _, file := range options.Operands {
		if !options.Has("f") {
			status = status.AllOf(c.Presence(file))
		}
		if info := c.Stat(file); info.Dir && !info.Link && !options.Has("r") {
			status = engine.Undecided // it goes only if it is empty
		} else if file != "" {
			c.Remove(file)
		}
	}
	return engine.Exit(status)
}

func touch(c engine.Call, options engine.Options) engine.Result {
	for _, file := range options.Operands {
		if !options.Has("c") && c.Stat(file).Exists != engine.Success {
			c.AppendFile(file, engine.Value{})
		}
	}
	return engine.Result{}
}

// overwrite is truncate and mkfifo, after which what a file yields is unknown, unless it is emptied.
func overwrite(c engine.Call, options engine.Options) engine.Result {
	content := engine.Text(engine.Unknown)
	if options.Value("s") == "0" {
		content = engine.Value{}
	}
	for _, file := range options.Operands {
		c.WriteFile(file, content)
	}
	return engine.Result{}
}

func mkdir(c engine.Call) engine.Result {
	options := engine.ParseOptions(c.Args, "p,parents d m,mode= o,owner= g,group=")
	status := engine.Success
	for _, dir := range options.Operands {
		if !options.Has("p", "d") {
			status = status.AllOf(c.Presence(dir).Not())
		}
		c.MakeDir(dir)
	}
	return engine.Exit(status)
}

func mktemp(c engine.Call, options engine.Options) engine.Result {
	template := append(options.Operands, "tmp.XXXXXX")[0]
	if len(options.Operands) == 0 || options.Has("p", "tmpdir", "t") {
		template = path.Join(cmp.Or(options.Value("p"), options.Value("tmpdir"), c.Getenv("TMPDIR"), "/tmp"), template)
	}
	before, after, _ := strings.Cut(template, "XXX")
	file := before + c.UniqueName() + strings.TrimLeft(after, "X") + options.Value("suffix")
	if options.Has("d") && !options.Has("u") {
		c.MakeDir(file)
	} else if !options.Has("u") {
		c.WriteFile(file, engine.Value{})
	}
	return engine.Output(file + "\n")
}

func chmod(c engine.Call) engine.Result {
	mode, status := "", engine.Success
	for _, arg := range c.Args {
		switch {
		case strings.HasPrefix(arg, "--") || arg == "-R" || arg == "-v" || arg == "-f" || arg == "-c":
		case mode == "":
			mode = arg
		default:
			status = status.AllOf(c.Presence(arg))
			if executable, decided := modeExecutable(mode); decided {
				c.SetExecutable(arg, executable)
			}
		}
	}
	return engine.Exit(status)
}

// modeExecutable says whether a mode lets the owner run a file, if it decides that at all.
func modeExecutable(mode string) (executable, decided bool) {
	if strings.Trim(mode, "01234567") == "" {
		mode = "00" + mode
		return mode[len(mode)-3]&1 != 0, true
	}
	for clause := range strings.SplitSeq(mode, ",") {
		at := strings.IndexAny(clause, "+-=")
		if at < 0 || at > 0 && !strings.ContainsAny(clause[:at], "ua") {
			continue
		}
		if has := strings.Contains(clause[at:], "x"); has || clause[at] == '=' {
			executable, decided = has && clause[at] != '-', true
		}
	}
	return executable, decided
}

// download, like edit, does not work out the new content: it is enough to know that a file changes.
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
