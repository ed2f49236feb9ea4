package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestParseOptions(t *testing.T) {
	const grammar = "f,full force s,signal= color=? i=?"
	for _, c := range []struct{ grammar, args, want string }{
		{grammar, "-fs9 a -s 1 b", "[{f } {s 9} {s 1}] [a b] "},
		{grammar, "--sig=9 --signal 1 --ful", "[{s 9} {s 1} {f }] [] "},
		{grammar, "--color x --color=y -i -iz", "[{color } {color y} {i } {i z}] [x] "},
		{grammar, "a -- -f -", "[] [a -f -] "},
		{grammar, "--f -q a", "[] [a] --f"},
		{grammar, "-s", "[] [] -s"},
		{"+ " + grammar, "-f a -s 9", "[{f }] [a -s 9] "},
	} {
		o := ParseOptions(strings.Fields(c.args), c.grammar)
		if got := fmt.Sprint(o.List, " ", o.Operands, " ", o.Invalid); got != c.want {
			t.Errorf("%s: got %q, want %q", c.args, got, c.want)
		}
	}
}

func TestValueStaysBounded(t *testing.T) {
	v := Text("0")
	for i := range 100 {
		v = v.Or(Text(strconv.Itoa(i)))
	}
	if got := v.Alternatives(); len(got) != MaxAlternatives+1 || got[len(got)-1] != Unknown {
		t.Errorf("got %q", got)
	}
	long := Text("ab")
	for range 40 {
		long = long.Concat(long)
	}
	if text := long.Flat(); Known(text) || len(text) > MaxValueBytes+len(Unknown) {
		t.Errorf("got %d bytes", len(text))
	}
}

func TestCombinationsLoseNoAlternative(t *testing.T) {
	digits := OneOf("0", "1", "2", "3", "4")
	if got := Combinations([]Value{digits, OneOf("a", "b")}); len(got) != 10 {
		t.Errorf("got %q", got)
	}
	seen := map[string]bool{}
	for _, list := range Combinations([]Value{digits, digits, digits}) {
		seen[list[2]] = true
	}
	if len(seen) != 5 {
		t.Errorf("the last argument was only %v", seen)
	}
}

func TestStoreMergesPaths(t *testing.T) {
	var s Store[string, string]
	s.Set("kept", "k")
	s.Set("once", "old")
	mark := s.Mark()
	var paths merger[string, string]
	join := func(a, b string) string { return a + "|" + b }
	for _, changes := range []map[string]string{{"once": "new", "both": "1"}, {"both": "2"}} {
		for key, value := range changes {
			s.Set(key, value)
		}
		paths.add(&s, mark, join)
		s.Rewind(mark)
	}
	paths.apply(&s, func(key string) string { return s.All()[key] }, join)
	if want := (map[string]string{"kept": "k", "once": "old|new", "both": "1|2"}); !maps.Equal(s.All(), want) {
		t.Errorf("got %v", s.All())
	}
}

func TestStatusLogic(t *testing.T) {
	all := []Status{Success, NotFound, Undecided}
	var anyOf, allOf []Status
	for _, a := range all {
		for _, b := range all {
			anyOf, allOf = append(anyOf, a.AnyOf(b)), append(allOf, a.AllOf(b))
		}
	}
	if !slices.Equal(anyOf, []Status{0, 0, 0, 0, 1, -1, 0, -1, -1}) || !slices.Equal(allOf, []Status{0, 1, -1, 1, 1, 1, -1, 1, -1}) {
		t.Errorf("got %v and %v", anyOf, allOf)
	}
}
