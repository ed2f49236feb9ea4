package doctor

import (
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/store/ledger"
)

// lastFired returns when a runtime last called the hook for a tool, or the zero time. A call that opens
// a session leaves a mark. Later ones are in the ledger, as are all of a session that a start event opened.
func lastFired(runtime string) time.Time {
	marked := decisionlog.Log{}.LastFired(runtime)
	last := marked
	for _, session := range (ledger.Ledger{}).Reader()(model.SessionQuery{ActiveSince: marked}) {
		usesHook := !marked.IsZero() || !session.AnnouncedAt.IsZero()
		if usesHook && session.Runtime == runtime && len(session.Commands) > 0 && session.LastActive().After(last) {
			last = session.LastActive()
		}
	}
	return last
}
