package engine

import (
	"path"
	"slices"
	"strings"
)

const maxGlobMatches = 4096

// A GlobSyntax reads what stands between two slashes of a pattern. It returns a test of names, or else the plain name.
type GlobSyntax func(segment string) (matches func(name string) bool, plain string)

// PlainGlob knows "*", "?" and "[...]", none of which matches a leading dot.
func PlainGlob(segment string) (func(string) bool, string) {
	if !strings.ContainsAny(segment, "*?[") {
		return nil, segment
	}
	return func(name string) bool {
		matched, _ := path.Match(segment, name)
		return matched && (name[0] != '.' || segment[0] == '.')
	}, ""
}

// Glob lists the paths that match a pattern. If there may be more, the last is unknown.
func (c Context) Glob(pattern string, syntax GlobSyntax) []string {
	if !Known(pattern) {
		return []string{UnknownFrom(pattern)}
	}
	c = c.share()
	paths, more := []string{""}, ""
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		matches, plain := syntax(segment)
		last := i == len(segments)-1
		var next []string
		for n, parent := range paths {
			c.Spend(1)
			if len(next) > maxGlobMatches || n > MaxAlternatives && c.Exhausted() {
				more = c.Outran("a glob")
				break
			}
			if i > 0 {
				parent += "/"
			}
			if matches == nil {
				if !last || c.Stat(parent+plain).Exists.MaySucceed() {
					next = append(next, parent+plain)
				}
				continue
			}
			names, listed := c.ReadDir(parent + ".")
			if listed == Undecided {
				more = UnknownFrom(more)
			}
			for _, name := range names {
				if matches(name) {
					next = append(next, parent+name)
				}
			}
		}
		paths = next
	}
	if more != "" {
		return append(paths, more)
	}
	return paths
}

// GlobNames is Glob in the plain syntax, for a caller that can use only known paths.
func (c Context) GlobNames(pattern string) []string {
	return slices.DeleteFunc(c.Glob(pattern, PlainGlob), IsUnknown)
}

// MatchPath lets "*" cross slashes.
func MatchPath(glob, name string) Status {
	matched, err := path.Match(strings.ReplaceAll(strings.ReplaceAll(glob, "[!", "[^"), "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	if err != nil || !Known(glob+name) {
		return Undecided
	}
	return StatusOf(matched)
}
