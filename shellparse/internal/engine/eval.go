package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// maxRecursion is how often a script may be found running itself before its arguments widen.
const maxRecursion = 3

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
	content, exists := c.ReadFile(file)
	if exists == Failure {
		return Exit(NotFound)
	}
	source.Path = c.Abs(file)
	written := c.written(c.resolve(source.Path))
	onDisk := written == nil && source.Path != "/dev/stdin" || written != nil && !written.typed
	return c.ForEach(content, func(text string) Result {
		if text == Unknown {
			return Unmodelled()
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

func (c Context) evaluate(source Source, evaluate Language) Result {
	if evaluate == nil {
		return Unmodelled()
	}
	c.SpendOn(source.Text)
	if c.route != nil {
		marked := *c.route
		marked.script, c.route = source.Text, &marked
	}
	if c.recursion(source.Text) >= maxRecursion || c.Exhausted() || c.NearNestingLimit() && c.recursion(source.Text) > 0 {
		if len(source.Args) > 0 {
			source.Args = []string{UnknownFrom(source.Args...)}
		}
		if c.m.widened[source.Text] {
			return Unmodelled()
		}
		if c.m.widened == nil {
			c.m.widened = map[string]bool{}
		}
		c.m.widened[source.Text] = true
	}
	return evaluate(c, source)
}

// recursion counts how many outer steps are evaluating the same text.
func (c Context) recursion(text string) (count int) {
	for s := c.route; s != nil && s.outer != nil; s = s.outer {
		if s.outer.script == text {
			count++
		}
	}
	return count
}

// Unparsed notes that source does not parse, and returns what is then known of its result.
// It is a failure for typed text, and merely opaque for a file on disk or text with unknown parts and no kill in it.
func (c Context) Unparsed(source Source, cause error) Result {
	if c.keys.reject(source.Text) {
		return Unmodelled()
	}
	namesKill := c.m.Library.NamesKill(source.Text)
	if !c.onDisk && (namesKill || Known(source.Text)) {
		failure := model.Failure{
			Kind: model.FailSyntax, NamesKill: namesKill,
			Message: shorten(Display(fmt.Sprintf("the %s does not parse: %v", source.Dialect, cause))),
		}
		if !slices.Contains(c.m.found.failures, failure) && (namesKill || len(c.m.found.failures) < MaxAlternatives) {
			c.m.found.failures = append(c.m.found.failures, failure)
		}
	}
	return Unmodelled()
}
