package winsys

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string][]string{
		`"a b c" d  e`:     {"a b c", "d", "e"},
		`"ab\"c" "\\" d`:   {`ab"c`, `\`, "d"},
		`a\\\b d"e f"g h`:  {`a\\\b`, "de fg", "h"},
		`a\\\"b c`:         {`a\"b`, "c"},
		`a\\\\"b c" "" d`:  {`a\\b c`, "", "d"},
		`a"b"" c d`:        {`ab" c d`},
		`/FI "PID ne 7120`: {"/FI", "PID ne 7120"},
	} {
		if got := Split(line); !slices.Equal(got, want) {
			t.Errorf("Split(%s) = %q, want %q", line, got, want)
		}
	}
}

func FuzzSplitReadsJoin(f *testing.F) {
	f.Add(`a\" b\`, "")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got := Split(Join([]string{a, b})); !slices.Equal(got, []string{a, b}) {
			t.Errorf("got %q", got)
		}
	})
}

func node(name string) string {
	if value, ok := map[string]string{"name": "node.exe", "processid": "80", "commandline": `node C:\a\b.js`, "path": ""}[strings.ToLower(name)]; ok {
		return value
	}
	return engine.Unknown
}

func TestCondition(t *testing.T) {
	for condition, want := range map[string]engine.Status{
		`Name = "NODE.exe"`:                         engine.Success,
		`name like 'n_d[a-f]%' and ProcessId<>8`:    engine.Success,
		`commandline like '%C:\\a\\%'`:              engine.Success,
		`name='x' and name='y' or processid>=9`:     engine.Success,
		`path is null`:                              engine.Success,
		`name='x' and (name='y' or processid>=9)`:   engine.Failure,
		`not name like '[^n]%' and processid != 80`: engine.Failure,
		`name='x' and WorkingSetSize > 5`:           engine.Failure,
		`WorkingSetSize > 5`:                        engine.Undecided,
		`name='x' and`:                              engine.Undecided,
		strings.Repeat("(", 9999):                   engine.Undecided,
	} {
		if got := newCondition(condition).test(node); got != want {
			t.Errorf("%.60s gives %d, want %d", condition, got, want)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(`not (name like 'a[b]%' or x is not null), y <= "z\""`)
	f.Fuzz(func(t *testing.T, condition string) {
		if got := newCondition(condition).test(node); got < engine.Undecided || got > engine.Failure {
			t.Errorf("got %d", got)
		}
	})
}
