package engine

import "slices"

// MaxAlternatives bounds every set of possibilities.
const MaxAlternatives = 16

// Union returns the alternatives of set and more. Past the bound, blur makes each further one unknown.
// It never changes set.
func Union[T any](set, more []T, same func(a, b T) bool, blur func(T) T) []T {
	set = slices.Clip(set)
	has := func(wanted T) bool {
		return slices.ContainsFunc(set, func(known T) bool { return same(known, wanted) })
	}
	for i, alternative := range more {
		if len(set) >= MaxAlternatives && !has(alternative) {
			alternative = blur(alternative)
		}
		if has(alternative) {
			continue
		}
		if len(set) == cap(set) { // sets are joined so often that append's doubling would show
			set = append(make([]T, 0, len(set)+min(len(more)-i, MaxAlternatives)), set...)
		}
		set = append(set, alternative)
	}
	return set
}

// Equal is the sameness of comparable alternatives.
func Equal[T comparable](a, b T) bool { return a == b }

// Rest lists what the item may be in a round that stands for all those left: the first few, or else unknown.
func Rest[T any](items []T, unknown T) []T {
	if len(items) < MaxAlternatives {
		return items
	}
	return append(slices.Clone(items[:MaxAlternatives/4]), unknown)
}

// Combine lists the ways to take one alternative from each set. If there are
// too many, each alternative still appears in at least one.
func Combine[T any](sets [][]T) [][]T {
	count, widest := 1, 1
	for _, set := range sets {
		count = min(count*len(set), 2*MaxAlternatives)
		widest = max(widest, len(set))
	}
	exhaustive := count <= MaxAlternatives
	if !exhaustive {
		count = widest
	}
	lists := make([][]T, count)
	for i := range lists {
		choice := i
		for _, set := range sets {
			lists[i] = append(lists[i], set[choice%len(set)])
			if exhaustive {
				choice /= len(set)
			}
		}
	}
	return lists
}

// Combinations is Combine for text.
func Combinations(values []Value) [][]string {
	sets := make([][]string, len(values))
	for i, v := range values {
		sets[i] = v.Alternatives()
	}
	return Combine(sets)
}
