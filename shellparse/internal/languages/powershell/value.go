package powershell

import (
	"reflect"
	"slices"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/topology"
)

const (
	maxItems = 20_000

	// maxWeight and maxHeight bound a walk over lists that hold other lists, perhaps the same one many times.
	maxWeight = 5 * maxItems
	maxHeight = 24
)

// A value is nil, a bool, a float64, a string, a time.Time or one of the types below.
// A string with an unknown part stands for any value at all, and in a list for any number of them.
type value = any

const unknown = engine.Unknown

type (
	list []value

	// A oneOf is a value that depends on the path taken. None of its alternatives is a oneOf.
	oneOf []value

	// A maybe is an item of a list that may be absent, or somewhere else in it.
	maybe struct{ item value }

	// A process is a System.Diagnostics.Process or, with cim, a Win32_Process.
	process struct {
		*topology.Process
		cim bool
	}

	closure struct {
		*syntax.Block
		home engine.Home
	}

	// A typeName is the last part of a .NET type's name, in lower case.
	typeName string

	// A reference is [ref]$variable.
	reference slot

	// A flag is a -Parameter that ended up in $args, and is a parameter again when splatted.
	flag string
)

func listOf[T any](values []T) list {
	result := make(list, len(values))
	for i, v := range values {
		result[i] = v
	}
	return result
}

func isUnknown(v value) bool {
	s, ok := v.(string)
	return ok && !engine.Known(s)
}

// blur is the result of a computation that is not modelled. It keeps the origin of unknown inputs.
func blur(inputs ...value) string {
	var texts []string
	for _, v := range leaves(list(inputs)) {
		if s, ok := v.(string); ok {
			texts = append(texts, s)
		}
	}
	return engine.UnknownFrom(texts...)
}

// bounded returns l, or an unknown value in place of what is too large to keep.
func bounded(l list) list {
	if len(l) > maxItems {
		l = append(l[:maxItems:maxItems], engine.Dropped)
	}
	if weigh(l, 0, 0) > maxWeight {
		return list{engine.Dropped}
	}
	return l
}

// inside returns the values that a list, a oneOf or a maybe is made of.
func inside(v value) (inner []value, nests bool) {
	switch v := v.(type) {
	case list:
		return v, true
	case oneOf:
		return v, true
	case maybe:
		return []value{v.item}, true
	}
	return nil, false
}

func weigh(v value, height, weight int) int {
	inner, _ := inside(v)
	for _, item := range inner {
		if height > maxHeight || weight > maxWeight {
			return maxWeight + 1
		}
		weight = weigh(item, height+1, weight)
	}
	return weight + 1
}

func alternatives(v value) []value {
	if choice, ok := v.(oneOf); ok {
		return choice
	}
	return []value{v}
}

// either returns a value that may be a or b.
func either(a, b value) value {
	short, isList := a.(list)
	long, bothLists := b.(list)
	if len(short) > len(long) {
		short, long = long, short
	}
	// A list that grew on one path only must not double the alternatives each time.
	if isList && bothLists && same(short, long[:len(short)]) {
		return slices.Concat(short, uncertain(long[len(short):]))
	}
	choice := engine.Union(alternatives(a), alternatives(b), same, func(v value) value { return blur(v) })
	if len(choice) == 1 {
		return choice[0]
	}
	return oneOf(choice)
}

func anyOf(values []value) value {
	var result value
	for i, v := range values {
		if i == 0 {
			result = v
		} else {
			result = either(result, v)
		}
	}
	return result
}

// each applies a function without effects to every alternative.
func each(v value, apply func(value) value) value {
	choice, ok := v.(oneOf)
	if !ok {
		return apply(v)
	}
	results := make([]value, len(choice))
	for i, alternative := range choice {
		results[i] = apply(alternative)
	}
	return anyOf(results)
}

func same(a, b value) bool {
	x, nests := inside(a)
	if !nests {
		return a == b
	}
	y, _ := inside(b)
	return reflect.TypeOf(a) == reflect.TypeOf(b) && slices.EqualFunc(x, y, same)
}

// unwrap returns an item of a list, and whether it is certainly there, once.
func unwrap(item value) (v value, certain bool) {
	if m, ok := item.(maybe); ok {
		return m.item, false
	}
	return item, !isUnknown(item)
}

func uncertain(items list) list {
	result := make(list, len(items))
	for i, item := range items {
		v, _ := unwrap(item)
		result[i] = maybe{v}
	}
	return result
}

// sure is the truth of something that holds if ok does, and otherwise may.
func sure(ok bool) engine.Status { return engine.StatusOf(ok).AnyOf(engine.Undecided) }

// keep appends an item to a list if it may pass a test.
func keep(items list, item value, passes engine.Status) list {
	switch {
	case passes == engine.Success:
		return append(items, item)
	case passes.MaySucceed():
		return append(items, uncertain(list{item})...)
	}
	return items
}

// leaves lists every single value that v may be or hold.
func leaves(v value) (result list) {
	inner, nests := inside(v)
	if !nests {
		return list{v}
	}
	for _, item := range inner {
		result = append(result, leaves(item)...)
	}
	return result
}

// collapse is the value of a pipeline's output: null, its one item, or a list.
func collapse(output list) value {
	switch len(output) {
	case 0:
		return nil
	case 1:
		if m, ok := output[0].(maybe); ok {
			return either(m.item, nil)
		}
		return output[0]
	}
	return bounded(output)
}

// joinOutputs is the output of paths of which only one is taken.
func joinOutputs(outputs []list) list {
	all := slices.Concat(outputs...)
	single := !slices.ContainsFunc(outputs, func(output list) bool { return len(output) != 1 || is[maybe](output[0]) })
	if single && len(all) > 0 && len(all) <= engine.MaxAlternatives {
		return list{anyOf(all)}
	}
	return uncertain(all)
}

func is[T any](v value) bool {
	_, ok := v.(T)
	return ok
}

// count is the length of a list.
func count(items list) value {
	least := 0
	for _, item := range items {
		v, certain := unwrap(item)
		if isUnknown(v) {
			return blur(v)
		}
		if certain {
			least++
		}
	}
	var result value = float64(least)
	for n := least + 1; n <= len(items) && n <= least+engine.MaxAlternatives; n++ {
		result = either(result, float64(n))
	}
	return result
}

func allCertain(items list) bool {
	return !slices.ContainsFunc(items, func(item value) bool {
		_, certain := unwrap(item)
		return !certain
	})
}
