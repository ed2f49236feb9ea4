package filters

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

const sortGrammar = "b,ignore-leading-blanks f,ignore-case n,numeric-sort g,general-numeric-sort h,human-numeric-sort " +
	"r,reverse u,unique s,stable k,key= t,field-separator= o,output= z,zero-terminated S,buffer-size= T,temporary-directory="

// A sortKey is the text from one field and character to another. Zero in the last two means "to the end".
type sortKey struct {
	firstField, firstChar, lastField, lastChar int
	flags                                      string
}

// A sortRow is a line with its keys cut out.
type sortRow struct {
	line string
	keys []string
}

func sortLines(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, sortGrammar)
	keys, ok := parseSortKeys(o)
	c.Unread = c.Unread && !o.Has("o")
	var result engine.Result
	if ok && o.Invalid == "" && engine.AllKnown(c.Args) {
		result = transform(c, o.Operands, func(inputs []input) string { return sorted(o, keys, allLines(inputs, lineEnd(o))) })
	} else {
		result = unmodelled(c)
	}
	if result.Status == engine.Failure {
		return engine.Exit(2)
	}
	if o.Has("o") {
		c.WriteFile(o.Value("o"), result.Out)
		result.Out = engine.Value{}
	}
	return result
}

func parseSortKeys(o engine.Options) ([]sortKey, bool) {
	const flagLetters = "bfnghr"
	global := ""
	for _, flag := range strings.Split(flagLetters, "") {
		if o.Has(flag) {
			global += flag
		}
	}
	specs := o.Values("k")
	if len(specs) == 0 {
		specs = []string{"1"}
	}
	var keys []sortKey
	for _, spec := range specs {
		var key sortKey
		from, to, _ := strings.Cut(spec, ",")
		position := func(text string) (field, char int) {
			numbers := strings.TrimRight(text, flagLetters)
			key.flags += text[len(numbers):]
			whole, part, _ := strings.Cut(numbers, ".")
			field, _ = strconv.Atoi(whole)
			char, _ = strconv.Atoi(part)
			return field, char
		}
		key.firstField, key.firstChar = position(from)
		key.lastField, key.lastChar = position(to)
		if key.firstField < 1 || strings.Trim(spec, flagLetters+"0123456789.,") != "" {
			return nil, false
		}
		key.flags = cmp.Or(key.flags, global)
		keys = append(keys, key)
	}
	return keys, true
}

// sorted orders by bytes, as the C locale does. Unknown lines could land anywhere, so they stand at both ends.
func sorted(o engine.Options, keys []sortKey, lines []string) string {
	var rows []sortRow
	separator, doubt := o.Value("t"), ""
	for _, line := range lines {
		if !engine.Known(line) {
			doubt = engine.UnknownFrom(line, doubt) + lineEnd(o)
			continue
		}
		row := sortRow{line: line}
		for _, key := range keys {
			row.keys = append(row.keys, key.cut(line, separator))
		}
		rows = append(rows, row)
	}
	stable, reverse := o.Has("s", "u"), o.Has("r")
	compare := func(a, b sortRow) int {
		for i, key := range keys {
			if order := key.compare(a.keys[i], b.keys[i]); order != 0 {
				return order
			}
		}
		if stable {
			return 0
		} else if reverse {
			a, b = b, a
		}
		return strings.Compare(a.line, b.line)
	}
	slices.SortStableFunc(rows, compare)
	if o.Has("u") {
		rows = slices.CompactFunc(rows, func(a, b sortRow) bool { return compare(a, b) == 0 })
	}
	lines = nil
	for _, row := range rows {
		lines = append(lines, row.line)
	}
	if len(lines) == 0 {
		return doubt
	}
	return doubt + joinLines(lines, lineEnd(o)) + doubt
}

func (k sortKey) cut(line, separator string) string {
	start, _ := fieldBounds(line, separator, k.firstField)
	if strings.Contains(k.flags, "b") {
		start = len(line) - len(strings.TrimLeft(line[start:], " \t"))
	}
	start += min(max(k.firstChar-1, 0), len(line)-start)
	end := len(line)
	if k.lastField > 0 {
		var fieldStart int
		if fieldStart, end = fieldBounds(line, separator, k.lastField); k.lastChar > 0 {
			end = fieldStart + min(k.lastChar, len(line)-fieldStart)
		}
	}
	return line[start:max(start, end)]
}

// fieldBounds finds a field. Without a separator, the blanks before it are part of it.
func fieldBounds(line, separator string, number int) (start, end int) {
	for ; number > 0 && start < len(line); number-- {
		start = end
		var size int
		if separator == "" {
			end = len(line) - len(strings.TrimLeft(line[start:], " \t"))
			size = strings.IndexAny(line[end:], " \t")
		} else {
			size = strings.Index(line[start:], separator)
		}
		if end += size; size < 0 {
			end = len(line)
		} else if number > 1 {
			end += len(separator)
		}
	}
	return start, end
}

func (k sortKey) compare(a, b string) int {
	if strings.Contains(k.flags, "r") {
		a, b = b, a
	}
	switch {
	case strings.ContainsAny(k.flags, "ngh"):
		human := strings.Contains(k.flags, "h")
		return cmp.Compare(leadingNumber(a, human), leadingNumber(b, human))
	case strings.Contains(k.flags, "f"):
		return strings.Compare(strings.ToUpper(a), strings.ToUpper(b))
	}
	return strings.Compare(a, b)
}

func leadingNumber(text string, human bool) float64 {
	text = strings.TrimLeft(text, " \t")
	rest := strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789")
	if strings.HasPrefix(rest, ".") {
		rest = strings.TrimLeft(rest[1:], "0123456789")
	}
	number, _ := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	if human && rest != "" {
		number *= math.Pow(1024, float64(1+strings.Index("KMGTP", strings.ToUpper(rest[:1]))))
	}
	return number
}
