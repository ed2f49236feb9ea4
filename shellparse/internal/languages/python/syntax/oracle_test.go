package syntax

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// TestAgainstPython parses the standard library, and compares its definitions and calls with those that ast finds.
// GUARDCTL_TEST_PYTHON names another interpreter, and GUARDCTL_TEST_PYTHON_TESTS adds the library's own tests.
func TestAgainstPython(t *testing.T) {
	testenv.Slow(t)
	python := os.Getenv("GUARDCTL_TEST_PYTHON")
	if python == "" {
		python = testenv.Need(t, "python3")
	}
	out, err := exec.Command(python, "-W", "ignore", "testdata/outline.py", os.Getenv("GUARDCTL_TEST_PYTHON_TESTS")).Output()
	if err != nil {
		t.Fatal(err)
	}
	files, facts := 0, 0
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); files++ {
		var want struct {
			Path    string
			Outline []string
		}
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		facts += len(want.Outline)
		compare(t, want.Path, want.Outline)
	}
	if t.Logf("%d files, %d definitions and calls", files, facts); files < 100 {
		t.Errorf("only %d files were found", files)
	}
}

func compare(t *testing.T, path string, want []string) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	program, err := Parse(strings.TrimPrefix(string(source), "\ufeff"))
	if err != nil {
		t.Errorf("%s: %v", path, err)
		return
	}
	got := outline(reflect.ValueOf(program), map[any]bool{}, nil)
	slices.Sort(got)
	slices.Sort(want)
	for i := range max(len(got), len(want)) {
		if i == len(got) || i == len(want) || got[i] != want[i] {
			t.Errorf("%s: got %q, want %q", path, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
			return
		}
	}
}

func outline(v reflect.Value, seen map[any]bool, facts []string) []string {
	switch v.Kind() {
	case reflect.Interface:
		return outline(v.Elem(), seen, facts)
	case reflect.Pointer:
		if node := v.Interface(); !v.IsNil() && !seen[node] {
			seen[node] = true
			return outline(v.Elem(), seen, append(facts, describe(node)...))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			facts = outline(v.Field(i), seen, facts)
		}
	case reflect.Slice:
		for i := range v.Len() {
			facts = outline(v.Index(i), seen, facts)
		}
	}
	return facts
}

func describe(node tree.Node) []string {
	switch n := node.(type) {
	case *tree.Func:
		return []string{fmt.Sprintf("def %s/%d", n.Name, len(n.Params))}
	case *tree.Class:
		return []string{"class " + n.Name}
	case *tree.Call:
		name, text := "", ""
		switch callee := n.Func.(type) {
		case *tree.Name:
			name = strings.Replace(callee.ID, "%exit", "SystemExit", 1)
		case *tree.Attr:
			name = callee.Name
		}
		if len(n.Args) > 0 {
			if first, ok := n.Args[0].(*tree.Const); ok {
				text, _ = first.Value.(string)
			}
		}
		if strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) {
			text = ""
		}
		if !strings.HasPrefix(name, "%") {
			return []string{fmt.Sprintf("%s/%d %s", name, len(n.Args), text)}
		}
	}
	return nil
}

func TestNewSyntax(t *testing.T) {
	for source, want := range map[string]string{
		`f"{f("a")!r:>{g()}} {{x}} {d["k"]=}"`:                               "f/1 a, g/0 ",
		"type Pair[T] = tuple[T, T]\ndef f[T: int](x, /, *, y=1): ...":       "def f/2",
		"with (a() as b, c() as d,):\n  e()":                                 "a/0 , c/0 , e/0 ",
		"match (m()):\n  case {'k': [1, *r]} | P(x=0) if g(): h()\nmatch(1)": "g/0 , h/0 , m/0 , match/1 ",
		"try: a()\nexcept* (A, B) as e: b()":                                 "a/0 , b/0 ",
		"  if x:\r\n    print 'old'\r\n":                                     "print/1 old",
	} {
		program, err := Parse(source)
		got := outline(reflect.ValueOf(program), map[any]bool{}, nil)
		if slices.Sort(got); err != nil || strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\ny = 'a":                  "line 2: a string is not closed",
		"f(1":                            "line 1: it ends too soon",
		"a\n  b":                         "line 2: unexpected indentation",
		strings.Repeat("(", 100_000):     tree.ErrTooDeep.Error(),
		strings.Repeat("-", 100_000):     tree.ErrTooDeep.Error(),
		strings.Repeat("f'{", 100_000):   tree.ErrTooDeep.Error(),
		strings.Repeat("lambda:", 10000): tree.ErrTooDeep.Error(),
	} {
		if _, err := Parse(source); err == nil || err.Error() != want {
			t.Errorf("%.20s: got %v, want %s", source, err, want)
		}
	}
}
