package shellparse

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const manyRules = 10_000

// writeLargeMakefile writes rules from a format that takes a rule's number and the next, and then a last one with a recipe.
func writeLargeMakefile(tb testing.TB, format, last string) (dir string) {
	var goal, rules strings.Builder
	for i := range manyRules {
		fmt.Fprintf(&goal, " t%d", i)
		fmt.Fprintf(&rules, format, i, i+1)
	}
	dir = tb.TempDir()
	text := fmt.Sprintf("CC = cc\nSTOP = kill\nall:%s t%d\n%st%[2]d:\n\t%[4]s\n", &goal, manyRules, &rules, last)
	for name, content := range map[string]string{"Makefile": text, "step10000.sh": "kill 100"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

var largeMakefiles = map[string]string{
	"echo":    "t%[1]d:\n\t@echo building %[1]d\n",
	"compile": "t%[1]d:\n\t$(CC) -c -o $@.o src/file%[1]d.c\n",
	"tools":   "t%[1]d:\n\t./tool%[1]d\n",
	"chain":   "t%[1]d: t%[2]d\n\ttouch $@\n",
}

func TestKillInTheLastOfManyRules(t *testing.T) {
	for name, format := range largeMakefiles {
		for last, want := range map[string]bool{
			"kill 100": true, "$(STOP) 100": true, "sh step10000.sh": true, "./step10000.sh": true, "echo; . ./step10000.sh": true,
			"$(shell sh step10000.sh)": true, "./$(subst t,step,$@).sh": true,
			"echo 100 > pid\n\tkill $$(cat pid)": true, "kill 200": false, "echo kill 100": false,
		} {
			if report := analyzeIn(t, writeLargeMakefile(t, format, last), "make"); report.threatens() != want {
				t.Errorf("%s, then %s: got %+v", name, last, report)
			}
		}
	}
}

func BenchmarkLargeMakefile(b *testing.B) {
	for name, format := range largeMakefiles {
		dir := writeLargeMakefile(b, format, "kill 200")
		for _, goal := range []string{"t9999", "all"} {
			b.Run(name+"/"+goal, func(b *testing.B) {
				for b.Loop() {
					analyzeIn(b, dir, "make "+goal)
				}
			})
		}
	}
}
