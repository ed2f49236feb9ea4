package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/guardctl/guardctl/internal/text/shellword"
)

const makefileRules = 10_000

// makefileTrials writes a large Makefile in several shapes, and has the hook judge a run of each.
func makefileTrials(dir string, judge func(command string) job) ([]*trial, error) {
	plain := numbered("t%[1]d:\n\techo building t%[1]d\n", makefileRules)
	objects := "CC = cc\nCFLAGS = -O2 -Wall\n" + numbered("t%[1]d: t%[1]d.c\n\t$(CC) $(CFLAGS) -c $< -o $@\n", makefileRules)
	everything := "all:" + numbered(" t%d", makefileRules) + "\n"

	var trials []*trial
	for i, shape := range []struct {
		name, text, goal string
		denied           bool
	}{
		{name: "one is asked for", text: plain, goal: fmt.Sprint(" t", makefileRules-1)},
		{name: "the default goal needs all", text: everything + plain},
		{name: "the same, with variables", text: everything + objects},
		{name: "the default goal needs all, and then kills", text: everything + "\t" + patternKill + "\n" + plain, denied: true},
	} {
		project := filepath.Join(dir, fmt.Sprint("make", i))
		if err := os.Mkdir(project, 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(project, "Makefile"), []byte(shape.text), 0o600); err != nil {
			return nil, err
		}
		trials = append(trials, &trial{
			name:      "guardhook, a Makefile of 10,000 rules: " + shape.name,
			processes: 100,
			job:       judge("cd " + shellword.Quote(project) + " && make" + shape.goal),
			denied:    shape.denied,
			slow:      true,
		})
	}
	return trials, nil
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
