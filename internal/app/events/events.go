// Package events answers the hooks that judge nothing: those of a session's start and end, and those that carry notes to the model.
// guardhook answers them by itself, and whatever goes wrong, they stay silent and block nothing.
package events

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/internal/system/bigstack"
)

// patience bounds the wait for a payload or a disk, since the runtime holds the tool's result or the prompt meanwhile.
const patience = 10 * time.Second

// An Occasion is why a hook is called. Its value is the option that says so, without the dashes.
type Occasion string

// The occasions.
const (
	Start Occasion = "start"
	Notes Occasion = "notes"
	End   Occasion = "end"
)

// OccasionOf returns the occasion that an argument names, if any.
func OccasionOf(arg string) (Occasion, bool) {
	name, isOption := strings.CutPrefix(arg, "--")
	return Occasion(name), isOption && slices.Contains([]Occasion{Start, Notes, End}, Occasion(name))
}

// A Hook is one run of such a hook.
type Hook struct {
	Runtime  string
	Occasion Occasion

	// Watcher, if set, is the guardctl that is started as the watcher.
	Watcher string

	// InServer says that `guardctl serve` stands in for the hook.
	InServer bool
}

// Answer reads the event and replies. If it has to give up, its work goes on until the process exits.
func (h Hook) Answer(stdin io.Reader, stdout io.Writer) {
	done := make(chan struct{})
	bigstack.Go(func() {
		defer close(done)
		defer func() { _ = recover() }() // a crash exits with 2, which runtimes take for a refusal
		h.answer(stdin, stdout)
	})
	select {
	case <-done:
	case <-time.After(patience):
	}
}

func (h Hook) answer(stdin io.Reader, stdout io.Writer) {
	event, err := hooks.ReadEvent(h.Runtime, stdin, patience)
	if err != nil {
		return
	}
	request := model.Request{Runtime: event.Runtime, Session: event.Session, Dir: event.Dir}
	caller := inspect.Hook
	if h.InServer {
		caller = inspect.Server
	}
	inspector := func() *inspect.Inspector {
		return inspect.New(inspect.Options{Caller: caller, Profiles: hooks.Profiles(), Log: &decisionlog.Log{}, Watcher: h.Watcher})
	}
	switch {
	case h.Occasion == Notes && event.Delivers:
		_ = shield.Collect() // `doctor` checks the directory
		event.Tell(stdout, notes.Take(func() ledger.Key { return inspector().KeyOf(request) }), "")
	case event.IsSubagent: // it starts and ends no session
	case h.Occasion == Start:
		decisionlog.Log{}.MarkFired(event.Runtime) // the session's later calls leave no mark, and the ledger is of one boot
		tellNews(event, inspector().NoteStart(request), stdout)
	case h.Occasion == End:
		inspector().NoteEnd(request)
	}
}

// tellNews tells a new session of the last to be killed in its directory: at once, or else with its first tool result.
func tellNews(event hooks.Event, session ledger.Key, stdout io.Writer) {
	news := why.News(cmp.Or(event.Dir, "."))
	switch {
	case news == "":
	case event.Delivers:
		event.Tell(stdout, []string{news}, news)
	default:
		_ = notes.Leave(session, news) // `guardctl why` still has it
	}
}
