package casetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
)

const recordedDir = "../../../testdata/recorded"

// TestObserved judges the commands that were run in a guest, against the snapshots and the daemons' answers from there.
func TestObserved(t *testing.T) {
	coverage, err := os.ReadFile("../../../docs/coverage.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range []string{"observed.tsv", "variants.tsv"} {
		rows, err := LoadObserved(filepath.Join(recordedDir, table))
		if err != nil {
			t.Fatal(err)
		}
		replays := map[string]replay{}
		right := 0
		for _, row := range rows {
			if replays[row.Situation].guard == nil {
				replays[row.Situation] = newReplay(t, row.Situation)
			}
			d := replays[row.Situation].check(t, row.Command)
			isRight := d.Denied() == row.Fatal
			switch {
			case isRight && row.Misjudged:
				t.Errorf("%s: no longer misjudged: %s", row.Situation, row.Command)
			case isRight:
				right++
			case !row.Misjudged:
				t.Errorf("%s: got %s for %s\n%s", row.Situation, d.Verdict, row.Command, d.Reason)
			case !strings.Contains(string(coverage), asInTable(row.Command)):
				t.Errorf("docs/coverage.md does not list %s", row.Command)
			}
		}
		t.Logf("%s: %d of %d are right", table, right, len(rows))
		if right*100 < len(rows)*95 {
			t.Errorf("%s: fewer than 95%% are right", table)
		}
	}
}

func asInTable(command string) string {
	return strings.NewReplacer("|", `\|`, "@host@", "4120").Replace(command)
}

// A replay is a situation as it was recorded.
type replay struct {
	guard        *guard.Guard
	dir          string
	placeholders Placeholders
}

func newReplay(t *testing.T, situation string) replay {
	path := filepath.Join(recordedDir, situation+".json")
	snapshot, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var table struct {
		Host      int
		Processes []struct {
			PID int
			Cwd string
		}
	}
	if err := json.Unmarshal(snapshot, &table); err != nil {
		t.Fatal(err)
	}
	r := replay{placeholders: RecordedPlaceholders(path)}
	r.guard = guard.New(guard.Options{Snapshot: snapshot, Profiles: hooks.Profiles(), NoLog: true, ConfigDir: t.TempDir()})
	for _, p := range table.Processes {
		if p.PID == table.Host {
			r.dir = p.Cwd
		}
	}
	return r
}

func (r replay) check(t *testing.T, command string) guard.Decision {
	return r.guard.Check(t.Context(), guard.Request{Text: r.placeholders.Fill(command), Dir: r.dir, OwnGroup: true})
}
