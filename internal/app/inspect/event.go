package inspect

import (
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// Like NoteStart, these read only a request's runtime, session and directory.

// KeyOf returns the key of a request's session, which has no PID if the runtime was not found.
func (in *Inspector) KeyOf(request model.Request) ledger.Key {
	table, err := in.table(request, config.Config{})
	if err != nil {
		return ledger.Key{}
	}
	return keyIn(table, request)
}

// NoteEnd records the end of a conversation in a process that serves several. Any other session ends with its process.
func (in *Inspector) NoteEnd(request model.Request) {
	table, err := in.table(request, config.Config{})
	if err == nil && table.ThisSession().Shared {
		in.ledger().NoteIfKnown(ledger.Call{Key: keyIn(table, request), IsLast: true})
	}
}

// Watch has the watcher follow the session of a request that another inspector has judged.
func (in *Inspector) Watch(request model.Request) {
	if table, err := in.table(request, config.Config{}); err == nil {
		in.note(ledger.Call{}, request, table, func() {})
	}
}
