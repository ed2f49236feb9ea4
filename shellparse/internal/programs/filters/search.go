package filters

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A search is one run of grep or rg.
type search struct {
	matcher matcher
	end     string

	invert, only, quiet, count, names, withoutMatch bool
	numbers, showNames, hideNames, nulAfterName     bool
	asText, skipBinary, noSeparator, trim           bool
	ripgrep, smartCase                              bool
	most, before, after                             int // most is negative for no limit
	replacement                                     *string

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
	case s.quiet && status == engine.Success, read == engine.Success:
	case read == engine.Failure && (!s.quiet || status == engine.Failure):
		status = searchTrouble
	default:
		status = engine.Undecided
	}
	if s.quiet {
		return engine.Exit(status)
	}
	return engine.Result{Out: engine.Text(s.out.String()), Status: status}
}

func (s *search) searchOne(in input) engine.Status {
	binary := !s.asText && strings.Contains(in.text, "\x00")
	if binary && s.skipBinary {
		in.text = ""
	} else if binary { // NULs then end lines
		in.text = strings.ReplaceAll(in.text, "\x00", "\n")
	}
	if in.name == "-" {
		in.name = "(standard input)"
	}
	lines := splitLines(in.text, s.end)
	chosen, count, doubtful := s.choose(lines)
	found, doubt := engine.StatusOf(count > 0), engine.UnknownFrom(in.text)
	if doubtful && count == 0 {
		found = engine.Undecided
	}
	switch listing := s.names || s.withoutMatch; {
	case s.quiet:
	case listing && found == engine.Undecided, s.count && !listing && doubtful:
		s.out.add(doubt, "\n")
	case listing && s.names == (count > 0):
		s.out.add(in.name, s.afterName("\n"))
	case listing, s.count && s.ripgrep && count == 0:
	case s.count:
		s.out.add(s.namePrefix(in.name, ":"), strconv.Itoa(count), "\n")
	case binary && !s.ripgrep: // the notice goes to standard error
	case binary && count > 0, doubtful && (s.most >= 0 || s.numbers || s.before+s.after > 0):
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
		case s.invert:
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
			s.out.add(engine.UnknownFrom(line), s.end)
		case chosen[i] == engine.Success:
			from := max(next, i-s.before)
			if s.before+s.after > 0 && s.out.Len() > 0 && (from > next || next == 0) && !s.noSeparator {
				s.out.add("--\n")
			}
			for ; from < i && !s.only; from++ {
				s.out.add(s.prefix(name, from, "-"), lines[from], s.end)
			}
			s.printSelected(s.prefix(name, i, ":"), line)
			next, owed = i+1, s.after
		case owed > 0:
			if next, owed = i+1, owed-1; !s.only {
				s.out.add(s.prefix(name, i, "-"), line, s.end)
			}
		}
	}
}

func (s *search) printSelected(prefix, line string) {
	if !s.only && s.replacement == nil {
		if s.trim {
			line = strings.TrimLeft(line, " \t")
		}
		s.out.add(prefix, line, s.end)
		return
	}
	spans, ok := s.matcher.findAll(line)
	if !ok {
		s.out.add(engine.Unknown, s.end)
		return
	}
	var replaced output
	copied := 0
	for _, span := range spans {
		text := line[span[0]:span[1]]
		if s.replacement != nil {
			text = string(new(regexp.Regexp).ExpandString(nil, *s.replacement, line, span))
		}
		if s.only && span[1] > span[0] {
			s.out.add(prefix, text, s.end)
		}
		replaced.add(line[copied:span[0]], text)
		copied = span[1]
	}
	if !s.only {
		s.out.add(prefix, replaced.String(), line[copied:], s.end)
	}
}

func (s *search) prefix(name string, index int, separator string) string {
	if s.numbers {
		return s.namePrefix(name, separator) + strconv.Itoa(index+1) + separator
	}
	return s.namePrefix(name, separator)
}

func (s *search) namePrefix(name, separator string) string {
	if !s.showNames {
		return ""
	}
	return name + s.afterName(separator)
}

func (s *search) afterName(separator string) string {
	if s.nulAfterName {
		return "\x00"
	}
	return separator
}
