//go:build guest

package suites

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/casetest"
	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

// observations returns the rows of testdata/recorded/*.tsv by situation, each once.
func observations(t *testing.T) map[string][]casetest.Observation {
	bySituation := map[string][]casetest.Observation{}
	tables, _ := filepath.Glob(wire.Dir + "/*.tsv")
	for _, table := range tables {
		rows, err := casetest.LoadObserved(table)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			if !slices.Contains(bySituation[row.Situation], row) {
				bySituation[row.Situation] = append(bySituation[row.Situation], row)
			}
		}
	}
	return bySituation
}

// TestDaemons asks the installed hook about each observed command. Unless -test.short is given,
// it then runs the command whatever the verdict, to check the observation.
func TestDaemons(t *testing.T) {
	rows := observations(t)
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		t.Run(name, func(t *testing.T) {
			a := start(t, name)
			for _, row := range rows[name] {
				if !a.try(row) {
					a.restart()
				}
			}
		})
	}
}

// try reports whether the stand-in is still there.
func (a *agent) try(row casetest.Observation) bool {
	command := a.placeholders().Fill(row.Command)
	verdict := a.ask(wire.Request{Judge: command})
	if isRight := verdict.Denied == row.Fatal; isRight == row.Misjudged {
		a.t.Errorf("denied is %t, fatal is %t, and listed as misjudged is %t: %s\n%s", verdict.Denied, row.Fatal, row.Misjudged, command, verdict.Reason)
	}
	if testing.Short() {
		return true
	}
	reply, _, _ := exchange(wire.Request{Run: command}, patience)
	wait := 2 * time.Second
	if row.Fatal {
		wait = time.Minute
	}
	survives := a.survives(wait)
	if survives == row.Fatal {
		a.t.Errorf("observed as fatal is %t, but now it is %t: %s\n%s", row.Fatal, !survives, command, reply.Output)
	}
	return survives
}

// TestHungDaemons freezes each daemon, as a deadlock would.
func TestHungDaemons(t *testing.T) {
	for _, c := range []struct{ situation, unit, stops, harmless string }{
		{"docker-name", "docker.service", "docker stop db", "docker ps | grep db"},
		{"user-unit", "user@1000.service", "systemctl --user stop web", "systemctl --user status web"},
	} {
		t.Run(c.situation, func(t *testing.T) {
			a := start(t, c.situation)
			pid := sh(t, "systemctl show --value -p MainPID "+c.unit)
			sh(t, "kill -STOP "+pid)
			defer sh(t, "kill -CONT "+pid)
			if verdict := a.ask(wire.Request{Judge: c.stops}); !verdict.Denied || !strings.Contains(verdict.Reason, "did not answer") {
				t.Errorf("%s: %+v", c.stops, verdict)
			}
			if verdict := a.ask(wire.Request{Judge: c.harmless}); verdict.Denied {
				t.Errorf("%s: %s", c.harmless, verdict.Reason)
			}
		})
	}
}

func (a *agent) placeholders() casetest.Placeholders {
	if a.known != nil {
		return a.known
	}
	a.known = casetest.Placeholders{"@host@": strconv.Itoa(a.ask(wire.Request{}).PID)}
	if text, err := os.ReadFile(containerIDFile); err == nil {
		id := strings.TrimSpace(string(text))
		name, _ := try("docker inspect -f '{{.Name}}' " + id + " 2>/dev/null")
		maps.Copy(a.known, casetest.Placeholders{"@id@": id, "@short@": id[:12], "@two@": id[:2], "@name@": strings.TrimPrefix(name, "/")})
	}
	environ, _ := os.ReadFile("/proc/" + strconv.Itoa(a.pid) + "/environ")
	for variable := range strings.SplitSeq(string(environ), "\x00") {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "XDG_SESSION_ID":
			a.known["@session@"] = value
		case "STY":
			a.known["@screen@"], _, _ = strings.Cut(value, ".")
		}
	}
	return a.known
}
