// Package syntax lowers JavaScript and TypeScript, as tdewolff/parse reads them, to the common tree.
//
// The tree calls these intrinsics: %import, %member, %export, %meta, %await, %rejected, %caught,
// %typeof, %delete, %regexp, %keys, %constructor and %super.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

const (
	// maxBrackets bounds the recursion that the library does not bound itself, in binding patterns.
	maxBrackets = 4000

	// An unknown part of the source is parsed as a name that starts with unknownName.
	unknownName = "$__unknown"
)

// Parse parses a script or module, both as it is and without its types. If typed,
// the second is tried first, since f<T>(x) is also two comparisons.
func Parse(source string, typed bool) (tree.Node, error) {
	if tooDeep(source) {
		return nil, tree.ErrTooDeep
	}
	if strings.HasPrefix(source, "#!") {
		source = "//" + source[2:]
	}
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n") // in a template too
	mark := engine.UnknownFrom(source)
	source = strings.Join(engine.KnownParts(source), unknownName)
	attempt := func(strip bool) (tree.Node, error) {
		if strip {
			return lower(stripTypes(source), mark)
		}
		return lower(source, mark)
	}
	program, err := attempt(typed)
	if err == nil {
		return program, nil
	}
	if program, otherErr := attempt(!typed); otherErr == nil {
		return program, nil
	}
	return nil, err
}

func tooDeep(source string) bool {
	depth := 0
	for i := range len(source) {
		switch source[i] {
		case '[', '{', '(':
			depth++
		case ']', '}', ')':
			depth = max(0, depth-1)
		}
		if depth > maxBrackets {
			return true
		}
	}
	return false
}

func lower(source, mark string) (tree.Node, error) {
	input := parse.NewInputString(source)
	ast, err := js.Parse(input, js.Options{})
	if err != nil { // a CommonJS module may return, and may use "await" as a name
		input = parse.NewInputString(source)
		var inlineErr error
		if ast, inlineErr = js.Parse(input, js.Options{Inline: true}); inlineErr != nil {
			return nil, describe(err)
		}
	}
	l := &lowerer{source: input.Bytes(), mark: mark, assigned: map[string]int{}}
	for at, b := range l.source {
		if b == '\n' {
			l.lineEnds = append(l.lineEnds, at)
		}
	}
	return l.block(ast.List, false), nil
}

func describe(err error) error {
	var located *parse.Error
	switch {
	case !errors.As(err, &located):
		return err
	case strings.HasPrefix(located.Message, "too many nested"):
		return tree.ErrTooDeep
	}
	return fmt.Errorf("line %d: %s", located.Line, located.Message)
}

type lowerer struct {
	source   []byte
	lineEnds []int
	line     int // of the last name or literal that was met
	mark     string
	assigned map[string]int // how often each name was assigned to
}

// locate notes the line of a token. The library keeps no positions, but its tokens are slices of the source.
func (l *lowerer) locate(token []byte) {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(token))) - uintptr(unsafe.Pointer(unsafe.SliceData(l.source)))
	if offset < uintptr(len(l.source)) {
		line, _ := slices.BinarySearch(l.lineEnds, int(offset))
		l.line = line + 1
	}
}
