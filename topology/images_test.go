package topology_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/topology"
)

func TestWildcard(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"NO*", "node.exe", true},
		{"*", "", true},
		{"n?de.*e", "Node.exe", true},
		{"*a*b", "aaab", true},
		{"node", "nodemon", false},
		{"*.exe", "node.exe.bak", false},
		{"[n]ode", "node", false},
	} {
		if got := topology.Wildcard(c.pattern, c.text); got != c.want {
			t.Errorf("Wildcard(%q, %q) = %t", c.pattern, c.text, got)
		}
	}
}

func TestOnlyRecordedChildrenFollowAReusedPID(t *testing.T) {
	table, err := topology.Load(strings.NewReader(`{"version": 1, "os": "windows", "host": 8, "processes": [
		{"pid": 8, "ppid": 12, "name": "agent.exe", "started": "2026-12-01T09:00:00Z"},
		{"pid": 12, "ppid": 8, "name": "task.exe", "started": "2026-12-01T09:01:00Z"}]}`), topology.Options{})
	if err != nil {
		t.Fatal(err)
	}
	view := table.View(table.Runtime(), nil)
	if below := view.Descendants(view.Get(12)); len(below) != 0 {
		t.Errorf("the task has descendants: %v", below)
	}
	var pids []int
	for _, match := range view.WithRecordedChildren(view.ByPID(12)) {
		pids = append(pids, match.PID())
	}
	if !slices.Equal(pids, []int{12, 8}) {
		t.Errorf("the recorded tree is %v", pids)
	}
}
