package jq

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// definitions are the functions that are shorthand for a filter. The argument, if there is one, is f.
var definitions = [...][2]string{
	{"map/1", "[.[] | f]"},
	{"map_values/1", ".[] |= f"},
	{"with_entries/1", "to_entries | map(f) | from_entries"},
	{"from_entries/0", "map({(.key // .name): .value}) | add // {}"},
	{"keys/0", "to_entries | map(.key) | sort"},
	{"any/1", "map(select(f)) != []"},
	{"all/1", "map(select(f | not)) == []"},
	{"first/0", ".[0]"},
	{"last/0", ".[-1]"},
	{"not/0", ". == null or . == false"},
	{"sort/0", "sort_by(.)"},
	{"values/0", "select(. != null)"},
	{"@tsv/0", `join("\t")`},
}

func empty(item, func(item)) {}

// function takes a name with its arity, as in "select/1".
func (e *evaluator) function(name string, arg filter) filter {
	for _, definition := range definitions {
		if definition[0] == name {
			return e.parse(definition[1], arg)
		}
	}
	switch name {
	case "empty/0":
		return empty
	case "select/1":
		return conditional(arg, identity, empty)
	case "contains/1", "startswith/1", "endswith/1", "has/1", "test/1", "join/1":
		return combine(identity, arg, func(in item, s value) item { return item{value: e.withText(name, in.value, s)} })
	}
	return func(in item, emit func(item)) { emit(item{value: e.compute(name, in.value, arg)}) }
}

func (e *evaluator) compute(name string, v value, arg filter) value {
	e.charge(len(v))
	switch name {
	case "del/1":
		rest, _ := e.without(v, paths(arg, v))
		return rest
	case "sort_by/1":
		require(v[0] == '[', failed)
		key := func(m member) value { return e.pack('[', collect(arg, item{value: m.value})) }
		members := e.members(v)
		slices.SortStableFunc(members, func(a, b member) int { return e.compare(key(a), key(b)) })
		return e.pack('[', members)
	case "type/0":
		return quote([...]string{"null", "boolean", "boolean", "number", "string", "array", "object"}[v.rank()])
	case "tostring/0":
		return quote(e.text(v))
	case "tonumber/0":
		n, err := strconv.ParseFloat(strings.TrimSpace(e.text(v)), 64)
		require(err == nil, failed)
		return number(n)
	case "ascii_downcase/0":
		return quote(strings.ToLower(as[string](v)))
	case "length/0":
		if v.isString() {
			return number(float64(utf8.RuneCountInString(as[string](v))))
		}
		require(!v.isNumber(), beyond)
		return number(float64(len(e.membersFor(v, v[0] == '{'))))
	case "to_entries/0":
		require(v[0] == '{', beyond)
		entries := e.members(v)
		for i, m := range entries {
			entries[i].value = `{"key":` + quote(m.key.(string)) + `,"value":` + m.value + "}"
		}
		return e.pack('[', entries)
	case "add/0":
		sum := null
		for _, m := range e.members(v) {
			sum = e.operate("+", sum, m.value)
		}
		return sum
	}
	panic(beyond)
}

// withText evaluates a function whose argument is a string.
func (e *evaluator) withText(name string, v, arg value) value {
	require(arg.isString(), beyond)
	e.charge(len(v) + len(arg))
	s := as[string](arg)
	switch name {
	case "contains/1":
		return boolean(strings.Contains(as[string](v), s))
	case "startswith/1":
		return boolean(strings.HasPrefix(as[string](v), s))
	case "endswith/1":
		return boolean(strings.HasSuffix(as[string](v), s))
	case "has/1":
		require(v[0] == '{', beyond)
		return boolean(slices.ContainsFunc(e.members(v), func(m member) bool { return m.key == s }))
	case "test/1":
		e.charge(16 * len(s))
		re, err := regexp.Compile(s)
		require(err == nil, beyond)
		return boolean(re.MatchString(as[string](v)))
	}
	var words []string
	for _, m := range e.members(v) {
		e.charge(len(s))
		if m.value == null {
			m.value = `""`
		}
		words = append(words, e.text(m.value))
	}
	return quote(strings.Join(words, s))
}
