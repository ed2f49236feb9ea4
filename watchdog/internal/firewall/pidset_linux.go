package firewall

import (
	"cmp"
	"slices"
)

// A span is a range of PIDs, both ends included.
type span struct{ First, Last int }

// A pidSet is a list of spans in order, which neither overlap nor touch.
type pidSet []span

func (set pidSet) contains(pid int) bool {
	return slices.ContainsFunc(set, func(s span) bool { return s.First <= pid && pid <= s.Last })
}

func (set pidSet) with(pids ...int) pidSet {
	spans := slices.Clone(set)
	for _, pid := range pids {
		spans = append(spans, span{pid, pid})
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.First, b.First) })
	return spans.bridged(1)
}

// bridged joins the spans that are at most distance apart.
func (set pidSet) bridged(distance int) pidSet {
	var joined pidSet
	for _, s := range set {
		if last := len(joined) - 1; last >= 0 && s.First-joined[last].Last <= distance {
			joined[last].Last = max(joined[last].Last, s.Last)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// coarsened returns a superset that has at most limit spans.
func (set pidSet) coarsened(limit int) pidSet {
	for distance := 2; len(set) > limit; distance *= 2 {
		set = set.bridged(distance)
	}
	return set
}
