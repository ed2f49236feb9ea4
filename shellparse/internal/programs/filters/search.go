package filters

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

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
		s.out.add(s.namePrefix(in.name, ":"), strconv.Itoa(count), "\n")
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

func (s *search) prefix(name string, index int, separator string) string {
	if s.Has("n") && !s.Has("N") {
		return s.namePrefix(name, separator) + strconv.Itoa(index+1) + separator
	}
	return s.namePrefix(name, separator)
}

func (s *search) namePrefix(name, separator string) string {
	if !s.showNames {
		return ""
	}
	return name + separator
}
