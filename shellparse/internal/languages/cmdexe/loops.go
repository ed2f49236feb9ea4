package cmdexe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

const (
	maxTokens = 31
	maxTurns  = 10_000
)

// loop runs a for. A turn is the values of its variables; one with unknown text may be any number of turns.
func (f frame) loop(l *loop, set string) {
	turns, outer := f.turns(l, set), f.items
	type site struct {
		line     *string
		variable byte
	}
	f.paths.Each(f.c, site{&f.run.script.lines[f.run.line], l.variable}, len(turns), func(c engine.Context, i int, unknown string) {
		f.c = c
		possible := [][]string{turns[i]}
		if unknown != "" {
			c.NoteDropped(slices.Concat(turns[i:]...)...)
			possible = engine.Rest(turns[i:], slices.Repeat([]string{unknown}, len(turns[i])))
		}
		if unknown != "" || !engine.AllKnown(turns[i]) {
			possible = append(slices.Clip(possible), nil)
		}
		f.branch(len(possible), func(i int) {
			f.items = map[byte]string{}
			maps.Copy(f.items, outer)
			for n, item := range possible[i] {
				f.items[l.variable+byte(n)] = item
			}
			if possible[i] != nil {
				f.execute(l.body)
			}
		})
	})
}

func (f frame) turns(l *loop, set string) (turns [][]string) {
	var items []string
	switch {
	case l.mode == 'f':
		return f.parsedLines(parseOptions(l.options), set)
	case l.mode == 'r' || l.mode == 'l' && !engine.Known(set):
		items = []string{engine.UnknownFrom(set)}
	case l.mode == 'l':
		items = numbers(append(fields(set), "", "", ""))
	default:
		for _, item := range fields(set) {
			if strings.ContainsAny(item, "*?") {
				item = slashed(item)
			}
			items = append(items, winsys.Glob(f.context(), item)...)
		}
	}
	f.c.Spend(len(items) / 16)
	return slices.Collect(slices.Chunk(items, 1))
}

func numbers(bounds []string) (items []string) {
	n, _ := strconv.Atoi(bounds[0])
	step, _ := strconv.Atoi(bounds[1])
	last, _ := strconv.Atoi(bounds[2])
	for ; step >= 0 && n <= last || step < 0 && n >= last; n += step {
		if len(items) == maxTurns || step == 0 && len(items) == 2 {
			return append(items, engine.Dropped)
		}
		items = append(items, strconv.Itoa(n))
	}
	return items
}

// options are those of for /f.
type options struct {
	delimiters, comment string
	skip                int
	tokens              []int
	rest                bool // the last variable takes the rest of the line
	backquotes          bool
}

func parseOptions(text string) options {
	o := options{delimiters: " \t", comment: ";", tokens: []int{1}}
	for text = strings.TrimLeft(text, " "); text != ""; text = strings.TrimLeft(text, " ") {
		option, rest, spaced := strings.Cut(text, " ")
		name, value, _ := strings.Cut(option, "=")
		switch text = rest; strings.ToLower(name) {
		case "delims":
			if o.delimiters = value; spaced && !strings.Contains(rest, "=") && !strings.HasPrefix(strings.ToLower(rest), "useback") {
				o.delimiters, text = value+" "+rest, "" // a space is a delimiter only at the end
			}
		case "eol":
			o.comment = value
		case "skip":
			o.skip, _ = strconv.Atoi(value)
		case "usebackq", "useback":
			o.backquotes = true
		case "tokens":
			value, o.rest = strings.CutSuffix(value, "*")
			o.tokens = parseTokens(value)
		}
	}
	return o
}

func parseTokens(text string) (tokens []int) {
	for span := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(span, "-")
		first, _ := strconv.Atoi(from)
		last := first
		if isRange {
			last, _ = strconv.Atoi(to)
		}
		for n := max(first, 1); n <= min(last, maxTokens); n++ {
			tokens = append(tokens, n)
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

func (f frame) parsedLines(o options, set string) (turns [][]string) {
	lines := winsys.Lines(f.readSet(o, set))
	f.c.Spend(len(lines) / 4)
	for i, line := range lines {
		if i >= o.skip || !engine.Known(line) {
			if turn := o.split(line); slices.ContainsFunc(turn, func(token string) bool { return token != "" }) {
				turns = append(turns, turn)
			}
		}
	}
	return turns
}

// readSet returns the text of for /f's string, command or files.
func (f frame) readSet(o options, set string) string {
	literal, command := `"`, "'"
	if o.backquotes {
		literal, command = "'", "`"
	}
	if text, ok := strings.CutPrefix(set, literal); ok {
		return strings.TrimSuffix(text, literal)
	}
	c := f.context().Captured()
	if text, ok := strings.CutPrefix(set, command); ok {
		return strings.Join(c.Via("for /f").Run([]string{"cmd", "/c", strings.TrimSuffix(text, command)}).Out.Alternatives(), "\n")
	}
	var texts []string
	for _, file := range fields(set) {
		content, _ := c.ReadFile(slashed(file))
		texts = append(texts, content.Alternatives()...)
	}
	return engine.Bounded(strings.Join(texts, "\n"))
}

func (o options) split(line string) (turn []string) {
	if !engine.Known(line) {
		return slices.Repeat([]string{engine.UnknownFrom(line)}, len(o.tokens)+1)
	}
	if line = strings.TrimLeft(line, o.delimiters); o.comment != "" && strings.HasPrefix(line, o.comment) {
		return nil
	}
	for n := 1; len(turn) < len(o.tokens); n++ {
		token := line
		if end := strings.IndexAny(line, o.delimiters); end >= 0 {
			token = line[:end]
		}
		if line = strings.TrimLeft(line[len(token):], o.delimiters); slices.Contains(o.tokens, n) {
			turn = append(turn, token)
		}
	}
	if o.rest {
		turn = append(turn, line)
	}
	return turn
}
