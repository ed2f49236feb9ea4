package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestGoAPI(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for _, system := range []string{"linux", "darwin", "windows"} {
			t.Run(system, func(t *testing.T) {
				for _, change := range breakingChanges(t, r.source(t), checkout, system) {
					t.Error(change)
				}
			})
		}
	})
}

func TestBreakingChangesAreFound(t *testing.T) {
	testenv.Slow(t)
	archive, err := txtar.ParseFile("testdata/breaking.txtar")
	testenv.Must(t, err)
	dir := t.TempDir()
	testenv.Must(t, txtar.Write(archive, dir))
	want, err := os.ReadFile(filepath.Join(dir, "want"))
	testenv.Must(t, err)
	changes := breakingChanges(t, filepath.Join(dir, "old"), filepath.Join(dir, "new"), "windows")
	got := strings.Join(changes, "\n") + "\n"
	if got != string(want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// changedName finds the package and the top-level name in a line such as "./internal/model.(*Request).Valid: removed".
var changedName = regexp.MustCompile(`^\./([^.]+)\.\(?\*?(\w+)`)

// breakingChanges compares two directories that hold the same module.
//
// apidiff knows a type from another package by its name alone, so it would miss a field that an aliased
// internal type has lost. It is therefore asked about every package, and what no importer can reach is dropped.
func breakingChanges(t *testing.T, oldDir, newDir, system string) []string {
	t.Helper()
	before := loadModule(t, oldDir, system)
	after := loadModule(t, newDir, system)
	args := []string{"-m", "-incompatible", before.export(t), after.export(t)}
	report := func(flags ...string) []string {
		out := output(t, "", nil, "apidiff", append(flags, args...)...)
		var lines []string
		for line := range strings.Lines(out) {
			lines = append(lines, strings.TrimSpace(strings.TrimPrefix(line, "- ")))
		}
		return lines
	}

	changes := report()
	oldTypes := before.exposedTypes()
	for _, change := range report("-allow-internal") {
		name := changedName.FindStringSubmatch(change)
		if name != nil && oldTypes[name[1]+"."+name[2]] != nil {
			changes = append(changes, change)
		}
	}

	// Nor does apidiff read the tags of a named struct.
	newTypes := after.exposedTypes()
	for name, old := range oldTypes {
		for _, field := range jsonFields(old) {
			if !slices.Contains(jsonFields(newTypes[name]), field) {
				changes = append(changes, fmt.Sprintf("./%s: lost the JSON field %s", name, field))
			}
		}
	}
	slices.Sort(changes)
	return slices.Compact(changes)
}
