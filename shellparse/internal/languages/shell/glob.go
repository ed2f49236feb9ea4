package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxGlobMatches  = 4096
	maxPatternBytes = 4096
	compileSteps    = 8
)

func quoteGlob(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(`*?[]\()|`, text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func isGlob(text string) bool {
	return pattern.HasMeta(text, 0) || strings.Contains(text, "@(") || strings.Contains(text, "+(") || strings.Contains(text, "!(")
}

// compileGlob returns a regular expression made of before, the pattern as one group, and after; or nil.
func compileGlob(c engine.Context, before, glob, after string, mode pattern.Mode) *regexp.Regexp {
	if !engine.Known(glob) || len(glob) > maxPatternBytes {
		return nil
	}
	c.Spend(compileSteps)
	expression, err := pattern.Regexp(glob, mode|pattern.ExtendedOperators)
	if err != nil {
		return nil
	}
	re, _ := regexp.Compile("(?s)" + before + "(" + expression + ")" + after)
	return re
}

// matches tests text against a pattern, as `case` does.
func matches(c engine.Context, glob, text string) engine.Status {
	switch {
	case glob == "*":
		return engine.Success
	case !engine.Known(glob):
		return engine.Undecided
	case !engine.Known(text):
		return mayMatch(glob, text)
	case !isGlob(glob):
		return engine.StatusOf(unquoteAll(glob) == text)
	}
	if re := compileGlob(c, "^", glob, "$", 0); re != nil {
		c.SpendOn(text)
		return engine.StatusOf(re.MatchString(text))
	}
	return engine.Undecided
}

// mayMatch rules a match out when the known start of text differs from the plain start of the pattern.
func mayMatch(glob, text string) engine.Status {
	start, plain := engine.KnownParts(text)[0], glob
	if at := strings.IndexAny(glob, `*?[\@+!`); at >= 0 {
		plain = glob[:at]
	}
	if strings.HasPrefix(plain, start) || plain != glob && strings.HasPrefix(start, plain) {
		return engine.Undecided
	}
	return engine.Failure
}

func unquoteAll(glob string) string { return unquote(glob, `*?[]\()|`) }

// glob expands a field against the files that the command will find.
func (e *expander) glob(f field) []string {
	text := f.String()
	if !strings.ContainsAny(text, "*?[(") {
		return []string{text}
	}
	glob := f.render(quoteGlob)
	if !isGlob(glob) || e.option("noglob") || !engine.Known(text) {
		return []string{text}
	}
	recursive := strings.Contains(glob, "**") && (e.dialect == model.Zsh || e.option("globstar"))
	paths, complete := e.walk(strings.Split(glob, "/"))
	switch {
	case !complete || recursive:
		return append(paths, engine.Unknown)
	case len(paths) == 0 && !e.option("nullglob"):
		return []string{text}
	}
	return paths
}

func (e *expander) walk(segments []string) (paths []string, complete bool) {
	paths, complete = []string{""}, true
	allowance := e.c.Allowance()
	for i, segment := range segments {
		var next []string
		separator := "/"
		if i == 0 {
			separator = ""
		}
		var re *regexp.Regexp
		if isGlob(segment) {
			if re = compileGlob(e.c, "^", segment, "$", 0); re == nil {
				return nil, false
			}
		}
		for n, parent := range paths {
			if len(next) > maxGlobMatches || n > engine.MaxAlternatives && allowance.Spent() {
				complete = false
				break
			}
			if re == nil {
				e.c.Spend(1)
				if path := parent + separator + unquoteAll(segment); i < len(segments)-1 || e.c.Stat(path).Exists.MaySucceed() {
					next = append(next, path)
				}
				continue
			}
			names, listed := e.c.ReadDir(parent + separator + ".")
			complete = complete && listed != engine.Undecided
			for _, name := range names {
				if re.MatchString(name) && (name[0] != '.' || segment[0] == '.' || e.option("dotglob")) {
					next = append(next, parent+separator+name)
				}
			}
		}
		paths = next
	}
	return paths, complete
}
