package shell

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// An output is what a path has printed, as a list that paths can share. Nil is nothing.
type output struct {
	before *output
	text   engine.Value
	count  int
	bytes  int
}

func (o *output) add(text engine.Value) *output {
	if text.Equal(engine.Value{}) {
		return o
	}
	first, _ := text.Single()
	next := &output{before: o, text: text, count: 1, bytes: len(first)}
	if o != nil {
		if o.bytes > engine.MaxValueBytes {
			return o
		}
		next.count, next.bytes = o.count+1, o.bytes+len(first)
	}
	if next.bytes > engine.MaxValueBytes {
		next.text = engine.Text(engine.Unknown)
	}
	return next
}

// since returns what was printed after start.
func (o *output) since(start *output) engine.Value {
	var pieces []engine.Value
	for ; o != start && o != nil; o = o.before {
		pieces = append(pieces, o.text)
	}
	var all engine.Value
	var certain strings.Builder
	for _, piece := range slices.Backward(pieces) {
		if text, single := piece.Single(); single {
			certain.WriteString(text)
			continue
		}
		all = all.Concat(engine.Text(certain.String())).Concat(piece)
		certain.Reset()
	}
	return all.Concat(engine.Text(certain.String()))
}

// or returns the output of a path that may have printed either.
func (o *output) or(other *output) *output {
	if o == other {
		return o
	}
	a, b := o, other
	for a != b && a != nil && b != nil {
		if a.count > b.count {
			a = a.before
		} else {
			b = b.before
		}
	}
	if a != b {
		a = nil
	}
	return a.add(o.since(a).Or(other.since(a)))
}
