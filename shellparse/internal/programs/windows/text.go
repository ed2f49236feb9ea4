package windows

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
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
		return engine.Skipped(engine.UnknownFrom(c.Args...))
	}
	options := slices.DeleteFunc([]byte(flags), func(flag byte) bool { return flag != 'i' && flag != 'v' && flag != 'n' })
	return through(c, operands, "grep", "-aP"+string(options), "-e", searchExpression(patterns, flags))
}

func searchExpression(patterns []string, flags string) string {
	translate := translateFindstr
	if strings.ContainsAny(flags, "lc") && !strings.Contains(flags, "r") {
		translate = regexp.QuoteMeta
	}
	for i, pattern := range patterns {
		patterns[i] = translate(pattern)
	}
	expression := "(?:" + strings.Join(patterns, "|") + ")"
	if strings.ContainsAny(flags, "bx") {
		expression = "^" + expression
	}
	if strings.ContainsAny(flags, "ex") {
		expression += "$"
	}
	return expression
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
	options := ""
	for _, option := range o.List {
		options += option.Name
	}
	wanted, files := engine.Shift(o.Operands)
	if len(o.Operands) == 0 || len(files) > 1 || !engine.AllKnown(c.Args) || strings.Trim(options, "ivc") != "" || o.Has("c") && len(files) > 0 {
		return engine.Unmodelled()
	}
	result := through(c, files, "grep", "-aP"+options, "-e", cmp.Or(regexp.QuoteMeta(wanted), `[^\s\S]`)) // no line has the empty string
	if len(files) > 0 {
		result.Out = engine.Text("\n---------- " + strings.ToUpper(files[0]) + "\n").Concat(result.Out)
	}
	return result
}

func sortLines(c engine.Call) engine.Result {
	o := parseSwitches(c.Args)
	options := "-fs"
	if o.Has("r") {
		options += "r"
	}
	if o.Has("unique") {
		options += "u"
	}
	c.Context = c.Setenv("LC_ALL", engine.Text("C"))
	return through(c, o.Operands, "sort", options)
}

func more(c engine.Call) engine.Result {
	files, skip := parseSwitches(c.Args).Operands, 0
	if len(files) > 0 && strings.HasPrefix(files[0], "+") {
		skip, _ = strconv.Atoi(files[0])
		files = files[1:]
	}
	return through(c, files, "tail", "-n", "+"+strconv.Itoa(skip+1))
}

// through hands a file, or else standard input, to the model of the POSIX filter that does the same job.
func through(c engine.Call, files []string, argv ...string) engine.Result {
	apply := func(text string) engine.Result {
		c.Stdin = engine.NewInput(strings.ReplaceAll(text, "\r\n", "\n"))
		return c.Builtin(c.Model(argv[0]), argv)
	}
	if len(files) == 0 {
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
