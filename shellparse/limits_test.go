package shellparse

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func nested(open, inner, shut string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(shut, depth)
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	for _, pair := range [][2]string{{"( ", " )"}, {"{ ", "; }"}, {"echo $( ", " )"}, {"if :; then ", "; fi"}, {"eval ", ""}, {"env ", ""}, {"command ", ""}} {
		if report := analyzeIn(t, t.TempDir(), nested(pair[0], "kill 100", pair[1], model.MaxNesting-2)); !report.threatens() || len(report.Failures) > 0 {
			t.Errorf("%q within the limit: got %+v", pair[0], report.Failures)
		}
		for _, depth := range []int{model.MaxNesting + 1, 60_000} {
			if report := analyzeIn(t, t.TempDir(), nested(pair[0], "ls", pair[1], depth)); !report.failed(model.FailLimit) {
				t.Errorf("%q %d deep: got %+v", pair[0], depth, report)
			}
		}
	}
	// The parser counts each operator of a chain as a level, and stops at 10,000.
	chain := strings.Repeat("x && ", 50_000) + "x\nkill 100\n"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "long.sh"), []byte(chain), 0o600); err != nil {
		t.Fatal(err)
	}
	if report := analyzeIn(t, dir, chain); !report.failed(model.FailLimit) {
		t.Errorf("a long chain: got %+v", report.Failures)
	}
	if gaps := analyzeIn(t, dir, "bash long.sh").Gaps; len(gaps) == 0 || gaps[0].Cause != model.GapBudget || !gaps[0].NamesKill {
		t.Errorf("a long chain in a file: got %+v", gaps)
	}
	if report := analyzeIn(t, t.TempDir(), strings.Repeat("x", model.MaxTextBytes+1)); !report.failed(model.FailLimit) {
		t.Errorf("a long command: got %+v", report)
	}
}

// hostile lists commands that would take an exact evaluator for ever, or all its memory.
func hostile() map[string]string {
	var calls strings.Builder
	for i := range 30 {
		fmt.Fprintf(&calls, "f%d() { f%d a$1; f%d b$1; }; ", i, i+1, i+1)
	}
	return map[string]string{
		"braces":           "echo " + strings.Repeat("{a,b}", 60),
		"nested braces":    "echo " + nested("{a,", "b", "}", 50_000),
		"range":            "for i in {1..999999999}; do :; done",
		"globs":            "echo /*/*/*/*/*/*/*",
		"endless loop":     "while :; do i=$((i+1)); done",
		"nested loops":     "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do x=$a$b$c; done; done; done",
		"nested waits":     nested("while x; do i=$((i+1)); ", ":", "; done", 25),
		"recursion":        "f() { f x$1; f y$1; }; f",
		"eval recursion":   `x='eval "$x"'; eval "$x"`,
		"own script":       `echo 'sh s a$1; sh s b$1' > s; sh s`,
		"source cycle":     `echo '. ./s' > s; . ./s`,
		"call tree":        calls.String() + "f0",
		"doubling":         "x=ab; while :; do x=$x$x; done",
		"doubling list":    `a=(x); while :; do a=("${a[@]}" "${a[@]}"); done`,
		"doubling file":    "echo ab > f; while :; do cat f f > g; mv g f; done",
		"doubling replace": "x=aaaa; while :; do x=${x//a/$x}; done",
		"branches":         strings.Repeat("if x; then a=1$a; else a=2$a; fi; ", 2000) + "echo $a$a",
		"alternatives":     strings.Repeat("x && a=$a.; x && b=$b.; ", 20) + nested("echo $a $b $( ", ":", " )", 20),
		"arithmetic":       "a='a+a'; echo $((a)) $((" + strings.Repeat("1+", 1000) + "1))",
		"long chain":       strings.Repeat("x && ", 9_000) + "x",
		"long pipeline":    strings.Repeat("x | ", 9_000) + "x",
		"long list":        strings.Repeat("x=1; ", 100_000) + ":",
		"long elif":        "if x; then :; " + strings.Repeat("elif x; then :; ", 9_000) + "fi",
		"many jobs":        strings.Repeat("x & ", 50_000) + ":",
		"many files":       "for i in {1..8000}; do echo $i > f$i; done; cat f*",
		"link cycle":       "ln -s a b; ln -s b a; ./a; cat a",
		"name cycle":       "declare -n a=b b=a; a=1; alias c=d d=c\nc",
		"wide printf":      "x=$(printf '%999999999s' a); y=$(printf '%9999s' {1..8000})",
		"odd bytes":        "echo \xff\xfe a\x00b",
	}
}

func TestTheAnalysisCarriesOnAfterHostileInput(t *testing.T) {
	for name, command := range hostile() {
		t.Run(name, func(t *testing.T) {
			if report := analyzeIn(t, t.TempDir(), command+"\nkill 200"); report.threatens() || len(report.Effects) != 1 || len(report.Failures) > 0 {
				t.Errorf("before a harmless kill: got %.300s", fmt.Sprintf("%+v", report))
			}
			if report := analyzeIn(t, t.TempDir(), command+"\nkill 100"); !report.threatens() {
				t.Errorf("before a harmful kill: got %.300s", fmt.Sprintf("%+v", report))
			}
		})
	}
}

func FuzzShell(f *testing.F) {
	for _, c := range printing {
		f.Add(c.script)
	}
	f.Add("pgrep -f x | xargs -n1 sudo -u a kill -s 9; fuser -k 1/tcp; killall -r -o 1h '('")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command string) {
		if report := analyzeIn(t, dir, command); report.failed(model.FailCrash) {
			t.Fatal(report.Failures)
		}
	})
}
