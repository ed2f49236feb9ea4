package inspect

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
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
		return nil
	}
	return func(denied bool) {
		runtime := table.Get(table.Runtime().PID())
		if runtime == nil {
			return
		}
		call := ledger.Call{
			Key:      ledger.Key{PID: runtime.PID(), Birth: runtime.Birth(), Conversation: f.Request.Session},
			Denied:   denied,
			IsLast:   f.Request.EndsSession,
			Describe: table.ThisSession,
			Lives:    table.Lives,
		}
		if f.Request.Kind != model.KindFileEdit { // settings files hold keys
			call.Command = f.Request.Text
		}
		_ = in.ledger().Note(call) // not worth a warning on every command; `doctor` checks the directory
	}
}
