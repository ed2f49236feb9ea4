package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxBraces     = 64
	maxBraceWords = 1 << 13
)

// braces expands {a,b} and {1..3}. Package expand can, but slows every start of the hook.
func (e *expander) braces(word *syntax.Word) []*syntax.Word {
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	if count > maxBraces { // the word itself stays, for the sake of any substitution in it
		return []*syntax.Word{word, literalWord(e.c.Outran("a brace expansion"))}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if count == 0 || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	allowance := e.c.Allowance()
	complete := eachExpansion(split.Parts, func(parts []syntax.WordPart) bool {
		e.c.Spend(1 + count/4 + int(word.End().Offset()-word.Pos().Offset())/128)
		words = append(words, &syntax.Word{Parts: parts})
		return len(words) < engine.MaxAlternatives || len(words) < maxBraceWords && !allowance.Spent()
	})
	if !complete {
		words = append(words, literalWord(e.c.Outran("a brace expansion")))
	}
	return words
}

// eachExpansion yields parts with every brace expression replaced, until yield returns false.
func eachExpansion(parts []syntax.WordPart, yield func([]syntax.WordPart) bool) bool {
	for i, part := range parts {
		braces, ok := part.(*syntax.BraceExp)
		if !ok {
			continue
		}
		elements := slices.Values(braces.Elems)
		if braces.Sequence {
			elements = sequence(braces.Elems)
		}
		for element := range elements {
			if !eachExpansion(slices.Concat(parts[:i], element.Parts, parts[i+1:]), yield) {
				return false
			}
		}
		return true
	}
	return yield(parts)
}

// sequence yields the words of {from..to} or {from..to..step}, in numbers or letters.
func sequence(bounds []*syntax.Word) func(yield func(*syntax.Word) bool) {
	first, last, format, step := bounds[0].Lit(), bounds[1].Lit(), "%d", 1
	from, err := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	padded := func(text string) bool { return len(text) > 1 && text[0] == '0' }
	if err != nil {
		from, to, format = int(first[0]), int(last[0]), "%c"
	} else if padded(first) || padded(last) {
		format = "%0" + strconv.Itoa(min(max(len(first), len(last)), 32)) + "d"
	}
	if len(bounds) > 2 {
		step, _ = strconv.Atoi(bounds[2].Lit())
		step = max(step, -step, 1)
	}
	if to < from {
		step = -step
	}
	return func(yield func(*syntax.Word) bool) {
		for n := from; n >= min(from, to) && n <= max(from, to) && yield(literalWord(fmt.Sprintf(format, n))); n += step {
		}
	}
}
