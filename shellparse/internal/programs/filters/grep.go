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

// A search is one run of grep or rg.
type search struct {
	engine.Options
	matcher matcher

	ripgrep, showNames, replaces bool
	most, before, after          int // most is negative for no limit

	out output
}

func (s *search) searchAll(inputs []input) engine.Result {
	s.out.Reset()
	status := engine.Failure
	for _, in := range inputs {
		if in.exists == engine.Failure {
			continue
		}
		if found := s.searchOne(in); found == engine.Success || status == engine.Failure {
			status = found
		}
	}
	switch read := readStatus(inputs); {
	case s.Has("q") && status == engine.Success, read == engine.Success:
	case read == engine.Failure && (!s.Has("q") || status == engine.Failure):
		status = searchTrouble
	default:
		status = engine.Undecided
	}
	if s.Has("q") {
		return engine.Exit(status)
	}
	return engine.Result{Out: engine.Text(s.out.String()), Status: status}
}

func (s *search) searchOne(in input) engine.Status {
	binary := !s.Has("a", "z") && strings.Contains(in.text, "\x00")
	if binary && s.Has("I") {
		in.text = ""
	} else if binary { // NULs then end lines
		in.text = strings.ReplaceAll(in.text, "\x00", "\n")
	}
	if in.name == "-" {
		in.name = "(standard input)"
	}
	lines := splitLines(in.text, lineEnd(s.Options))
	chosen, count, doubtful := s.choose(lines)
	found, doubt := engine.StatusOf(count > 0), engine.UnknownFrom(in.text)
	if doubtful && count == 0 {
		found = engine.Undecided
	}
	switch listing := s.Has("l", "L"); {
	case s.Has("q"):
	case listing && found == engine.Undecided, s.Has("c") && !listing && doubtful:
		s.out.add(doubt, "\n")
	case listing && (count > 0) != s.Has("L"):
		s.out.add(in.name, "\n")
	case listing, s.Has("c") && s.ripgrep && count == 0:
	case s.Has("c"):
		s.out.add(s.prefix(in.name, 0, ":"), strconv.Itoa(count), "\n")
	case binary && !s.ripgrep: // the notice goes to standard error
	case binary && count > 0, doubtful && (s.most >= 0 || s.Has("n") || s.before+s.after > 0):
		s.out.add(doubt, "\n")
	default:
		s.print(in.name, lines, chosen)
	}
	return found
}

// choose says of each line whether it is selected, and counts those that certainly are.
func (s *search) choose(lines []string) (chosen []engine.Status, count int, doubtful bool) {
	chosen = make([]engine.Status, len(lines))
	for i, line := range lines {
		switch {
		case count == s.most:
			chosen[i] = engine.Failure
		case !engine.Known(line):
			chosen[i] = engine.Undecided
		case s.Has("v"):
			chosen[i] = s.matcher.matches(line).Not()
		default:
			chosen[i] = s.matcher.matches(line)
		}
		if chosen[i] == engine.Success {
			count++
		}
		doubtful = doubtful || chosen[i] == engine.Undecided
	}
	return chosen, count, doubtful
}

func (s *search) print(name string, lines []string, chosen []engine.Status) {
	next, owed := 0, 0 // the first line not yet printed, and the trailing context still due
	for i, line := range lines {
		switch {
		case chosen[i] == engine.Undecided:
			s.out.add(engine.UnknownFrom(line), lineEnd(s.Options))
		case chosen[i] == engine.Success:
			from := max(next, i-s.before)
			if s.before+s.after > 0 && s.out.Len() > 0 && (from > next || next == 0) {
				s.out.add("--\n")
			}
			for ; from < i && !s.Has("o"); from++ {
				s.out.add(s.prefix(name, from, "-"), lines[from], lineEnd(s.Options))
			}
			s.printSelected(s.prefix(name, i, ":"), line)
			next, owed = i+1, s.after
		case owed > 0:
			next = i + 1
			owed--
			if !s.Has("o") {
				s.out.add(s.prefix(name, i, "-"), line, lineEnd(s.Options))
			}
		}
	}
}

func (s *search) printSelected(prefix, line string) {
	if !s.Has("o") && !s.replaces {
		s.out.add(prefix, line, lineEnd(s.Options))
		return
	}
	spans, ok := s.matcher.findAll(line)
	if !ok {
		s.out.add(engine.Unknown, lineEnd(s.Options))
		return
	}
	var replaced output
	copied := 0
	for _, span := range spans {
		text := line[span[0]:span[1]]
		if s.replaces {
			text = string(new(regexp.Regexp).ExpandString(nil, s.Value("r"), line, span))
		}
		if s.Has("o") && span[1] > span[0] {
			s.out.add(prefix, text, lineEnd(s.Options))
		}
		replaced.add(line[copied:span[0]], text)
		copied = span[1]
	}
	if !s.Has("o") {
		s.out.add(prefix, replaced.String(), line[copied:], lineEnd(s.Options))
	}
}

// prefix is the file's name and the line's number, as far as they are shown. A count has no line.
func (s *search) prefix(name string, index int, separator string) (prefix string) {
	if s.showNames {
		prefix = name + separator
	}
	if s.Has("n") && !s.Has("N", "c") {
		prefix += strconv.Itoa(index+1) + separator
	}
	return prefix
}
