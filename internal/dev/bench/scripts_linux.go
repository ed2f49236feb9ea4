package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/internal/system/regularfile"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

const (
	repeatedScripts = 15 // more than are named, since a single run is noisy
	namedScripts    = 5
)

// scriptTrials has the hook judge each of the system's scripts as a command. None is run.
func scriptTrials(judge func(command string) job) []*trial {
	var trials []*trial
	for _, dir := range []string{"/usr/bin", "/usr/sbin"} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if isScript(path) {
				trials = append(trials, &trial{name: "guardhook, `" + path + "`", processes: 100, job: judge(shellword.Quote(path)), script: true, slow: true})
			}
		}
	}
	return trials
}

func isScript(path string) bool {
	f, _, err := regularfile.Open(path, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 2))
	return string(start) == "#!"
}

// dropCheapScripts times every script once, and keeps only the costliest among the trials.
func dropCheapScripts(dir string, trials []*trial) ([]*trial, error) {
	scripts := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.script })
	if err := measure(dir, scripts, 0, 1); err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(trials, func(t *trial) bool { return t.script })
	return append(others, costliest(scripts, repeatedScripts)...), nil
}
