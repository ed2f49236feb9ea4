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
)

// compilePerl compiles a Perl-style pattern. What Go's syntax lacks (look-around, \K, back-references)
// is parsed as specially named groups, and then matched by backtracking.
func compilePerl(c engine.Context, expr string) (matcher, error) {
	expr, special := markSpecials(expr)
	if !special {
		re, err := regexp.Compile(expr)
		if err != nil {
			return nil, posixre.ErrUnsupported
		}
		return regular{Regexp: re}, nil
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, posixre.ErrUnsupported
	}
	b := &backtracker{c: c, tree: tree}
	for index, name := range tree.CapNames() {
		if !strings.HasPrefix(name, specialGroup) {
			b.groups = append(b.groups, index)
		}
	}
	return b, nil
}

const specialGroup = "__"

func markSpecials(expr string) (marked string, special bool) {
	var out strings.Builder
	inClass := false
	for expr != "" {
		text, size := expr[:1], 1
		switch {
		case strings.HasPrefix(expr, `\h`):
			if text, size = ` \t`, 2; !inClass {
				text = `[ \t]`
			}
		case !inClass && len(expr) > 1 && expr[0] == '\\' && (expr[1] == 'K' || expr[1] >= '1' && expr[1] <= '9'):
			text, size, special = "(?P<"+specialGroup+expr[1:2]+">)", 2, true
		case expr[0] == '\\':
			size = min(2, len(expr))
			text = expr[:size]
		case inClass && strings.HasPrefix(expr, "[:") && strings.Contains(expr, ":]"):
			size = strings.Index(expr, ":]") + 2
			text = expr[:size]
		case inClass || expr[0] == '[':
			inClass = expr[0] != ']'
		default:
			for _, group := range [][2]string{{"(?=", "ahead"}, {"(?!", "notahead"}, {"(?<=", "behind"}, {"(?<!", "notbehind"}} {
				if strings.HasPrefix(expr, group[0]) {
					text, size, special = "(?P<"+specialGroup+group[1]+">", len(group[0]), true
				}
			}
		}
		out.WriteString(text)
		expr = expr[size:]
	}
	return out.String(), special
}

type backtracker struct {
	c      engine.Context
	tree   *syntax.Regexp
	groups []int // the pattern's own groups among the tree's

	text         string
	spans        []int
	steps, depth int
}

func (b *backtracker) matches(line string) engine.Status {
	span := b.find(line, 0)
	if span == nil && b.gaveUp() {
		return engine.Undecided
	}
	return engine.StatusOf(span != nil)
}

func (b *backtracker) findAll(line string) ([][]int, bool) {
	var all [][]int
	for from := 0; from <= len(line); {
		span := b.find(line, from)
		if span == nil {
			break
		}
		all, from = append(all, span), max(span[1], from+1)
	}
	return all, !b.gaveUp()
}

func (b *backtracker) gaveUp() bool { return b.steps > maxBacktrackSteps }

func (b *backtracker) find(line string, from int) []int {
	before := b.steps
	defer func() { b.c.Spend((b.steps - before) / 256) }()
	b.text, b.spans = line, slices.Repeat([]int{-1}, 2*b.tree.MaxCap()+2)
	for start := from; start <= len(line) && !b.gaveUp(); start++ {
		b.spans[0] = start
		if b.match(b.tree, start, func(end int) bool { b.spans[1] = end; return true }) && !b.gaveUp() {
			if b.spans[0] < from || b.spans[0] > b.spans[1] { // \K inside a look-around
				b.steps = maxBacktrackSteps + 1
				return nil
			}
			var span []int
			for _, group := range b.groups {
				span = append(span, b.spans[2*group], b.spans[2*group+1])
			}
			return span
		}
	}
	return nil
}

// match tries each way that re can match at a position, until then accepts where it ends.
func (b *backtracker) match(re *syntax.Regexp, at int, then func(end int) bool) bool {
	if b.steps++; b.depth > maxBacktrackDepth {
		b.steps = maxBacktrackSteps + 1
	}
	if b.gaveUp() {
		return false
	}
	b.depth++
	defer func() { b.depth-- }()
	switch re.Op {
	case syntax.OpConcat:
		return b.sequence(re.Sub, at, then)
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return b.match(sub, at, then) })
	case syntax.OpCapture:
		return b.group(re, at, then)
	case syntax.OpStar:
		return b.repeat(re, 0, -1, at, then)
	case syntax.OpPlus:
		return b.repeat(re, 1, -1, at, then)
	case syntax.OpQuest:
		return b.repeat(re, 0, 1, at, then)
	case syntax.OpRepeat:
		return b.repeat(re, re.Min, re.Max, at, then)
	}
	size, ok := b.leaf(re, at)
	return ok && then(at+size)
}

func (b *backtracker) leaf(re *syntax.Regexp, at int) (size int, ok bool) {
	r, size := utf8.DecodeRuneInString(b.text[at:])
	switch re.Op {
	case syntax.OpLiteral:
		literal := string(re.Rune)
		here := b.text[at:min(len(b.text), at+len(literal))]
		return len(here), here == literal || re.Flags&syntax.FoldCase != 0 && strings.EqualFold(here, literal)
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune) && !ok; i += 2 {
			ok = r >= re.Rune[i] && r <= re.Rune[i+1]
		}
		return size, ok && size > 0
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return size, size > 0 && (r != '\n' || re.Op == syntax.OpAnyChar)
	case syntax.OpBeginText, syntax.OpBeginLine:
		return 0, at == 0 || re.Op == syntax.OpBeginLine && b.text[at-1] == '\n'
	case syntax.OpEndText, syntax.OpEndLine:
		return 0, size == 0 || re.Op == syntax.OpEndLine && r == '\n'
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return 0, (isWordAt(b.text, at-1) != isWordAt(b.text, at)) == (re.Op == syntax.OpWordBoundary)
	}
	return 0, re.Op == syntax.OpEmptyMatch
}

func (b *backtracker) sequence(items []*syntax.Regexp, at int, then func(int) bool) bool {
	if len(items) == 0 {
		return then(at)
	}
	return b.match(items[0], at, func(end int) bool { return b.sequence(items[1:], end, then) })
}

func (b *backtracker) repeat(re *syntax.Regexp, least, most, at int, then func(int) bool) bool {
	more := func() bool {
		return most != 0 && b.match(re.Sub[0], at, func(end int) bool {
			return (end > at || least > 0) && b.repeat(re, least-1, most-1, end, then)
		})
	}
	if re.Flags&syntax.NonGreedy != 0 {
		return least <= 0 && then(at) || more()
	}
	return more() || least <= 0 && then(at)
}

func (b *backtracker) group(re *syntax.Regexp, at int, then func(int) bool) bool {
	kind, special := strings.CutPrefix(re.Name, specialGroup)
	switch {
	case !special || kind == "":
		return b.match(re.Sub[0], at, func(end int) bool { return b.capture(re.Cap, at, end, then) })
	case kind == "K":
		return b.capture(0, at, at, then)
	case strings.HasSuffix(kind, "ahead"):
		return b.match(re.Sub[0], at, func(int) bool { return true }) == (kind == "ahead") && then(at)
	case strings.HasSuffix(kind, "behind"):
		found := false
		for from := at; from >= max(0, at-widest(re.Sub[0])) && !found; from-- {
			found = b.match(re.Sub[0], from, func(end int) bool { return end == at })
		}
		return found == (kind == "behind") && then(at)
	}
	number := int(kind[0] - '0')
	if number >= len(b.groups) || b.spans[2*b.groups[number]] < 0 {
		return false
	}
	earlier := b.text[b.spans[2*b.groups[number]]:max(b.spans[2*b.groups[number]], b.spans[2*b.groups[number]+1])]
	return strings.HasPrefix(b.text[at:], earlier) && then(at+len(earlier))
}

func (b *backtracker) capture(group, start, end int, then func(int) bool) bool {
	span := b.spans[2*group : 2*group+2]
	oldStart, oldEnd := span[0], span[1]
	if span[0], span[1] = start, end; then(end) {
		return true
	}
	span[0], span[1] = oldStart, oldEnd
	return false
}

// widest bounds the bytes that a look-behind can span.
func widest(re *syntax.Regexp) int {
	const limit = 255 // PCRE's own
	switch re.Op {
	case syntax.OpLiteral:
		return len(string(re.Rune))
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return limit
	}
	size := 0
	for _, sub := range re.Sub {
		size += widest(sub)
	}
	return min(limit, max(size, utf8.UTFMax))
}
