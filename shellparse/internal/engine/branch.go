package engine

import "slices"

// Either evaluates n paths of which only one will be taken, and merges what they
// did to files and input. A path returns false if it never gets back here.
// A language uses Paths.Fork instead, which also merges its variables.
func (c Context) Either(n int, path func(i int) (continues bool)) {
	if n == 1 {
		path(0)
		return
	}
	written, found := &c.m.files.written, &c.m.found
	mark, input, doomed := written.Mark(), c.Stdin.Rest(), found.doomed
	leastInput := input
	changes := merger[string, *entry]{}
	c.m.doubts++
	var allDoomed []doom
	for i := range n {
		c.Stdin.reset(input)
		found.doomed = slices.Clip(doomed)
		if path(i) {
			allDoomed = Union(allDoomed, found.doomed, Equal, func(d doom) doom { return d })
			if len(c.Stdin.Rest()) < len(leastInput) {
				leastInput = c.Stdin.Rest()
			}
		}
		changes.add(written, mark, c.m.files.join)
		written.Rewind(mark)
	}
	c.Stdin.reset(leastInput)
	found.doomed = allDoomed
	c.m.doubts--
	changes.apply(written, c.lookup, c.m.files.join)
}

// Perhaps is Either for a path that need not be taken.
func (c Context) Perhaps(path func() (continues bool)) {
	c.Either(2, func(i int) bool { return i == 0 || path() })
}

// ForEach evaluates f as one path for each alternative of v, and joins the results.
func (c Context) ForEach(v Value, f func(string) Result) Result {
	if only, ok := v.Single(); ok {
		return f(only)
	}
	const fewAlternatives = 3
	alternatives := v.Alternatives()
	if len(alternatives) > fewAlternatives && c.Exhausted() {
		alternatives = []string{alternatives[0], c.Outran("a choice", alternatives[1:]...)}
	}
	return c.EitherResult(len(alternatives), func(i int) Result { return f(alternatives[i]) })
}

// EitherResult is Either for paths that all come back, and joins their results.
func (c Context) EitherResult(n int, path func(i int) Result) Result {
	var result Result
	c.Either(n, func(i int) bool {
		if r := path(i); i == 0 {
			result = r
		} else {
			result = result.Or(r)
		}
		return true
	})
	return result
}

// RunValues is Run for arguments that have alternatives.
func (c Context) RunValues(argv []Value) Result {
	lists := Combinations(argv)
	return c.EitherResult(len(lists), func(i int) Result { return c.Run(lists[i]) })
}
