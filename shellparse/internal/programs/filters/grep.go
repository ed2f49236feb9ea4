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

const grepGrammar = searchGrammar + "E,extended-regexp G,basic-regexp P,perl-regexp y no-ignore-case L,files-without-match " +
	"s,no-messages h,no-filename z,null-data Z,null r,R,recursive I U,binary color,colour=? no-group-separator binary-files= 0 1 2 3 4 5 6 7 8 9"

const ripgrepGrammar = searchGrammar + "P,pcre2 S,smart-case s,case-sensitive N,no-line-number I,no-filename r,replace= " +
	"color= no-heading no-messages no-config trim"

const searchTrouble engine.Status = 2

func grep(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, grepGrammar)
	if o.Invalid != "" || o.Value("color") == "always" || o.Has("r") && mayWalk(c, o, true) {
		return unmodelled(c)
	}
	syntax := map[string]string{"egrep": "E", "fgrep": "F"}[c.Name]
	around := ""
	for _, option := range o.List {
		if len(option.Name) == 1 && strings.Contains("EFGP", option.Name) {
			syntax = option.Name
		} else if engine.IsDigits(option.Name) {
			around += option.Name
		}
	}
	s := search{
		end: lineEnd(o), hideNames: o.Has("h"), withoutMatch: o.Has("L"), nulAfterName: o.Has("Z"),
		skipBinary: o.Has("I") || o.Value("binary-files") == "without-match", noSeparator: o.Has("no-group-separator"),
		asText: o.Has("a", "z") || o.Value("binary-files") == "text",
	}
	return s.run(c, o, syntax, around)
}

func ripgrep(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, ripgrepGrammar)
	if o.Invalid != "" || o.Value("color") == "always" || mayWalk(c, o, c.Stdin == nil) {
		return unmodelled(c)
	}
	s := search{end: "\n", ripgrep: true, hideNames: o.Has("I"), asText: o.Has("a"), trim: o.Has("trim"), smartCase: o.Has("S")}
	if o.Has("r") {
		s.replacement = new(o.Value("r"))
	}
	syntax := "P"
	if o.Has("F") {
		syntax = "F"
	}
	return s.run(c, o, syntax, "")
}

// mayWalk reports whether a recursive search reaches a directory, which is never worth reading.
func mayWalk(c engine.Call, o engine.Options, walksByDefault bool) bool {
	files := o.Operands
	if !o.Has("e", "f") && len(files) > 0 {
		files = files[1:]
	}
	return len(files) == 0 && walksByDefault || slices.ContainsFunc(files, func(name string) bool { return c.Stat(name).Dir })
}

// run completes the search from the options that grep and rg share.
func (s *search) run(c engine.Call, o engine.Options, syntax, around string) engine.Result {
	patterns, operands, status := patternsOf(c, o)
	if status != engine.Success {
		return unmodelled(c)
	}
	s.invert, s.count, s.names, s.only, s.quiet = o.Has("v"), o.Has("c"), o.Has("l"), o.Has("o"), o.Has("q")
	s.numbers, s.showNames = o.Has("n") && !o.Has("N"), o.Has("H") || len(operands) > 1 && !s.hideNames
	around = cmp.Or(o.Value("C"), around, "0")
	var problems [3]error
	s.most, problems[0] = strconv.Atoi(cmp.Or(o.Value("m"), "-1"))
	s.after, problems[1] = strconv.Atoi(cmp.Or(o.Value("A"), around))
	s.before, problems[2] = strconv.Atoi(cmp.Or(o.Value("B"), around))
	if errors.Join(problems[:]...) != nil || s.after < 0 || s.before < 0 {
		return engine.Exit(searchTrouble)
	}
	all := strings.Join(patterns, "")
	fold := o.Has("i", "y") && !o.Has("no-ignore-case") || s.smartCase && all == strings.ToLower(all)
	err := s.compile(c.Context, patterns, syntax, fold, o.Has("w"), o.Has("x"))
	if errors.Is(err, posixre.ErrInvalid) {
		return engine.Exit(searchTrouble)
	} else if err != nil {
		return unmodelled(c)
	}
	return withInputs(c, operands, s.searchAll)
}

func patternsOf(c engine.Call, o engine.Options) (patterns, operands []string, status engine.Status) {
	given, operands := o.Values("e"), o.Operands
	if !o.Has("e", "f") {
		if len(operands) == 0 {
			return nil, nil, engine.Failure
		}
		given, operands = operands[:1], operands[1:]
	}
	for _, pattern := range given {
		patterns = append(patterns, strings.Split(pattern, "\n")...)
	}
	for _, file := range o.Values("f") {
		content, exists := c.ReadData(file)
		text, known := content.Exact()
		if !known || exists != engine.Success {
			return nil, nil, engine.Undecided
		}
		patterns = append(patterns, splitLines(text, "\n")...)
	}
	return patterns, operands, engine.Success
}

func (s *search) compile(c engine.Context, patterns []string, syntax string, fold, word, whole bool) error {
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
			return err
		}
		alternatives = append(alternatives, pattern)
	}
	expr := "(?:" + strings.Join(alternatives, "|") + ")"
	if len(patterns) == 0 {
		expr = `[^\s\S]`
	}
	if fold {
		expr = "(?i:" + expr + ")"
	}
	if whole {
		expr = "^" + expr + "$"
	}
	if c.Spend(len(expr) / 16); len(expr) > maxPatternBytes {
		return posixre.ErrUnsupported
	}
	var err error
	if syntax != "P" {
		s.matcher, err = compileLongest(expr, word && !whole)
	} else if word && !whole {
		s.matcher, err = compilePerl(c, `(?<!\w)`+expr+`(?!\w)`)
	} else {
		s.matcher, err = compilePerl(c, expr)
	}
	return err
}
