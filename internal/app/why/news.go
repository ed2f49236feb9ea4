package why

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/topology"
)

// newsAge is how long a death is worth telling.
const newsAge = 4 * 24 * time.Hour

// News returns a line about the last session to be killed in a directory, or "". Only one caller gets each.
func News(dir string) string {
	here, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	since := time.Now().Add(-newsAge)
	table := topology.Live(topology.Options{})
	var untold []model.Session
	for _, session := range (ledger.Ledger{}).Reader()(model.SessionQuery{ActiveSince: since}) {
		if mayBeNews(session, since) && !table.Lives(session.PID, session.Birth) && isDir(session.Dir, here) && markTold(session) {
			untold = append(untold, session)
		}
	}
	if len(untold) == 0 {
		return ""
	}
	forgetTold(since)
	log, _ := ReadLog(untold...) // the ledger alone tells the most
	var reports []Report
	for _, session := range untold {
		reports = append(reports, Explain(session, log, nil))
	}
	reports = slices.DeleteFunc(reports, func(r Report) bool { return !r.Outcome.IsDeath() })
	if len(reports) == 0 {
		return ""
	}
	r := reports[LastDeath(reports)]
	return termtext.Line(fmt.Sprintf("guardctl: an earlier session in this directory, %s. %s `guardctl why %s` has more.", r.Headline(), r.Cause(), r.ID))
}

// mayBeNews spares most starts a look at the log, where the system tells of normal exits.
func mayBeNews(session model.Session, since time.Time) bool {
	if session.Death == nil || session.Death.Time.IsZero() {
		return session.LastActive().After(since)
	}
	return !session.Death.IsNormal() && session.Death.Time.After(since)
}

func isDir(path string, dir os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, dir)
}

// MarkTold keeps the next session from being told what its prompt has said.
func (r Report) MarkTold() { markTold(r.session) }

// markTold reports whether this is the first call for a session. Where that cannot be recorded, none is.
func markTold(session model.Session) bool {
	dir, err := toldDir()
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	name := fmt.Sprintf("%d-%d-%d", session.PID, session.Birth, session.Noted.UnixNano())
	mark, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false
	}
	return mark.Close() == nil
}

// forgetTold removes the marks of deaths that are too old to be told again.
func forgetTold(before time.Time) {
	dir, _ := toldDir()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // another hook may have been first
		}
	}
}

func toldDir() (string, error) {
	state, err := config.StateDir()
	return filepath.Join(state, "told"), err
}
