package decisionlog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

func event(message string) Record { return Record{Kind: KindWatchdog, Message: message} }

func messages(t *testing.T, l Log, q Query) ([]string, Position) {
	t.Helper()
	records, end, err := l.Read(q)
	testenv.Must(t, err)
	var all []string
	for _, r := range records {
		all = append(all, r.Message)
	}
	return all, end
}

func appendRaw(t *testing.T, l Log, text string) {
	t.Helper()
	f, err := os.OpenFile(generation(l.Dir, 0), os.O_WRONLY|os.O_APPEND, 0)
	testenv.Must(t, err)
	defer f.Close()
	_, err = f.WriteString(text)
	testenv.Must(t, err)
}

func TestNoSecretOrEnvironmentIsStored(t *testing.T) {
	l := Log{t.TempDir()}
	target := model.Target{PID: 7, Argv: []string{"serve", "--password", "SECRET 1"}, Why: `it matches "SECRET-2"`}
	r := Record{Kind: KindDecision, Process: &target, Details: map[string]any{"resume": "a --token SECRET-5"}, Decision: model.Decision{
		Request:  model.Request{Text: "TOKEN=SECRET-2; pkill -f $TOKEN", Env: map[string]string{"A": "SECRET-3"}},
		Effects:  []model.Effect{{Words: "pkill -f SECRET-2", Selector: model.Selector{Value: "SECRET-2"}, Targets: []model.Target{target}}},
		Denials:  []model.Denial{{Message: "not SECRET-2"}},
		Failures: []model.Failure{{Message: "near api_key=SECRET-4"}},

		PolicyWarnings: []model.Denial{{Message: "mind SECRET-2"}},
		Reason:         "Blocked: `pkill -f SECRET-2`",
	}}
	testenv.Must(t, l.Append(r))
	testenv.Must(t, l.Append(Record{Kind: KindDecision, Decision: model.Decision{Request: model.Request{Kind: model.KindFileEdit, Text: "SECRET"}}}))

	stored, err := os.ReadFile(generation(l.Dir, 0))
	testenv.Must(t, err)
	if strings.Contains(string(stored), "SECRET") || !strings.Contains(string(stored), "TOKEN=***; pkill -f $TOKEN") {
		t.Errorf("stored %s", stored)
	}
	if r.Effects[0].Targets[0].Argv[2] != "SECRET 1" || r.Denials[0].Message != "not SECRET-2" || r.Details["resume"] != "a --token SECRET-5" {
		t.Errorf("the caller's record was changed: %+v", r)
	}
}

func TestAHugeDecisionStaysSmallAndKeepsWhatWasDenied(t *testing.T) {
	l := Log{t.TempDir()}
	d := model.Decision{Request: model.Request{Text: strings.Repeat("x", 1<<20)}, Effects: make([]model.Effect, 1000)}
	for pid := range 2000 {
		d.Effects[900].Targets = append(d.Effects[900].Targets, model.Target{PID: pid, Role: model.RoleOther, Argv: []string{d.Request.Text}})
	}
	d.Denials = []model.Denial{{Effect: new(900), PIDs: []int{1500}}}
	testenv.Must(t, l.Append(Record{Kind: KindDecision, Decision: d}))

	records, end, err := l.Read(Query{})
	testenv.Must(t, err)
	r := records[0]
	if hit := r.Effects[*r.Denials[0].Effect].Targets; end.offset > 256<<10 || !r.Shortened || hit[0].PID != 1500 {
		t.Errorf("%d bytes, shortened %v, first target %d", end.offset, r.Shortened, hit[0].PID)
	}
}

func TestTornAndForeignLinesCostNoOtherRecord(t *testing.T) {
	l := Log{t.TempDir()}
	testenv.Must(t, l.Append(event("a")))
	appendRaw(t, l, "{\"kind\":\"watchdog\",\"version\":2}\n\x00\x00\n{\"kind\":\"watchdog\",\"version\":1,\"mess")
	got, end := messages(t, l, Query{})
	testenv.Must(t, l.Append(event("b")))
	later, _ := messages(t, l, Query{After: end})
	if got = append(got, later...); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
}

func TestRotationKeepsOrderAndPositions(t *testing.T) {
	l := Log{t.TempDir()}
	var followed []string
	var at Position
	for i := range 6 {
		testenv.Must(t, l.Append(event(fmt.Sprint(i))))
		if i%2 == 1 {
			var news []string
			news, at = messages(t, l, Query{After: at})
			followed = append(followed, news...)
		}
		appendRaw(t, l, strings.Repeat(" ", rotateBytes)+"\n")
	}
	if !slices.Equal(followed, []string{"0", "1", "2", "3", "4", "5"}) {
		t.Errorf("followed %q", followed)
	}
	if got, _ := messages(t, l, Query{}); !slices.Equal(got, []string{"2", "3", "4", "5"}) {
		t.Errorf("kept %q", got)
	}
	odd := func(r Record) bool { return r.Message != "4" }
	if got, _ := messages(t, l, Query{Keep: odd, Last: 2}); !slices.Equal(got, []string{"3", "5"}) {
		t.Errorf("selected %q", got)
	}
}

func TestAStuckWriterDelaysButLosesNothing(t *testing.T) {
	l := Log{t.TempDir()}
	unlock, locked := regularfile.Lock(filepath.Join(l.Dir, "log.lock"))
	defer unlock()
	testenv.Must(t, l.Append(event("a")))
	if got, _ := messages(t, l, Query{}); !locked || !slices.Equal(got, []string{"a"}) {
		t.Errorf("locked %v, got %q", locked, got)
	}
}

func TestMissingHome(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
	if err := (Log{}).Append(event("a")); err == nil || !strings.Contains(err.Error(), "no home directory") {
		t.Errorf("got %v", err)
	}
}

func TestFired(t *testing.T) {
	l := Log{filepath.Join(t.TempDir(), "state")}
	l.MarkFired("../escape")
	if _, err := os.Stat(l.Dir); err == nil || !l.LastFired("pi").IsZero() {
		t.Fatal("fired before its time")
	}
	l.MarkFired("pi")
	old := time.Now().Add(-time.Hour)
	testenv.Must(t, os.Chtimes(filepath.Join(l.Dir, "fired", "pi"), old, old))
	l.MarkFired("pi")
	if got := l.LastFired("pi"); !got.After(old.Add(time.Minute)) {
		t.Errorf("last fired %v", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"kind":"decision","version":1,"effects":[{"targets":[{"argv":["a"]}]}],"denials":[{"effect":3},{"effect":0}]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		r, ok := decode(line)
		if !ok {
			return
		}
		again, err := encode(r)
		if _, ok := decode(again); err == nil && (!ok || strings.Count(string(again), "\n") != 1) {
			t.Errorf("%s became %s", line, again)
		}
	})
}

func TestEveryRecordSaysWhoWroteIt(t *testing.T) {
	l := Log{t.TempDir()}
	testenv.Must(t, l.Append(event("a")))
	records, _, err := l.Read(Query{})
	testenv.Must(t, err)
	host, _ := os.Hostname()
	if r := records[0]; r.Host != host || r.User == "" || r.GuardctlVersion == "" || !strings.HasPrefix(r.PolicyDigest, "sha256:") {
		t.Errorf("got %+v", r)
	}
}
