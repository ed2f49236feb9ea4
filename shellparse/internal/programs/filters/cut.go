package filters

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func cut(c engine.Call, o engine.Options) engine.Result {
	ranges, ok := parseRanges(o.Value("b") + o.Value("f"))
	delimiter, end := "\t", lineEnd(o)
	if o.Has("d") {
		delimiter = cmp.Or(o.Value("d"), "\x00")
	}
	if !ok || len(delimiter) != 1 || o.Has("b") && o.Has("f", "d", "s") {
		return engine.Exit(engine.Failure)
	}
	if o.Has("b") && o.Has("output-delimiter") {
		return unmodelled(c)
	}
	byBytes, complement, delimitedOnly := o.Has("b"), o.Has("complement"), o.Has("s")
	wanted := func(index int) bool {
		return complement != slices.ContainsFunc(ranges, func(r [2]int) bool { return index+1 >= r[0] && index+1 <= r[1] })
	}
	joiner := cmp.Or(o.Value("output-delimiter"), delimiter)
	return eachLine(c, o.Operands, end, func(line string) string {
		switch {
		case byBytes:
			return string(pick([]byte(line), wanted)) + end
		case strings.Contains(line, delimiter):
			return strings.Join(pick(strings.Split(line, delimiter), wanted), joiner) + end
		case delimitedOnly:
			return ""
		}
		return line + end
	})
}

func pick[T any](items []T, wanted func(index int) bool) []T {
	kept := items[:0]
	for i, item := range items {
		if wanted(i) {
			kept = append(kept, item)
		}
	}
	return kept
}

func parseRanges(list string) (ranges [][2]int, ok bool) {
	for item := range strings.SplitSeq(strings.ReplaceAll(list, " ", ","), ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(cmp.Or(from, "1"))
		last, _ := strconv.Atoi(cmp.Or(to, strconv.Itoa(math.MaxInt)))
		if from+to == "" || first < 1 || last < first {
			return nil, false
		}
		ranges = append(ranges, [2]int{first, last})
	}
	return ranges, true
}
