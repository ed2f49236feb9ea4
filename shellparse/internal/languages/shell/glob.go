package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const (
	maxPatternBytes = 4096
	compileSteps    = 8
)

const globCharacters = `*?[]\()|<`

func quoteGlob(text string) string {
	if !strings.ContainsAny(text, globCharacters) {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(globCharacters, text[i]) >= 0 {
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
	type compiled struct {
		before, glob, after string
		mode                pattern.Mode
	}
	return engine.Once(c, compiled{before, glob, after, mode}, func() *regexp.Regexp {
		c.Spend(compileSteps)
		expression, err := pattern.Regexp(glob, mode|pattern.ExtendedOperators)
		if err != nil {
			return nil
		}
		re, _ := regexp.Compile("(?s)" + before + "(" + expression + ")" + after)
		return re
	})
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
		return engine.StatusOf(unquote(glob, globCharacters) == text)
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

// glob expands a field against the files that the command will find.
func (e *expander) glob(f field) []string {
	text := f.String()
	if !strings.ContainsAny(text, "*?[(<") || e.noGlob || e.option("noglob") || !engine.Known(text) {
		return []string{text}
	}
	glob := f.render(quoteGlob)
	if e.dialect == model.Zsh {
		return e.zshGlob(text, glob)
	}
	if !isGlob(glob) {
		return []string{text}
	}
	paths := e.matchingPaths(glob, e.option("dotglob"))
	if len(paths) == 0 && (!e.option("nullglob") || e.assume(e.c.Presence(text))) { // the pattern stands for what may be there
		return []string{text}
	}
	return paths
}

func (e *expander) matchingPaths(glob string, hiddenToo bool) []string {
	paths := e.c.Glob(glob, func(segment string) (func(name string) bool, string) {
		if !isGlob(segment) {
			return nil, unquote(segment, globCharacters)
		}
		re := compileGlob(e.c, "^", segment, "$", 0)
		if re == nil {
			return nil, engine.Unknown
		}
		return func(name string) bool {
			return re.MatchString(name) && (name[0] != '.' || segment[0] == '.' || hiddenToo)
		}, ""
	})
	if strings.Contains(glob, "**") && (e.dialect == model.Zsh || e.option("globstar")) {
		return append(paths, engine.Unknown)
	}
	return paths
}
