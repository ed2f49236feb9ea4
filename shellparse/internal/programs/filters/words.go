package filters

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// maxSequence covers a sweep of every PID on a machine with the classic limit.
const maxSequence = 1 << 16

func basename(c engine.Call, o engine.Options) engine.Result {
	names, suffix := o.Operands, o.Value("s")
	if len(names) == 2 && !o.Has("a", "s") {
		names, suffix = names[:1], names[1]
	}
	if o.Invalid != "" || !engine.Known(suffix) {
		return c.Unfiltered()
	}
	if len(names) == 0 || len(names) > 1 && !o.Has("a", "s") {
		return engine.Exit(engine.Failure)
	}
	var out output
	for _, name := range names {
		if name != "" {
			name = path.Base(name)
		}
		if !engine.Known(name) {
			name = engine.UnknownFrom(name)
		}
		out.add(cmp.Or(strings.TrimSuffix(name, suffix), name), lineEnd(o))
	}
	return engine.Output(out.String())
}

func dirname(c engine.Call, o engine.Options) engine.Result {
	if o.Invalid != "" {
		return c.Unfiltered()
	}
	var out output
	for _, name := range o.Operands {
		directory, last := path.Split(strings.TrimRight(name, "/"))
		switch directory = strings.TrimRight(directory, "/"); {
		case !engine.Known(last):
			directory = engine.UnknownFrom(name)
		case directory == "" && strings.HasPrefix(name, "/"):
			directory = "/"
		}
		out.add(cmp.Or(directory, "."), lineEnd(o))
	}
	return engine.Result{Out: engine.Text(out.String()), Status: engine.StatusOf(len(o.Operands) > 0)}
}

// seq is modelled for whole numbers.
func seq(c engine.Call) engine.Result {
	numbers, separator := c.Args, "\n"
	if len(numbers) == 3 && numbers[0] == "-w" && len(numbers[1]) == len(numbers[2]) && numbers[1] >= "1" { // nothing needs padding
		numbers = numbers[1:]
	}
	if len(numbers) > 0 && strings.HasPrefix(numbers[0], "-s") {
		separator, numbers = engine.Shift(numbers)
		separator = separator[len("-s"):]
		if separator == "" {
			separator, numbers = engine.Shift(numbers)
		}
	}
	if len(numbers) == 0 || len(numbers) > 3 || c.Unread {
		return engine.Unmodelled()
	}
	bounds := [3]string{"1", "1", numbers[len(numbers)-1]}
	copy(bounds[:2], numbers[:len(numbers)-1])
	first, errFirst := strconv.ParseInt(bounds[0], 10, 48)
	step, errStep := strconv.ParseInt(bounds[1], 10, 48)
	last, errLast := strconv.ParseInt(bounds[2], 10, 48)
	if cmp.Or(errFirst, errStep, errLast) != nil || step == 0 {
		return engine.Unmodelled()
	}
	var words []string
	for n := first; step > 0 && n <= last || step < 0 && n >= last; n += step {
		if len(words) == maxSequence || len(words)*len(separator) > engine.MaxValueBytes {
			words = append(words, c.Outran("seq"))
			break
		}
		words = append(words, strconv.FormatInt(n, 10))
	}
	if len(words) == 0 {
		return engine.Result{}
	}
	return engine.Output(strings.Join(words, separator) + "\n")
}

// expr is modelled with a single operator: a match, or arithmetic on whole numbers.
func expr(c engine.Call) engine.Result {
	if len(c.Args) != 3 {
		return engine.Unmodelled()
	}
	a, errA := strconv.ParseInt(c.Args[0], 10, 64)
	b, errB := strconv.ParseInt(c.Args[2], 10, 64)
	result, isSum := engine.Calculate(a, c.Args[1], b)
	value, ok := strconv.FormatInt(result, 10), isSum && strings.Contains("+-*/%", c.Args[1]) && cmp.Or(errA, errB) == nil
	if c.Args[1] == ":" {
		value, ok = matchAtStart(c.Args[0], c.Args[2])
	}
	if !ok {
		return engine.Unmodelled()
	}
	return engine.Result{Out: engine.Text(value + "\n"), Status: engine.StatusOf(strings.Trim(value, "0") != "")}
}

// matchAtStart gives the first group, or the length of the match if there is no group.
func matchAtStart(text, pattern string) (string, bool) {
	re, err := posixre.Compile("^"+strings.TrimPrefix(pattern, "^"), 0)
	if err != nil || strings.Contains(pattern, `\|`) {
		return "", false
	}
	if re.NumSubexp() == 0 {
		return strconv.Itoa(len(re.FindString(text))), true
	}
	return string(re.ExpandString(nil, "$1", text, re.FindStringSubmatchIndex(text))), true
}
