package filters

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxBacktrackSteps = 2_000_000
	maxBacktrackDepth = 5000

	specialGroup = "(?P<__"
)

const maxPatternBytes = 1 << 15

// A matcher is a compiled pattern.
type matcher interface {
	matches(line string) engine.Status
	// findAll returns each match's bounds, followed by its groups' if it is regular, or false if that is too much work.
	findAll(line string) ([][]int, bool)
}

// A regular matcher needs no backtracking.
type regular struct {
	*regexp.Regexp
	asWord *regexp.Regexp // the same between non-word characters, for grep -w
}

func compileLongest(expr string, word bool) (matcher, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	re.Longest()
	m := regular{Regexp: re}
	if word {
		m.asWord, err = regexp.Compile(`(?:^|\W)` + expr + `(?:\W|$)`)
	}
	return m, err
}

func (m regular) matches(line string) engine.Status {
	return engine.StatusOf(m.MatchString(line) && (m.asWord == nil || m.asWord.MatchString(line)))
}

func (m regular) findAll(line string) ([][]int, bool) {
	return slices.DeleteFunc(m.FindAllStringSubmatchIndex(line, -1), func(span []int) bool {
		return m.asWord != nil && (syntax.IsWordChar(runeAt(line, span[0]-1)) || syntax.IsWordChar(runeAt(line, span[1])))
	}), true
}

// runeAt is a byte of text, or -1 beyond its ends.
func runeAt(text string, at int) rune {
	if at < 0 || at >= len(text) {
		return -1
	}
	return rune(text[at])
}

// compilePerl compiles a Perl-style pattern. What Go's syntax lacks (look-around, \K and \h)
// is parsed as specially named groups, and then matched by backtracking.
func compilePerl(c engine.Context, expr string) (matcher, error) {
	marked := strings.NewReplacer(`\\`, `\\`, `\(`, `\(`, `\K`, specialGroup+"K>)", `\h`, specialGroup+`h>[ \t])`,
		"(?=", specialGroup+"ahead>", "(?!", specialGroup+"notahead>", "(?<=", specialGroup+"behind>", "(?<!", specialGroup+"notbehind>",
	).Replace(expr)
	if marked == expr {
		re, err := regexp.Compile(expr)
		return regular{Regexp: re}, err
	}
	tree, err := syntax.Parse(marked, syntax.Perl)
	if err != nil || strings.Count(strings.Join(tree.CapNames(), " "), "__") != strings.Count(marked, "<__") { // one was in brackets
		return nil, posixre.ErrUnsupported
	}
	program, err := syntax.Compile(tree.Simplify())
	return &backtracker{c: c, program: program, groupNames: tree.CapNames()}, err
}

type backtracker struct {
	c          engine.Context
	program    *syntax.Prog
	groupNames []string

	text         string
	start        int // of the match, which \K moves
	steps, depth int
}

func (b *backtracker) matches(line string) engine.Status {
	spans, ok := b.findAll(line)
	if !ok {
		return engine.Undecided
	}
	return engine.StatusOf(len(spans) > 0)
}

func (b *backtracker) findAll(line string) (spans [][]int, ok bool) {
	before := b.steps
	b.text = line
	for from := 0; from <= len(line) && b.steps < maxBacktrackSteps; from++ {
		b.start = from
		b.follow(uint32(b.program.Start), 0, from, func(end int) bool {
			spans = append(spans, []int{min(b.start, end), end})
			from = max(from, end-1)
			return true
		})
	}
	b.c.Spend((b.steps - before) / 256)
	return spans, b.steps < maxBacktrackSteps
}

// follow tries each way from an instruction to last, or to the program's end, until accept takes the place reached in the text.
func (b *backtracker) follow(pc, last uint32, at int, accept func(end int) bool) bool {
	b.steps++
	if b.depth > maxBacktrackDepth || b.steps >= maxBacktrackSteps {
		b.steps = maxBacktrackSteps
		return false
	}
	b.depth++
	defer func() { b.depth-- }()
	inst := &b.program.Inst[pc]
	next, size := utf8.DecodeRuneInString(b.text[at:])
	switch {
	case inst.Op == syntax.InstFail:
		return false
	case inst.Op == syntax.InstMatch || pc == last:
		return accept(at)
	case inst.Op == syntax.InstAlt:
		return b.follow(inst.Out, last, at, accept) || b.follow(inst.Arg, last, at, accept)
	case inst.Op == syntax.InstCapture:
		return b.group(pc, at, func(pc uint32) bool { return b.follow(pc, last, at, accept) })
	case inst.Op == syntax.InstEmptyWidth:
		return inst.MatchEmptyWidth(runeAt(b.text, at-1), runeAt(b.text, at)) && b.follow(inst.Out, last, at, accept)
	case inst.Op == syntax.InstNop:
		return b.follow(inst.Out, last, at, accept)
	}
	return size > 0 && inst.MatchRune(next) && b.follow(inst.Out, last, at+size, accept)
}

// group handles the instruction that opens or closes a group, and then goes on from the one that follows.
func (b *backtracker) group(pc uint32, at int, goOn func(pc uint32) bool) bool {
	inst := b.program.Inst[pc]
	kind, special := strings.CutPrefix(b.groupNames[inst.Arg/2], "__")
	switch {
	case !special || kind == "h" || inst.Arg%2 == 1:
		return goOn(inst.Out)
	case kind == "K":
		earlier := b.start
		b.start = at
		defer func() { b.start = earlier }()
		return goOn(inst.Out)
	}
	length := slices.IndexFunc(b.program.Inst[pc:], func(i syntax.Inst) bool { return i.Op == inst.Op && i.Arg == inst.Arg+1 })
	closing := pc + uint32(length)
	found := strings.HasSuffix(kind, "ahead") && b.follow(inst.Out, closing, at, func(int) bool { return true })
	// A look-behind has no loops, so it spans at most a character for each instruction.
	for from := at; strings.HasSuffix(kind, "behind") && !found && from >= max(0, at-length*utf8.UTFMax); from-- {
		found = b.follow(inst.Out, closing, from, func(end int) bool { return end == at })
	}
	return found != strings.HasPrefix(kind, "not") && goOn(closing)
}
