package shellparse

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// harmfulUses are arguments with which one program or another harms the runtime of smallWorld.
var harmfulUses = []string{
	"", "100", "node", "6", "-e", "-k 3000/tcp", "-K -n node", "-p 100", "attach 100", "-p 100 -n 500", "-p 100 --nofile=1",
	"-p 100 -e inject=read:error=EIO", "reboot", "/im node", "process where name='node' delete", "/org/freedesktop/login1 Reboot",
}

// modelledNames finds the programs among the strings of their packages' source, since a Lookup cannot be listed.
func modelledNames(t *testing.T) []string {
	names := map[string]bool{}
	err := filepath.WalkDir("internal/programs", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" {
			return err
		}
		source, err := os.ReadFile(file)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(file, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			for name := range strings.SplitSeq(strings.Trim(text, `"`), ",") {
				if kind == token.STRING && program(name).Run != nil {
					names[name] = true
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(maps.Keys(names))
}

// reportsHarm tells whether a program has an effect of its own, rather than by way of one that it runs.
func reportsHarm(t *testing.T, name, dir string) bool {
	for _, system := range []string{topology.Linux, topology.Windows} {
		for _, use := range harmfulUses {
			table, err := topology.Load(strings.NewReader(strings.Replace(smallWorld, "linux", system, 1)), topology.Options{})
			if err != nil {
				t.Fatal(err)
			}
			machine := engine.NewMachine(t.Context(), "", engine.Settings{Library: &library, Processes: table, Dir: dir})
			machine.Protect(func() { machine.Start([]string{"sh"}, true).Run(append([]string{name}, strings.Fields(use)...)) })
			if slices.ContainsFunc(machine.Effects(), func(e model.Effect) bool { return len(e.Route) == 0 }) {
				return true
			}
		}
	}
	return false
}

func TestEntriesDeclareTheirHarm(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	for _, name := range modelledNames(t) {
		entry := program(name)
		harms := reportsHarm(t, name, dir)
		if harms && !entry.Is(engine.Kills|engine.MayHarm) {
			t.Errorf("%s reports harm, and its entry does not declare it", name)
		}
		if entry.Is(engine.Kills) && (!harms || !NamesKill(name)) {
			t.Errorf("%s is declared to kill, but reports harm: %t, and is a kill word: %t", name, harms, NamesKill(name))
		}
	}
}

func TestNoEntryIsShadowed(t *testing.T) {
	for _, entries := range declared {
		for _, entry := range *entries {
			for name := range strings.SplitSeq(entry.Names, ",") {
				if found := program(name); found.Names != entry.Names || found.Traits != entry.Traits {
					t.Errorf("%s finds the entry of %s", name, found.Names)
				}
			}
		}
	}
}

func TestLackedOptionKeepsVisibleTargets(t *testing.T) {
	report := analyzeIn(t, t.TempDir(), "pkill --novel -f server.js")
	if len(report.Effects) != 1 || report.Effects[0].Resolved || len(report.Gaps) != 1 || report.Gaps[0].Cause != model.GapOption {
		t.Fatalf("got %+v", report)
	}
	if !slices.ContainsFunc(report.Effects[0].Targets, func(target model.Target) bool { return target.PID == 200 }) {
		t.Errorf("the server is not among %+v", report.Effects[0].Targets)
	}
}
