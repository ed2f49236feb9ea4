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

// A sortKey is the text from one field to another, or to the end if last is zero.
type sortKey struct {
	first, last      int
	flags, separator string
}

func sortLines(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, sortGrammar)
	keys, ok := parseSortKeys(o)
	c.Unread = c.Unread && !o.Has("o")
	var result engine.Result
	if ok && o.Invalid == "" && engine.AllKnown(c.Args) {
		result = transform(c, o.Operands, func(inputs []input) string { return sorted(o, keys, allLines(inputs, lineEnd(o))) })
	} else {
		result = c.Unfiltered()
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

func parseSortKeys(o engine.Options) (keys []sortKey, ok bool) {
	const flagLetters = "bfnghr"
	global := string(pick([]byte(flagLetters), func(i int) bool { return o.Has(flagLetters[i : i+1]) }))
	for _, spec := range o.Values("k") {
		from, to, _ := strings.Cut(spec, ",")
		first, errFirst := strconv.Atoi(strings.TrimRight(from, flagLetters))
		last, errLast := strconv.Atoi("0" + strings.TrimRight(to, flagLetters))
		if errFirst != nil || errLast != nil || first < 1 {
			return nil, false
		}
		keys = append(keys, sortKey{first, last, cmp.Or(strings.Trim(spec, "0123456789,"), global), o.Value("t")})
	}
	if len(keys) == 0 {
		keys = []sortKey{{first: 1, flags: global}}
	}
	return keys, true
}

// sorted orders by bytes, as the C locale does. Unknown lines could land anywhere, so they stand at both ends.
func sorted(o engine.Options, keys []sortKey, lines []string) string {
	doubt := ""
	if !engine.AllKnown(lines) {
		doubt = engine.UnknownFrom(lines...) + lineEnd(o)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !engine.Known(line) })
	if len(lines) == 0 {
		return doubt
	}
	byKeys := func(a, b string) (order int) {
		for i := 0; i < len(keys) && order == 0; i++ {
			order = keys[i].compare(keys[i].cut(a), keys[i].cut(b))
		}
		return order
	}
	if !o.Has("s", "u") { // whole lines break ties
		slices.Sort(lines)
		if o.Has("r") {
			slices.Reverse(lines)
		}
	}
	slices.SortStableFunc(lines, byKeys)
	if o.Has("u") {
		lines = slices.CompactFunc(lines, func(a, b string) bool { return byKeys(a, b) == 0 })
	}
	return doubt + joinLines(lines, lineEnd(o)) + doubt
}

func (k sortKey) cut(line string) string {
	start := 0
	if k.first > 1 {
		start = min(k.fieldEnd(line, k.first-1)+len(k.separator), len(line))
	}
	if k.last > 0 {
		return line[start:max(start, k.fieldEnd(line, k.last))]
	}
	return line[start:]
}

// fieldEnd finds where a field ends. Without a separator, the blanks before a field are part of it.
func (k sortKey) fieldEnd(line string, number int) (end int) {
	for field := range number {
		if k.separator == "" {
			end = len(line) - len(strings.TrimLeft(line[end:], " \t"))
		} else if field > 0 {
			end++
		}
		size := strings.IndexAny(line[end:], cmp.Or(k.separator, " \t"))
		if size < 0 {
			return len(line)
		}
		end += size
	}
	return end
}

func (k sortKey) compare(a, b string) int {
	if strings.Contains(k.flags, "r") {
		a, b = b, a
	}
	if strings.ContainsAny(k.flags, "bngh") {
		a, b = strings.TrimLeft(a, " \t"), strings.TrimLeft(b, " \t")
	}
	switch {
	case strings.ContainsAny(k.flags, "ngh"):
		return cmp.Compare(k.leadingNumber(a), k.leadingNumber(b))
	case strings.Contains(k.flags, "f"):
		return strings.Compare(strings.ToUpper(a), strings.ToUpper(b))
	}
	return strings.Compare(a, b)
}

func (k sortKey) leadingNumber(text string) float64 {
	rest := strings.TrimLeft(strings.TrimPrefix(text, "-"), "0123456789")
	rest = strings.TrimLeft(strings.TrimPrefix(rest, "."), "0123456789")
	number, _ := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	if strings.Contains(k.flags, "h") && rest != "" {
		number *= math.Pow(1024, float64(1+strings.Index("KMGTP", strings.ToUpper(rest[:1]))))
	}
	return number
}
