package doctor

import (
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// lastFired returns when a runtime last called the hook, or the zero time. A session's start or first call leaves
// a mark, and its later ones are in the ledger.
func lastFired(runtime string) time.Time {
	last := decisionlog.Log{}.LastFired(runtime)
	if last.IsZero() {
		return last
	}
	for _, session := range (ledger.Ledger{}).Reader()(model.SessionQuery{ActiveSince: last}) {
		if session.Runtime == runtime && session.LastActive().After(last) {
			last = session.LastActive()
		}
	}
	return last
}
