package wrappers

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/core"
	"github.com/guardctl/guardctl/shellparse/internal/programs/files"
)

// maxFound bounds a walk. The rest of a larger tree counts as one file of unknown name.
const maxFound = 400

// A finder evaluates find's expression for one file after another.
type finder struct {
	c          core.Context
	expression []string
	minDepth   int
	maxDepth   int
	visited    int
	out        core.Value

	// The file in hand, and the place in the expression.
	file   string
	pruned bool
	rest   []string
	depth  int
}

func find(c core.Call) core.Result {
	args := c.Args
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x"}, args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if end < 0 {
		end = len(args)
	}
	roots, f := args[:end], finder{c: c.Context, expression: args[end:], maxDepth: maxFound}
	has := func(words ...string) bool {
		return slices.ContainsFunc(f.expression, func(arg string) bool { return slices.Contains(words, arg) })
	}
	acts := has("-exec", "-execdir", "-ok", "-okdir", "-delete")
	if !acts && c.Unread {
		return core.Exit(core.Undecided)
	}
	if !acts && !has("-print", "-print0", "-printf", "-ls") {
		f.expression = slices.Concat([]string{"("}, f.expression, []string{")", "-print"})
	}
	for option, depth := range map[string]*int{"-mindepth": &f.minDepth, "-maxdepth": &f.maxDepth} {
		if at := slices.Index(f.expression, option); at >= 0 && at+1 < len(f.expression) {
			*depth, _ = strconv.Atoi(f.expression[at+1])
		}
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		f.walk(root, 0)
	}
	return core.Result{Out: f.out, Status: core.Undecided}
}

func (f *finder) walk(file string, depth int) {
	if f.visited++; f.visited > maxFound || f.c.Exhausted() && depth > 0 {
		f.visit(core.Unknown)
		f.visited = -1
		return
	}
	info := f.c.Stat(file)
	if f.pruned = false; info.Exists.MaySucceed() && depth >= f.minDepth {
		f.visit(file)
	}
	if !info.Dir || info.Link && depth > 0 || f.pruned || depth >= f.maxDepth {
		return
	}
	names, listed := f.c.ReadDir(file)
	for _, name := range names {
		if f.walk(strings.TrimSuffix(file, "/")+"/"+name, depth+1); f.visited < 0 {
			return
		}
	}
	if listed == core.Undecided {
		f.visit(core.Unknown)
	}
}

func (f *finder) visit(file string) {
	f.c.Spend(1 + len(f.expression)/4)
	f.file, f.rest = file, f.expression
	f.or(core.Success)
}

func (f *finder) take() string {
	if len(f.rest) == 0 {
		return ""
	}
	word := f.rest[0]
	f.rest = f.rest[1:]
	return word
}

func (f *finder) next(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

// or evaluates alternatives. Here and below, reached says whether find gets this far.
func (f *finder) or(reached core.Status) core.Status {
	truth := f.and(reached)
	for f.next("-o", "-or", ",") {
		f.take()
		truth = truth.AnyOf(f.and(reached.AllOf(truth.Not())))
	}
	return truth
}

func (f *finder) and(reached core.Status) core.Status {
	truth := core.Success
	for len(f.rest) > 0 && !f.next(")", "-o", "-or", ",") {
		truth = truth.AllOf(f.primary(reached.AllOf(truth)))
	}
	return truth
}

func (f *finder) primary(reached core.Status) core.Status {
	f.depth++
	defer func() { f.depth-- }()
	switch word := f.take(); {
	case f.depth > 4*core.MaxAlternatives:
		return core.Undecided
	case word == "(":
		defer f.take()
		return f.or(reached)
	case word == "!" || word == "-not":
		return f.primary(reached).Not()
	case word == "-exec" || word == "-execdir" || word == "-ok" || word == "-okdir":
		return f.exec(reached)
	case word == "-print" || word == "-print0" || word == "-printf" || word == "-ls":
		f.print(word, reached)
	case word == "-prune":
		f.pruned = f.pruned || reached == core.Success
	case word == "-delete":
		if reached == core.Success {
			f.c.Remove(f.file)
		}
	default:
		return f.test(word)
	}
	return core.Success
}

func (f *finder) test(word string) core.Status {
	switch word {
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow", "-noleaf", "-daystart":
		return core.Success
	case "-maxdepth", "-mindepth", "-regextype":
		f.take()
		return core.Success
	case "-false":
		return core.Failure
	case "-name":
		return matchGlob(f.take(), path.Base(f.file))
	case "-iname":
		return matchGlob(strings.ToLower(f.take()), strings.ToLower(path.Base(f.file)))
	case "-path", "-wholename": // here * crosses slashes
		return matchGlob(strings.ReplaceAll(f.take(), "/", "\x00"), strings.ReplaceAll(f.file, "/", "\x00"))
	case "-lname":
		glob := strings.ReplaceAll(f.take(), "/", "\x00")
		if !f.c.Stat(f.file).Link && core.Known(f.file) {
			return core.Failure
		}
		if strings.HasPrefix(f.file, "/proc/") { // elsewhere ReadLink does not give the link's own text
			target, _ := f.c.ReadLink(f.file)
			return matchGlob(glob, strings.ReplaceAll(target, "/", "\x00"))
		}
	case "-type":
		info := f.c.Stat(f.file)
		if is, ok := map[string]bool{"f": !info.Dir && !info.Link && !info.Special, "d": info.Dir && !info.Link, "l": info.Link}[f.take()]; ok && core.Known(f.file) {
			return core.StatusOf(is)
		}
	case "-empty", "-executable", "-readable", "-writable", "-nouser", "-nogroup", "-quit":
	default:
		f.take()
	}
	return core.Undecided
}

func matchGlob(glob, name string) core.Status {
	matched, err := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name)
	if err != nil || !core.Known(glob+name) {
		return core.Undecided
	}
	return core.StatusOf(matched)
}

func (f *finder) print(action string, reached core.Status) {
	text := map[string]string{"-print": f.file + "\n", "-print0": f.file + "\x00"}[action]
	if action == "-printf" {
		format := core.Unescape(f.take())
		if text = strings.NewReplacer("%p", f.file, "%f", path.Base(f.file), "%h", path.Dir(f.file)).Replace(format); strings.Contains(text, "%") {
			text = ""
		}
	}
	if text == "" || reached == core.Undecided {
		text = core.Unknown + "\n"
	}
	if reached.MaySucceed() && !f.c.Unread {
		f.out = f.out.Concat(core.Text(text))
	}
}

func (f *finder) exec(reached core.Status) core.Status {
	var template []string
	for len(f.rest) > 0 {
		word := f.take()
		if word == ";" || word == "+" && len(template) > 0 && template[len(template)-1] == "{}" {
			break
		}
		template = append(template, word)
	}
	if !reached.MaySucceed() {
		return core.Failure
	}
	file := f.file
	if reached == core.Undecided && len(template) > 0 && files.Lookup(f.c.ProgramName(template[0])) != nil {
		file = core.Unknown // which files are read or changed is not known
	}
	result := f.c.Run(replaced(template, "{}", file))
	if !f.c.Unread {
		f.out = f.out.Concat(result.Out)
	}
	return result.Status
}
