package why

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// victimPID is above any system's limit, so it is no live process.
const victimPID = 1 << 30

var (
	ended   = time.Now().Add(-time.Minute)
	started = ended.Add(-time.Hour)
)

func victim(death *model.Death) model.Session {
	session := model.Session{
		Runtime: "claude-code", PID: victimPID, Birth: 1, Started: started, Noted: started, Conversations: []string{"victim"}, Death: death,
		Commands: []model.Command{{Time: ended.Add(-2 * time.Second), Text: "./killer"}, {Time: ended.Add(-time.Second), Text: "pkill node", Denied: true}},
	}
	if death != nil {
		death.Time = ended
		session.Ended = ended
	}
	return session
}

func peersKill(signal string, before time.Duration, changes ...func(*decisionlog.Record)) decisionlog.Record {
	r := decisionlog.Record{Kind: decisionlog.KindDecision, Decision: model.Decision{
		ID: "DECISION", Time: ended.Add(-before), Verdict: model.Allow,
		Request: model.Request{Text: "kill it; make", Session: "peer", Runtime: "codex", RuntimePID: 7},
		Effects: []model.Effect{{
			Action: model.ActionSignal, Signal: signal, Words: "kill it", Resolved: true, Targets: []model.Target{{PID: victimPID, Started: started}},
		}},
	}}
	for _, change := range changes {
		change(&r)
	}
	return r
}

func watcherSaw(event string, pid int) decisionlog.Record {
	r := decisionlog.Record{Kind: decisionlog.KindWatcher, Event: event, Message: event}
	r.Time = ended.Add(-time.Second)
	r.Request = model.Request{Session: "victim", RuntimePID: pid}
	return r
}

func TestCause(t *testing.T) {
	type log = []decisionlog.Record
	const byPeer, byItself = "`kill it` of session peer (codex)", "`./killer`"
	refused := func(r *decisionlog.Record) { r.Verdict = model.Deny }
	atEarlierProcess := func(r *decisionlog.Record) { r.Effects[0].Targets[0].Started = started.Add(-time.Hour) }
	ownAndBlind := func(r *decisionlog.Record) {
		r.Request = model.Request{Text: "./stop.sh", Session: "victim", RuntimePID: victimPID}
		r.Effects[0].Resolved = false
		r.Effects[0].Targets = nil
	}
	for name, c := range map[string]struct {
		death   *model.Death
		log     log
		outcome Outcome
		likely  string
	}{
		"a normal exit":             {&model.Death{Status: new(0)}, nil, Exited, ""},
		"a failure":                 {&model.Death{Status: new(2)}, nil, Exited, ""},
		"Ctrl+C":                    {&model.Death{Signal: "INT"}, nil, Exited, ""},
		"a closed terminal":         {&model.Death{Signal: "HUP", Sender: &model.Target{PID: 5, Name: "bash"}}, nil, Exited, ""},
		"a compiled killer":         {&model.Death{Signal: "KILL"}, nil, Killed, byItself},
		"a signal as a status":      {&model.Death{Status: new(143)}, nil, LikelyKilled, byItself},
		"a crash":                   {&model.Death{Signal: "SEGV"}, nil, Killed, "crashed"},
		"a peer":                    {&model.Death{Signal: "TERM"}, log{peersKill("TERM", time.Second)}, Killed, byPeer},
		"a peer, unseen":            {nil, log{peersKill("KILL", time.Second)}, LikelyKilled, byPeer},
		"a peer, with no status":    {&model.Death{}, log{peersKill("KILL", time.Second)}, LikelyKilled, byPeer},
		"a peer, obeyed":            {&model.Death{Status: new(0)}, log{peersKill("TERM", time.Second)}, LikelyKilled, byPeer},
		"another signal":            {&model.Death{Signal: "KILL"}, log{peersKill("TERM", time.Second)}, Killed, byItself},
		"a probe":                   {nil, log{peersKill("0", time.Second)}, Unknown, ""},
		"a refused kill":            {nil, log{peersKill("KILL", time.Second, refused)}, Unknown, ""},
		"a kill that it outlived":   {nil, log{peersKill("TERM", 10*time.Minute)}, Unknown, ""},
		"a kill after its end":      {&model.Death{Signal: "KILL"}, log{peersKill("KILL", -time.Second)}, Killed, byItself},
		"a reused PID":              {nil, log{peersKill("KILL", time.Second, atEarlierProcess)}, Unknown, ""},
		"a script's unknown target": {&model.Death{Signal: "TERM"}, log{peersKill("TERM", time.Second, ownAndBlind)}, Killed, "`./stop.sh`"},
		"the kernel's word":         {&model.Death{Signal: "KILL", Sender: &model.Target{PID: 5, Name: "go"}}, nil, Killed, ""},
		"the OOM killer":            {&model.Death{Signal: "KILL", OutOfMemory: true}, nil, Killed, "the kernel killed it"},
		"systemd after an OOM kill": {&model.Death{Signal: "TERM"}, log{watcherSaw("oom_kill", victimPID)}, Killed, "systemd"},
		"an heir's OOM kill":        {&model.Death{Signal: "TERM"}, log{watcherSaw("oom_kill", 7)}, Killed, byItself},
		"a launcher's OOM kill":     {&model.Death{Status: new(137), OutOfMemory: true}, nil, LikelyKilled, "the kernel killed it"},
		"the user's own hog":        {&model.Death{Signal: "KILL"}, log{watcherSaw("pressure", 0)}, Killed, "memory ran out"},
		"helpers left behind":       {&model.Death{}, log{watcherSaw("ended_helpers", victimPID)}, LikelyKilled, "helpers"},
	} {
		r := Explain(victim(c.death), c.log, nil)
		likely := strings.Join(r.Likely, "\n")
		if r.Outcome != c.outcome || !strings.Contains(likely, c.likely) || (likely == "") != (c.likely == "") {
			t.Errorf("%s: %s, likely %q; want %s, likely %q", name, r.Outcome, likely, c.outcome, c.likely)
		}
		if isCertain := r.Sender != nil && r.Sender.Certain; isCertain != (name == "the kernel's word") {
			t.Errorf("%s: the sender is %+v", name, r.Sender)
		}
	}
}

func TestLongCommandStaysASuspect(t *testing.T) {
	session := victim(&model.Death{Signal: "KILL"})
	session.Commands = []model.Command{{Time: started, Text: "go test"}}
	if got := Explain(session, nil, nil).Prompt(); !strings.Contains(got, "`go test`") {
		t.Errorf("got %s", got)
	}
}

func TestCommandNotedByTwoHooksShowsOnce(t *testing.T) {
	session := victim(nil)
	session.Commands = []model.Command{{Time: started, Text: "make"}, {Time: started.Add(time.Millisecond), Text: "make"}, {Time: ended, Text: "make"}}
	if got := Explain(session, nil, nil).Commands; len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestStatusOnWindows(t *testing.T) {
	for status, want := range map[int]Outcome{0: Exited, 2: Exited, 0xc000013a: Exited, 1: LikelyKilled, 0xffffffff: LikelyKilled, 0xc0000005: Killed} {
		if got, _ := Judge(model.Death{Status: &status}, "windows"); got != want {
			t.Errorf("%#x: got %s, want %s", status, got, want)
		}
	}
}

func TestLastDeath(t *testing.T) {
	at := func(outcome Outcome, minutes time.Duration) Report {
		return Report{Outcome: outcome, Time: started.Add(minutes * time.Minute)}
	}
	for want, reports := range map[int][]Report{
		-1: {at(Exited, 1), at(Live, 2)},
		0:  {at(Killed, 2), at(Killed, 1), at(Exited, 3), at(Unknown, 4)},
		1:  {at(Killed, 1), at(Unknown, 600)},
	} {
		if got := LastDeath(reports); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestResumeCommandKeepsTextAndHidesSecrets(t *testing.T) {
	const hostile = `it's $(touch pwned); *`
	session := victim(&model.Death{Signal: "KILL"})
	session.Conversations = []string{hostile}
	session.Dir = filepath.Join(t.TempDir(), hostile)
	session.Argv = []string{"printf", "--api-key", "hunter2hunter2", "old prompt"}
	testenv.Must(t, os.Mkdir(session.Dir, 0o700))
	r := Explain(session, nil, nil)
	r.AddResumeFromLedger([]model.Profile{{
		Name: session.Runtime, Programs: []string{"printf"}, Resume: model.Resume{Forms: []model.ResumeForm{{Words: "[%s] ID FLAGS"}}},
	}})
	out, err := exec.Command("sh", "-c", r.Resume.Command+"; pwd").Output()
	if want := "[" + hostile + "][--api-key][***]" + session.Dir + "\n"; err != nil || string(out) != want || !r.Resume.Incomplete {
		t.Errorf("%+v printed %q, %v", r.Resume, out, err)
	}
	if sections := r.Sections(); !slices.Equal(sections[len(sections)-1].Lines, []string{r.Resume.Command}) {
		t.Errorf("the command is not last: %q", sections)
	}

	got := shellLine(`C:\it's`, []string{`C:\my tools\claude.exe`, "--resume", "$x"}, "windows")
	if want := `cd -LiteralPath 'C:\it''s'; if ($?) { & 'C:\my tools\claude.exe' --resume '$x' }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNewsIsToldOnceAndOnlyThere(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	record := func(pid int, id, dir string, death model.Death) {
		session := model.Session{Runtime: "codex", PID: pid, Birth: 1, Started: started, Dir: dir, Conversations: []string{id}}
		call := ledger.Call{Key: ledger.Key{PID: pid, Birth: 1, Conversation: id}, Command: "make\x1b[2J\ntest", Describe: func() model.Session { return session }}
		testenv.Must(t, ledger.Ledger{}.Note(call))
		death.Time = time.Now()
		ledger.Ledger{}.NoteDeath(session, death)
	}
	here := t.TempDir()
	elsewhere := t.TempDir()
	record(victimPID, "killed", here, model.Death{Signal: "KILL"})
	record(victimPID+1, "finished", here, model.Death{Status: new(0)})
	record(victimPID+2, "failed", elsewhere, model.Death{Status: new(2)})
	if got := News(elsewhere); got != "" {
		t.Errorf("where none was killed: %s", got)
	}
	if got := News(here); !strings.Contains(got, "SIGKILL") || !strings.Contains(got, "guardctl why killed") || strings.ContainsAny(got, "\n\x1b") {
		t.Errorf("got %q", got)
	}
	if got := News(here); got != "" {
		t.Errorf("told again: %s", got)
	}
}
