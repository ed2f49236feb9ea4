package engine

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// A Language evaluates source inside c.Self.
type Language func(c Context, source Source) Result

// Source is a program's text and arguments.
type Source struct {
	Dialect model.Dialect
	Text    string   // may be partly unknown
	Name    string   // what the program sees as its own name: $0, sys.argv[0]
	Args    []string // what follows that
	Path    string   // the absolute path, if the text is a file's
}

// Eval evaluates inline source in its dialect.
func (c Context) Eval(source Source) Result {
	return c.Inline(source, c.m.Library.Language(source.Dialect))
}

// EvalFile evaluates a file in a dialect.
func (c Context) EvalFile(dialect model.Dialect, file string, args []string) Result {
	return c.Include(Source{Dialect: dialect, Name: file, Args: args}, file, c.m.Library.Language(dialect))
}

// Inline hands text to evaluate. Text that is all of a file read earlier, as in `cat f | sh`, counts as that file.
func (c Context) Inline(source Source, evaluate Language) Result {
	if file, ok := c.m.files.texts[strings.TrimSpace(source.Text)]; ok && !strings.Contains(c.m.text, strings.TrimSpace(source.Text)) {
		return c.inFile(file, true).evaluate(source, evaluate)
	}
	source.Text = c.Own(source.Text)
	return c.evaluate(source, evaluate)
}

// Include reads a file into source and hands it to evaluate, with the file on
// the route and its origin set. It serves scripts, imports and runners' files alike.
// A missing file gives NotFound, and one that cannot be read is opaque.
func (c Context) Include(source Source, file string, evaluate Language) Result {
	c.NeedsToRun(file)
	content, exists := c.ReadFile(file)
	if exists == Failure {
		return Exit(NotFound)
	}
	if exists == Undecided && content.Equal(Value{}) {
		return Exit(Undecided)
	}
	c.m.scripts++
	source.Path = c.Abs(file)
	written := c.written(c.resolve(source.Path))
	onDisk := written == nil && source.Path != "/dev/stdin" || written != nil && !written.typed
	return c.ForEach(content, func(text string) Result {
		if IsUnknown(text) {
			return c.unreadable(source.Path)
		}
		source.Text = strings.TrimPrefix(text, "\ufeff")
		return c.inFile(source.Path, onDisk).evaluate(source, evaluate)
	})
}

func (c Context) inFile(file string, onDisk bool) Context {
	inner := step{Step: model.Step{Via: "file"}, outer: c.route, outerLine: c.line}
	if c.route != nil && c.route.File == "" && c.line == 0 { // the interpreter's own step
		inner = *c.route
	}
	inner.File = Display(file)
	c.route, c.onDisk, c.line = &inner, onDisk, 0
	return c
}

// unreadable is the result of a script whose text is unknown. That is a gap if it is only too large.
func (c Context) unreadable(file string) Result {
	if !Known(file) || !c.lookup(c.resolve(file)).tooLarge {
		return Unmodelled()
	}
	const searchedBytes = 4 * maxFileBytes
	start, _ := readStart(c.lookup(c.resolve(file)).diskPath, searchedBytes)
	return c.inFile(file, true).GiveUp(model.GapSize, "the file is too large to follow", string(start))
}

func (c Context) evaluate(source Source, evaluate Language) Result {
	if evaluate == nil {
		return Unmodelled()
	}
	if IsUnknown(source.Text) {
		c.NeedsToRun(source.Text)
	}
	c.SpendOn(source.Text)
	given := append([]string{""}, source.Args...)
	if c.Exhausted() { // a summary must cover the input too
		given[0] = c.Stdin.Rest()
	}
	callee := Callee[string]{Body: source.Text, Name: source.Name, Args: given, Same: Equal[string], Vague: !AllKnown(source.Args)}
	inner, args, skipped := Admit(c, callee)
	if skipped != "" {
		return Skipped(skipped)
	}
	if args[0] != given[0] {
		inner = inner.WithStdin(args[0])
	}
	source.Args = args[1:]
	return evaluate(inner, source)
}

// Parsed parses a text only once, so that each of its statements is the same site whenever it is reached.
func Parsed[T any](c Context, source Source, parse func() (T, error)) (T, error) {
	type key struct {
		dialect    model.Dialect
		text, path string
	}
	type outcome struct {
		tree T
		err  error
	}
	parsed := Once(c, key{source.Dialect, source.Text, source.Path}, func() (parsed outcome) {
		parsed.tree, parsed.err = parse()
		return parsed
	})
	return parsed.tree, parsed.err
}

// A Script is source with the context to evaluate it in.
type Script struct {
	Context
	Source
}

// Gather returns what Inline or Include would evaluate, for a language that makes each alternative a path of its own.
// If there is nothing, the result says why.
func Gather(load func(keep Language) Result) (scripts []Script, result Result) {
	result = load(func(c Context, source Source) Result {
		scripts = append(scripts, Script{c, source})
		return Result{}
	})
	return scripts, result
}
