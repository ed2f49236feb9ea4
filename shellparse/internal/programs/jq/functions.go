package jq

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// definition gives the functions that are shorthand for a filter. Its argument, if it has one, is f.
func definition(name string) string {
	switch name {
	case "map/1":
		return "[.[] | f]"
	case "map_values/1":
		return ".[] |= f"
	case "with_entries/1":
		return "to_entries | map(f) | from_entries"
	case "to_entries/0":
		return ". as $o | [keys_unsorted[] | {key: ., value: $o[.]}]"
	case "from_entries/0":
		return "map({(.key // .name): .value}) | add // {}"
	case "any/1":
		return "map(select(f)) != []"
	case "all/1":
		return "map(select(f | not)) == []"
	case "first/0":
		return ".[0]"
	case "last/0":
		return ".[-1]"
	case "keys/0":
		return "keys_unsorted | sort"
	case "sort/0":
		return "sort_by(.)"
	case "values/0":
		return "select(. != null)"
	case "@tsv/0":
		return `join("\t")`
	}
	return ""
}

// substitute returns a copy of a definition with its argument filled in.
func substitute(n *node, args []*node) *node {
	if n.op == "f/0" {
		return args[0]
	}
	filled := &node{op: n.op, value: n.value}
	for _, arg := range n.args {
		filled.args = append(filled.args, substitute(arg, args))
	}
	return filled
}

func (e *evaluator) call(n *node, input any, emit func(any)) {
	switch text := definition(n.op); {
	case text != "":
		e.charge(8 * len(text))
		e.eval(substitute(parse(text), n.args), input, emit)
	case n.op == "empty/0":
	case n.op == "select/1":
		e.eval(n.args[0], input, func(condition any) {
			if truthy(condition) {
				emit(input)
			}
		})
	case n.op == "del/1":
		emit(e.remove(n.args[0], input))
	case n.op == "sort_by/1":
		emit(slices.Concat([]any{}, slices.SortedStableFunc(slices.Values(as[[]any](input)), func(a, b any) int {
			return e.compare(e.collect(n.args[0], a), e.collect(n.args[0], b))
		})))
	case len(n.args) == 0:
		emit(e.unary(n.op, input))
	case len(n.args) == 1:
		e.eval(n.args[0], input, func(arg any) { emit(e.withArgument(n.op, input, arg)) })
	default:
		panic(beyond)
	}
}

func (e *evaluator) unary(name string, v any) any {
	switch name {
	case "not/0":
		return !truthy(v)
	case "type/0":
		kind, _ := kindOf(v)
		return kind
	case "tostring/0":
		return e.text(v)
	case "tonumber/0":
		number, err := strconv.ParseFloat(strings.TrimSpace(e.text(v)), 64)
		if err != nil {
			panic(failed)
		}
		return number
	case "ascii_downcase/0":
		return strings.ToLower(as[string](v))
	case "length/0":
		return length(v)
	case "keys_unsorted/0":
		keys := []any{}
		eachMember(v, func(key, _ any) { e.charge(0); keys = append(keys, key) })
		return keys
	case "add/0":
		var sum any
		eachMember(v, func(_, item any) { sum = e.add(sum, item) })
		return sum
	}
	panic(beyond)
}

func length(v any) float64 {
	switch v := v.(type) {
	case nil:
		return 0
	case float64:
		return math.Abs(v)
	case string:
		return float64(utf8.RuneCountInString(v))
	case object:
		return float64(len(v))
	}
	return float64(len(as[[]any](v)))
}

func (e *evaluator) withArgument(name string, v, arg any) any {
	s, isString := v.(string)
	members, isObject := v.(object)
	switch e.charge(len(s)); {
	case name == "has/1" && isObject:
		return members.find(as[string](arg)) >= 0
	case name == "contains/1" && (isString || v == nil):
		return strings.Contains(as[string](v), as[string](arg))
	case name == "startswith/1":
		return strings.HasPrefix(as[string](v), as[string](arg))
	case name == "endswith/1":
		return strings.HasSuffix(as[string](v), as[string](arg))
	case name == "test/1":
		e.charge(16 * len(as[string](arg)))
		if re, err := regexp.Compile(as[string](arg)); err == nil {
			return re.MatchString(as[string](v))
		}
	case name == "join/1":
		var words []string
		eachMember(v, func(_, item any) {
			if item == nil {
				item = ""
			}
			words = append(words, e.text(item))
			e.charge(len(words[len(words)-1]) + len(as[string](arg)))
		})
		return strings.Join(words, as[string](arg))
	}
	panic(beyond)
}
