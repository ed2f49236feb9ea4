package windows

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

func findstr(c engine.Call) engine.Result {
	var flags string
	var patterns, operands []string
	for _, arg := range c.Args {
		letters, value, attached := strings.Cut(strings.TrimLeft(arg, "/-"), ":")
		letters = strings.ToLower(letters)
		switch {
		case !isSwitch(arg):
			operands = append(operands, arg)
		case attached && strings.HasSuffix(letters, "c"):
			flags, patterns = flags+letters, append(patterns, value)
		default:
			flags += letters
		}
	}
	if len(patterns) == 0 && len(operands) > 0 {
		patterns, operands = strings.Fields(operands[0]), operands[1:]
	}
	if len(patterns) == 0 || len(operands) > 1 || !engine.AllKnown(c.Args) || strings.Trim(flags, "/beclrixvnp") != "" {
		return engine.Result{Out: engine.Text(engine.UnknownFrom(c.Args...)), Status: engine.Undecided}
	}
	re, err := compileSearch(patterns, flags)
	if err != nil {
		return engine.Unmodelled()
	}
	return withInput(c, operands, func(text string) engine.Result {
		return selectLines(text, func(line string) bool { return re.MatchString(line) != strings.Contains(flags, "v") }, func(number int) string {
			if strings.Contains(flags, "n") {
				return strconv.Itoa(number) + ":"
			}
			return ""
		})
	})
}

func compileSearch(patterns []string, flags string) (*regexp.Regexp, error) {
	literal := strings.ContainsAny(flags, "lc") && !strings.Contains(flags, "r")
	for i, pattern := range patterns {
		if patterns[i] = regexp.QuoteMeta(pattern); !literal {
			patterns[i] = translateFindstr(pattern)
		}
	}
	expression := "(?:" + strings.Join(patterns, "|") + ")"
	if strings.ContainsAny(flags, "bx") {
		expression = "^" + expression
	}
	if strings.ContainsAny(flags, "ex") {
		expression += "$"
	}
	if strings.Contains(flags, "i") {
		expression = "(?i)" + expression
	}
	return regexp.Compile(expression)
}

// translateFindstr knows . * ^ $ [sets] \< and \>. Everything else, + and | included, is itself.
func translateFindstr(pattern string) string {
	var re strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '\\' && i+1 < len(pattern):
			if i++; pattern[i] == '<' || pattern[i] == '>' {
				re.WriteString(`\b`)
			} else {
				re.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
			}
		case strings.IndexByte(".^$[]", b) >= 0, b == '*' && i > 0:
			re.WriteByte(b)
		default:
			re.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
		}
	}
	return re.String()
}

func find(c engine.Call) engine.Result {
	o := parseSwitches(c.Args)
	if len(o.Operands) == 0 || len(o.Operands) > 2 || !engine.AllKnown(c.Args) {
		return engine.Unmodelled()
	}
	wanted, files := o.Operands[0], o.Operands[1:]
	return withInput(c, files, func(text string) engine.Result {
		result := selectLines(text, func(line string) bool {
			found := strings.Contains(line, wanted) || o.Has("i") && strings.Contains(strings.ToLower(line), strings.ToLower(wanted))
			return (found && wanted != "") != o.Has("v")
		}, func(number int) string {
			if o.Has("n") {
				return "[" + strconv.Itoa(number) + "]"
			}
			return ""
		})
		lines, known := result.Out.Exact()
		switch {
		case o.Has("c") && known && len(files) == 0:
			result.Out = engine.Text(strconv.Itoa(strings.Count(lines, "\n")) + "\n")
		case o.Has("c"):
			result.Out = engine.Text(engine.UnknownFrom(lines))
		case len(files) > 0:
			result.Out = engine.Text("\n---------- " + strings.ToUpper(files[0]) + "\n" + lines)
		}
		return result
	})
}

func selectLines(text string, keep func(line string) bool, prefix func(number int) string) engine.Result {
	var out strings.Builder
	status := engine.Failure
	for i, line := range winsys.Lines(text) {
		switch {
		case !engine.Known(line):
			out.WriteString(engine.UnknownFrom(line) + "\n")
			status = winsys.Or(status, engine.Undecided)
		case keep(line):
			out.WriteString(prefix(i+1) + line + "\n")
			status = engine.Success
		}
	}
	return engine.Result{Out: engine.Text(out.String()), Status: status}
}

func sortLines(c engine.Call) engine.Result {
	o := parseSwitches(c.Args)
	return withInput(c, o.Operands, func(text string) engine.Result {
		lines := winsys.Lines(text)
		slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
		if o.Has("r") {
			slices.Reverse(lines)
		}
		if o.Has("unique") {
			lines = slices.Compact(lines)
		}
		return engine.Output(strings.Join(append(lines, ""), "\n"))
	})
}

func more(c engine.Call) engine.Result {
	files, skip := parseSwitches(c.Args).Operands, 0
	if len(files) > 0 && strings.HasPrefix(files[0], "+") {
		skip, _ = strconv.Atoi(files[0])
		files = files[1:]
	}
	return withInput(c, files, func(text string) engine.Result {
		if lines := winsys.Lines(text); engine.Known(text) && skip > 0 {
			text = strings.Join(append(lines[min(skip, len(lines)):], ""), "\n")
		}
		return engine.Output(text)
	})
}

// withInput applies a filter to a file, or else to standard input.
func withInput(c engine.Call, files []string, apply func(text string) engine.Result) engine.Result {
	if len(files) == 0 {
		c.SpendOn(c.Stdin.Rest())
		return apply(c.Stdin.ReadAll())
	}
	if strings.ContainsAny(files[0], "*?") {
		return engine.Unmodelled()
	}
	content, readable := c.ReadData(files[0])
	if readable == engine.Undecided {
		content = content.Or(engine.Text(engine.Unknown))
	}
	return c.ForEach(content, apply)
}
