package topology

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func loadFixture(tb testing.TB, name string, options Options) *Table {
	tb.Helper()
	data, err := os.ReadFile("../testdata/cases/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	table, err := Load(bytes.NewReader(data), options)
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

func pidsOf(matches []Match) (pids []int) {
	for _, match := range matches {
		pids = append(pids, match.PID())
	}
	return pids
}

func TestRolesInASnapshotSurviveRecording(t *testing.T) {
	table := loadFixture(t, "windows.json", Options{Declared: []model.Declaration{{Name: "redis-server", Port: 6379}, {Name: "node", Port: 1}}})
	data, err := json.Marshal(table.Snapshot())
	if err != nil {
		t.Fatal(err)
	}
	again, err := Load(bytes.NewReader(data), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for pid, want := range map[int]model.Role{
		7120: model.RoleRuntime, 7004: model.RoleAncestor, 5200: model.RoleAncestor, 8200: model.RoleTask,
		4980: model.RoleTask, // it has the PID of the terminal's dead parent
		9000: model.RoleDeclared, 4: model.RoleOther,
	} {
		for _, table := range []*Table{table, again} {
			if got := table.Role(table.Get(pid)); got != want {
				t.Errorf("PID %d is %s, want %s", pid, got, want)
			}
		}
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not a snapshot",
		`{"version": 2}`:                "version 2",
		`{"version": 1, "os": "plan9"}`: `"plan9"`,
		`{"version": 1, "os": "linux"}`: "no host",
		`{"version": 1, "os": "linux", "host": 7}`:                                        "PID 7",
		`{"version": 1, "os": "linux", "host": 7, "processes": [{"pid": 7}, {"pid": 7}]}`: "twice",
	} {
		if _, err := Load(strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestMacOSMatching(t *testing.T) {
	table := loadFixture(t, "darwin.json", Options{})
	view := table.View(table.PlanShell([]string{"zsh"}, true), nil)
	grep := func(g Grep) []int { matches, _ := view.Grep(g); return pidsOf(matches) }
	killall := func(k Killall) []int { matches, _ := view.Killall(k); return pidsOf(matches) }
	for name, c := range map[string]struct{ got, want []int }{
		"ancestors skipped":     {grep(Grep{Patterns: []string{"node"}, SkipAncestors: true}), []int{8200}},
		"several patterns":      {grep(Grep{Patterns: []string{"iTerm", "Pyth"}}), []int{520, 8316}},
		"killall hits them":     {killall(Killall{Name: "node"}), []int{7120, 8200}},
		"killall goes by argv0": {killall(Killall{Name: "zsh"}), nil},
		"only the user's own":   {killall(Killall{Name: "launchd"}), nil},
		"a group":               {pidsOf(view.ByPID(-601)), []int{601}},
		"a port and its client": {pidsOf(view.BySocket(func(s Socket) bool { return s.LocalPort == 8080 || s.RemotePort == 8080 })), []int{7120, 8316}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`{"version": 1, "os": "linux", "host": 2, "processes": [{"pid": 2, "ppid": 3}, {"pid": 3, "ppid": 2, "threads": [4]}]}`)
	f.Add(`{"version": 1, "os": "windows", "host": 4, "processes": [{"pid": 4, "ppid": 4, "argv": [""], "sockets": [{"state": "listen"}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Load(strings.NewReader(text), Options{})
		if err != nil {
			return
		}
		if role := table.Role(table.Runtime()); role != model.RoleRuntime {
			t.Fatalf("the host is %s", role)
		}
		table.Snapshot()
	})
}
