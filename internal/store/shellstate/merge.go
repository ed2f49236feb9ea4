package shellstate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// Bounds on one record.
const (
	maxStateBytes = 512 << 10
	maxValueBytes = 64 << 10
	maxJobs       = 32
	maxDirs       = 4
	maxListed     = 256
)

// merge returns a state with the changes made, and within its bounds. It may change state's maps.
func merge(state, changes model.ShellState) model.ShellState {
	state.Incomplete = state.Incomplete || changes.Incomplete
	state.Dirs = changes.Dirs[:min(len(changes.Dirs), maxDirs)]
	state.Names = union(state.Names, changes.Names)
	if !fit(state.Names) {
		state.Incomplete = true
	}

	jobs := slices.Compact(slices.Sorted(slices.Values(slices.Concat(state.Jobs, changes.Jobs))))
	state.Jobs = jobs[max(0, len(jobs)-maxJobs):]

	listed := union(state.Listed, changes.Listed)
	state.Listed = map[int]string{}
	if len(listed) > 0 {
		held := numbersIn(state.Names)
		for _, pid := range slices.Sorted(maps.Keys(listed)) {
			if held[pid] && len(state.Listed) < maxListed {
				state.Listed[pid] = listed[pid]
			}
		}
	}
	return state
}

func union[K comparable, V any](older, newer map[K]V) map[K]V {
	if older == nil {
		older = map[K]V{}
	}
	maps.Copy(older, newer)
	return older
}

// fit makes the largest values unknown until the rest fit. It returns false if it had to forget names too.
func fit(names map[string]model.Kept) (complete bool) {
	sizes := map[string]int{}
	for name, kept := range names {
		sizes[name] = encodedSize(name, kept)
	}
	smallestFirst := slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[a], sizes[b]), cmp.Compare(a, b))
	})
	complete = true
	total := 0
	for _, name := range smallestFirst {
		size := sizes[name]
		if size > maxValueBytes || total+size > maxStateBytes*3/4 {
			names[name] = model.Kept{Kind: model.KeptUnknown}
			size = encodedSize(name, names[name])
		}
		total += size
		if total > maxStateBytes {
			delete(names, name)
			complete = false
		}
	}
	return complete
}

func encodedSize(name string, kept model.Kept) int {
	data, _ := json.Marshal(map[string]model.Kept{name: kept})
	return len(data)
}

func numbersIn(names map[string]model.Kept) map[int]bool {
	numbers := map[int]bool{}
	var search func(model.Kept)
	search = func(kept model.Kept) {
		for digits := range strings.FieldsFuncSeq(kept.Text, func(r rune) bool { return r < '0' || r > '9' }) {
			number, _ := strconv.Atoi(digits)
			numbers[number] = true
		}
		for _, item := range kept.Items {
			search(item)
		}
	}
	for _, kept := range names {
		search(kept)
	}
	return numbers
}
