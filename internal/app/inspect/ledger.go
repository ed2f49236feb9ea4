package inspect

import (
	"cmp"
	"os"
	"sync"

	"github.com/guardctl/guardctl/internal/model"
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
		call := ledger.Call{Denied: denied, IsLast: f.Request.EndsSession, Describe: table.ThisSession, Lives: table.Lives}
		if f.Request.Kind != model.KindFileEdit { // settings files hold keys
			call.Command = f.Request.Text
		}
		call.Key = in.likelyKey(f.Request)
		if in.ledger().NoteIfKnown(call) {
			return
		}
		in.markFired(f.Request)
		runtime := table.Get(table.Runtime().PID())
		if runtime == nil {
			return
		}
		call.Key = ledger.Key{PID: runtime.PID(), Birth: runtime.Birth(), Conversation: f.Request.Session}
		_ = in.ledger().Note(call) // not worth a warning on every command; `doctor` checks the directory
	}
}

// markFired leaves evidence for `doctor`, which learns of a session's later calls from the ledger.
func (in *Inspector) markFired(request model.Request) {
	if in.options.Caller == Hook && in.options.Log != nil {
		in.options.Log.MarkFired(request.Runtime)
	}
}

var ownBirth = sync.OnceValue(func() int64 { return topology.BirthOf(os.Getpid()) })

// likelyKey spares most calls the search for the runtime. A wrapper in between has no file, so it is never taken for one.
func (in *Inspector) likelyKey(request model.Request) ledger.Key {
	if request.RuntimePID == 0 && in.options.Caller == InProcess {
		return ledger.Key{PID: os.Getpid(), Birth: ownBirth(), Conversation: request.Session}
	}
	pid := cmp.Or(request.RuntimePID, os.Getppid())
	return ledger.Key{PID: pid, Birth: topology.BirthOf(pid), Conversation: request.Session}
}
