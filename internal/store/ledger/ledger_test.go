package ledger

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
)

const livePID = 1

func call(pid int, conversation, command string) Call {
	return Call{
		Key:      Key{PID: pid, Birth: 7, Conversation: conversation},
		Command:  command,
		Describe: func() model.Session { return model.Session{Argv: []string{"agent", "--token", "hunter2"}} },
		Lives:    func(pid int, _ int64) bool { return pid == livePID },
	}
}

func TestTextStaysTextAndSecretsDoNot(t *testing.T) {
	l := Ledger{Dir: t.TempDir()}
	const id = "../\"odd\"\n"
	testenv.Must(t, l.Note(call(2, id, "API_TOKEN=hunter2 echo \"a\\b\" \x1b\xff\n")))
	got := l.Reader()(model.SessionQuery{Conversation: id})
	if len(got) != 1 || got[0].ID() != id || got[0].Commands[0].Text != `API_TOKEN=*** echo "a\b" \x1b\xff\n` || slices.Contains(got[0].Argv, "hunter2") {
		t.Errorf("got %+v", got)
	}
}

func TestItIsBounded(t *testing.T) {
	l := Ledger{Dir: t.TempDir()}
	for i := range 300 {
		testenv.Must(t, l.Note(call(livePID, "long", fmt.Sprint(i, strings.Repeat(" word", 100)))))
	}
	for pid := range maxFiles + 20 {
		testenv.Must(t, l.Note(call(pid+2, "", "true")))
	}
	all := l.Reader()(model.SessionQuery{})
	long := all[0]
	if len(all) != maxFiles || long.PID != livePID || len(long.Commands) > 200 || !strings.HasPrefix(long.Commands[len(long.Commands)-1].Text, "299 ") {
		t.Errorf("%d sessions; the first is %d, with %d commands", len(all), long.PID, len(long.Commands))
	}
}

func TestAPIDCountsOnlyInItsBootAndNamespace(t *testing.T) {
	l := Ledger{Dir: t.TempDir()}
	here := call(2, "id", "true")
	testenv.Must(t, l.Note(here))
	path := filepath.Join(l.Dir, "sessions", here.fileName())
	content, err := os.ReadFile(path)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(path, []byte(strings.Replace(string(content), `"scope":"`, `"scope":"other`, 1)), 0o600))
	if got := l.Reader()(model.SessionQuery{}); len(got) != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestFactsOutlastAnyNumberOfCommands(t *testing.T) {
	l := Ledger{Dir: t.TempDir()}
	find, refresh := l.Follow()
	session := func() model.Session {
		refresh()
		return find(model.SessionQuery{})[0]
	}
	start := call(2, "resumable", "")
	start.IsStart = true
	testenv.Must(t, l.Note(start))
	helpers := []model.ProcessID{{PID: 3, Birth: 8}}
	l.NoteHelpers(session(), helpers)
	for range 300 {
		testenv.Must(t, l.Note(call(2, "resumable", `echo {"at":1,"helpers":[],"start":true}`+strings.Repeat(" word", 40))))
	}
	time.Sleep(2 * time.Millisecond) // the ledger counts in those
	testenv.Must(t, l.Note(call(2, "subagent", "true")))
	if got := session(); got.ID() != "subagent" || got.ResumeID() != "resumable" || !slices.Equal(got.Helpers, helpers) {
		t.Errorf("got %+v", got)
	}

	l.NoteDeath(session(), model.Death{Time: time.Now(), Signal: "KILL"})
	l.NoteDeath(session(), model.Death{OutOfMemory: true})
	if got := session(); got.Ended.IsZero() || got.Death.Signal != "KILL" || !got.Death.OutOfMemory {
		t.Errorf("two witnesses give %+v", got.Death)
	}
}
