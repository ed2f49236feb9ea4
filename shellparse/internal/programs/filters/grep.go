package filters

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// The options that grep and rg share, under the names that search.run reads.
const searchGrammar = "e,regexp= f,file= F,fixed-strings i,ignore-case v,invert-match w,word-regexp x,line-regexp " +
	"c,count l,files-with-matches m,max-count= o,only-matching q,quiet,silent n,line-number H,with-filename a,text " +
	"A,after-context= B,before-context= C,context= line-buffered "

const grepGrammar = searchGrammar + "E,extended-regexp G,basic-regexp P,perl-regexp " +
	"L,files-without-match I s,no-messages h,no-filename z,null-data r,R,recursive U,binary color,colour=?"

const ripgrepGrammar = searchGrammar + "P,pcre2 S,smart-case s,case-sensitive N,no-line-number no-filename,I r,replace= " +
	"color= no-heading no-messages no-config"

const searchTrouble engine.Status = 2

func grep(c engine.Call, o engine.Options) engine.Result {
	if o.Has("r") && mayWalk(c, o, true) {
		return c.Unfiltered()
	}
	syntax := map[string]string{"egrep": "E", "fgrep": "F"}[c.Name]
	for _, option := range o.List {
		if engine.IsListed(option.Name, "E,F,G,P") {
			syntax = option.Name
		}
	}
	s := search{Options: o}
	return s.run(c, syntax)
}

func ripgrep(c engine.Call, o engine.Options) engine.Result {
	if mayWalk(c, o, c.Stdin == nil) {
		return c.Unfiltered()
	}
	s := search{Options: o, ripgrep: true}
	if o.Has("F") {
		return s.run(c, "F")
	}
	return s.run(c, "P")
}

// mayWalk reports whether a recursive search reaches a directory, which is never worth reading.
func mayWalk(c engine.Call, o engine.Options, walksByDefault bool) bool {
	files := o.Operands
	if !o.Has("e", "f") && len(files) > 0 {
		files = files[1:]
	}
	return len(files) == 0 && walksByDefault || slices.ContainsFunc(files, func(name string) bool { return c.Stat(name).Dir })
}

func (s *search) run(c engine.Call, syntax string) engine.Result {
	patterns, operands, ok := patternsOf(c, s.Options)
	var errMost, errAfter, errBefore error
	s.most, errMost = strconv.Atoi(cmp.Or(s.Value("m"), "-1"))
	s.after, errAfter = strconv.Atoi(cmp.Or(s.Value("A"), s.Value("C"), "0"))
	s.before, errBefore = strconv.Atoi(cmp.Or(s.Value("B"), s.Value("C"), "0"))
	if !ok || cmp.Or(errMost, errAfter, errBefore) != nil || s.after < 0 || s.before < 0 || s.Value("color") == "always" {
		return c.Unfiltered()
	}
	s.showNames = s.Has("H") || len(operands) > 1 && !s.Has("h", "no-filename")
	s.replaces = s.ripgrep && s.Has("r")
	var err error
	s.matcher, err = s.compile(c.Context, patterns, syntax)
	_, hasGroups := s.matcher.(regular)
	if errors.Is(err, posixre.ErrInvalid) {
		return engine.Exit(searchTrouble)
	} else if err != nil || s.replaces && !hasGroups {
		return c.Unfiltered()
	}
	return withInputs(c, operands, s.searchAll)
}

func patternsOf(c engine.Call, o engine.Options) (patterns, operands []string, ok bool) {
	given, operands := o.Values("e"), o.Operands
	if !o.Has("e", "f") && len(operands) > 0 {
		given, operands = operands[:1], operands[1:]
	}
	for _, pattern := range given {
		patterns = append(patterns, strings.Split(pattern, "\n")...)
	}
	for _, file := range o.Values("f") {
		content, exists := c.ReadData(file)
		text, known := content.Exact()
		if !known || exists != engine.Success {
			return nil, nil, false
		}
		patterns = append(patterns, splitLines(text, "\n")...)
	}
	return patterns, operands, len(given) > 0 || o.Has("f")
}

func (s *search) compile(c engine.Context, patterns []string, syntax string) (matcher, error) {
	alternatives := []string{}
	for _, pattern := range patterns {
		var err error
		switch syntax {
		case "F":
			pattern = regexp.QuoteMeta(pattern)
		case "E":
			pattern, err = posixre.Translate(pattern, posixre.Extended|posixre.Lenient)
		case "P":
		default:
			pattern, err = posixre.Translate(pattern, 0)
		}
		if err != nil {
			return nil, err
		}
		alternatives = append(alternatives, pattern)
	}
	expr := "(?:" + strings.Join(alternatives, "|") + ")"
	if len(patterns) == 0 {
		expr = `[^\s\S]`
	}
	if s.Has("i") || s.Has("S") && expr == strings.ToLower(expr) {
		expr = "(?i:" + expr + ")"
	}
	if s.Has("x") {
		expr = "^" + expr + "$"
	}
	c.Spend(len(expr) / 16)
	switch {
	case len(expr) > maxPatternBytes:
		return nil, posixre.ErrUnsupported
	case syntax != "P":
		return compileLongest(expr, s.Has("w"))
	case s.Has("w"):
		return compilePerl(c, `(?<!\w)`+expr+`(?!\w)`)
	}
	return compilePerl(c, expr)
}
