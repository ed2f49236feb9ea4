package wrappers

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/programs/files"
)

// maxFound is after how many files a walk enters no more directories, and how many more it takes from those that it is in.
// The rest of a larger tree counts as one file of unknown name.
const maxFound = 400

// A finder evaluates find's expression for one file after another.
type finder struct {
	c          engine.Context
	expression []string
	minDepth   int
	maxDepth   int
	visited    int
	cutShort   bool
	out        engine.Value

	// The file in hand, and the place in the expression.
	file   string
	pruned bool
	rest   []string
	depth  int
}

func find(c engine.Call) engine.Result {
	args := c.Args
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x"}, args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(append(slices.Clip(args), "("), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	roots := args[:end]
	f := finder{c: c.Context, expression: args[end:], maxDepth: maxFound}
	has := func(words ...string) bool {
		return slices.ContainsFunc(f.expression, func(arg string) bool { return slices.Contains(words, arg) })
	}
	acts := has("-exec", "-execdir", "-ok", "-okdir", "-delete")
	if !acts && c.Unread {
		return engine.Exit(engine.Undecided)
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
		if c.IsProduct(root) {
			f.visitMade(root)
		}
	}
	if f.cutShort {
		f.visit(engine.Unknown)
	}
	if f.cutShort && acts {
		c.GiveUp(model.GapSize, "find has too many files to follow", "")
	}
	return engine.Result{Out: f.out, Status: engine.Undecided}
}

func (f *finder) walk(file string, depth int) {
	f.visited++
	f.pruned = false
	info := f.c.Stat(file)
	if info.Exists.MaySucceed() && depth >= f.minDepth {
		f.visit(file)
	}
	if !info.Dir || info.Link && depth > 0 || f.pruned || depth >= f.maxDepth {
		return
	}
	if depth > 0 && (f.visited > maxFound || f.c.Exhausted() && !f.c.NamesKill(strings.Join(f.expression, " "))) {
		f.cutShort = true
		return
	}
	names, listed := f.c.ReadDir(file)
	f.cutShort = f.cutShort || listed == engine.Undecided
	for _, name := range names {
		if f.visited > 2*maxFound {
			f.cutShort = true
			return
		}
		f.walk(strings.TrimSuffix(file, "/")+"/"+name, depth+1)
	}
}

// visitMade lets one name that fits stand for the files that a program may have put in a new directory.
func (f *finder) visitMade(root string) {
	name := "_"
	if at := slices.Index(f.expression, "-name"); at >= 0 && at+1 < len(f.expression) {
		name = strings.ReplaceAll(f.expression[at+1], "*", "_")
	}
	without := f.out
	f.visit(path.Join(root, name))
	f.out = f.out.Or(without)
}

func (f *finder) visit(file string) {
	f.c.Spend(1 + len(f.expression)/4)
	f.file, f.rest = file, f.expression
	f.or(engine.Success)
}

func (f *finder) take() (word string) {
	word, f.rest = engine.Shift(f.rest)
	return word
}

func (f *finder) next(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

// or evaluates alternatives. Here and below, reached says whether find gets this far.
func (f *finder) or(reached engine.Status) engine.Status {
	truth := f.and(reached)
	for f.next("-o", "-or", ",") {
		f.take()
		truth = truth.AnyOf(f.and(reached.AllOf(truth.Not())))
	}
	return truth
}

func (f *finder) and(reached engine.Status) engine.Status {
	truth := engine.Success
	for len(f.rest) > 0 && !f.next(")", "-o", "-or", ",") {
		truth = truth.AllOf(f.primary(reached.AllOf(truth)))
	}
	return truth
}

func (f *finder) primary(reached engine.Status) engine.Status {
	f.depth++
	defer func() { f.depth-- }()
	switch word := f.take(); {
	case f.depth > 4*engine.MaxAlternatives:
		return engine.Undecided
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
		f.pruned = f.pruned || reached == engine.Success
	case word == "-delete":
		if reached == engine.Success {
			f.c.Remove(f.file)
		}
	default:
		return f.test(word)
	}
	return engine.Success
}

func (f *finder) test(word string) engine.Status {
	switch word {
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow", "-noleaf", "-daystart":
		return engine.Success
	case "-maxdepth", "-mindepth", "-regextype":
		f.take()
		return engine.Success
	case "-name":
		return engine.MatchPath(f.take(), path.Base(f.file))
	case "-iname":
		return engine.MatchPath(strings.ToLower(f.take()), strings.ToLower(path.Base(f.file)))
	case "-path", "-wholename":
		return engine.MatchPath(f.take(), f.file)
	case "-lname":
		glob := f.take()
		if !f.c.Stat(f.file).Link && engine.Known(f.file) {
			return engine.Failure
		}
		if strings.HasPrefix(f.file, "/proc/") { // elsewhere ReadLink does not give the link's own text
			target, _ := f.c.ReadLink(f.file)
			return engine.MatchPath(glob, target)
		}
	case "-type":
		info := f.c.Stat(f.file)
		if is, ok := map[string]bool{"f": !info.Dir && !info.Link && !info.Special, "d": info.Dir && !info.Link, "l": info.Link}[f.take()]; ok && engine.Known(f.file) {
			return engine.StatusOf(is)
		}
	case "-empty", "-executable", "-readable", "-writable", "-nouser", "-nogroup", "-quit", "-false":
	default:
		f.take()
	}
	return engine.Undecided
}

func (f *finder) print(action string, reached engine.Status) {
	text := map[string]string{"-print": f.file + "\n", "-print0": f.file + "\x00"}[action]
	if action == "-printf" {
		format := engine.Unescape(f.take())
		if text = strings.NewReplacer("%p", f.file, "%f", path.Base(f.file), "%h", path.Dir(f.file)).Replace(format); strings.Contains(text, "%") {
			text = ""
		}
	}
	if text == "" || reached == engine.Undecided {
		text = engine.Unknown + "\n"
	}
	if reached.MaySucceed() && !f.c.Unread {
		f.out = f.out.Concat(engine.Text(text))
	}
}

func (f *finder) exec(reached engine.Status) engine.Status {
	var template []string
	for len(f.rest) > 0 {
		word := f.take()
		if word == ";" || word == "+" && len(template) > 0 && template[len(template)-1] == "{}" {
			break
		}
		template = append(template, word)
	}
	if !reached.MaySucceed() {
		return engine.Failure
	}
	file := f.file
	if reached == engine.Undecided && len(template) > 0 && engine.FindEntry(files.Programs, f.c.ProgramName(template[0])).Run != nil {
		file = engine.Unknown // which files are read or changed is not known
	}
	result := f.c.Visit(strings.Join(template, " ")).Run(replaced(template, "{}", file))
	if !f.c.Unread {
		f.out = f.out.Concat(result.Out)
	}
	return result.Status
}
