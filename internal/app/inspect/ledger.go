package inspect

import (
	"cmp"
	"os"
	"sync"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/topology"
)

// ledger is the one beside the log.
func (in *Inspector) ledger() ledger.Ledger {
	if in.options.Log == nil {
		return ledger.Ledger{}
	}
	return ledger.Ledger{Dir: in.options.Log.Dir}
}

// sessionNoter returns the function that records a request's call, or nil where nothing is to be written.
func (in *Inspector) sessionNoter(f Findings) func(denied bool) {
	table := f.Processes
	if in.options.Log == nil || table == nil || table.Recorded() || f.Request.Kind == model.KindSignal { // the firewall asks about those
		in.markFired(f.Request)
		return nil
	}
	return func(denied bool) {
		call := ledger.Call{Denied: denied, IsLast: f.Request.EndsSession}
		if f.Request.Kind != model.KindFileEdit { // settings files hold keys
			call.Command = f.Request.Text
		}
		if shell := table.PersistentShell(); shell != nil && !shell.Planned() {
			call.Shell = shell.ID()
		}
		in.note(call, f.Request, table, func() { in.markFired(f.Request) })
	}
}

// NoteStart records a session-start event, of which only the runtime, the session and the directory are read.
// It returns the session's key, which has no PID if the runtime was not found.
func (in *Inspector) NoteStart(request model.Request) ledger.Key {
	table, err := in.table(request, config.Config{})
	if err != nil || table.Recorded() {
		return ledger.Key{}
	}
	return in.note(ledger.Call{IsStart: true}, request, table, func() {}) // it does not show that tool calls are guarded
}

// note writes a call to the ledger, and then sees to the other layers. It calls searching if the session is new, or behind a wrapper.
func (in *Inspector) note(call ledger.Call, request model.Request, table *topology.Table, searching func()) ledger.Key {
	key, isNoted := in.write(call, request, table, searching)
	attend := func() {
		if isNoted && in.options.Watcher != "" {
			in.summonWatcher()
		}
		if isHook(in.options.Caller) && !call.IsLast {
			shield.Keep(table) // last, so that a new watcher is protected too
		}
	}
	if in.options.Later != nil {
		in.options.Later(attend)
	} else {
		attend()
	}
	return key
}

func (in *Inspector) summonWatcher() {
	if in.options.Caller == Server {
		summon.WatcherApart(in.options.Watcher)
	} else {
		summon.Watcher(in.options.Watcher)
	}
}

func (in *Inspector) write(call ledger.Call, request model.Request, table *topology.Table, searching func()) (key ledger.Key, isNoted bool) {
	call.Describe = table.ThisSession
	call.Lives = table.Lives
	call.Watched = in.options.Watcher != ""
	call.Key = in.likelyKey(request)
	if in.ledger().NoteIfKnown(call) {
		return call.Key, true
	}
	searching()
	call.Key = keyIn(table, request)
	if call.Key == (ledger.Key{}) {
		return call.Key, false
	}
	return call.Key, in.ledger().Note(call) == nil // not worth a warning on every command; `doctor` checks the directory
}

// keyIn returns the key of a request's session, which is empty if the table lacks the runtime.
func keyIn(table *topology.Table, request model.Request) ledger.Key {
	runtime := table.Get(table.Runtime().PID())
	if runtime == nil {
		return ledger.Key{}
	}
	return ledger.Key{PID: runtime.PID(), Birth: runtime.Birth(), Conversation: request.Session}
}

// markFired leaves evidence for `doctor`, which learns of a session's later calls from the ledger.
func (in *Inspector) markFired(request model.Request) {
	if isHook(in.options.Caller) && in.options.Log != nil {
		in.options.Log.MarkFired(request.Runtime)
	}
}

var (
	ownBirth    = sync.OnceValue(func() int64 { return topology.BirthOf(os.Getpid()) })
	parentBirth = sync.OnceValue(func() int64 { return topology.BirthOf(os.Getppid()) }) // a server ends with its parent
)

// likelyKey spares most calls the search for the runtime. A wrapper in between has no file, so it is never taken for one.
func (in *Inspector) likelyKey(request model.Request) ledger.Key {
	if request.RuntimePID == 0 && in.options.Caller == InProcess {
		return ledger.Key{PID: os.Getpid(), Birth: ownBirth(), Conversation: request.Session}
	}
	parent := os.Getppid()
	pid := cmp.Or(request.RuntimePID, parent)
	if pid == parent && in.options.Caller == Server {
		return ledger.Key{PID: pid, Birth: parentBirth(), Conversation: request.Session}
	}
	return ledger.Key{PID: pid, Birth: topology.BirthOf(pid), Conversation: request.Session}
}
