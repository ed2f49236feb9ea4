package watchdog

import (
	"fmt"
	"os"
	"time"

	"github.com/guardctl/guardctl/internal/app/why"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const (
	textWidth  = 100
	shownAgain = 3 // reports
)

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "guardctl:", termtext.Line(fmt.Sprintf(format, args...)))
}

func (l *life) log(event string, details map[string]any, message string) {
	record := decisionlog.Record{Kind: decisionlog.KindWatchdog, Event: event, Message: message, Process: &l.launched, Details: details}
	if l.isInLedger() {
		record.Request = model.Request{
			Version: model.Version, Runtime: l.session.Runtime, RuntimePID: l.session.PID, Session: l.session.ResumeID(), Dir: l.session.Dir,
		}
	}
	if err := (decisionlog.Log{}).Append(record); err != nil {
		say("%v", err)
	}
}

// explain returns the report on a kill, and logs it.
func (l *life) explain(end ending, left []why.Process) why.Report {
	log, err := why.ReadLog(l.session)
	if err != nil {
		say("%v", err)
	}
	report := why.Explain(l.session, log, &why.Witness{Launched: l.launched, Summary: end.cause})
	report.Left = left

	ended := 0
	for _, p := range left {
		if p.Fate == why.Ended {
			ended++
		}
	}
	details := map[string]any{"status": end.status, "orphans_ended": ended, "orphans_left": len(left) - ended}
	if end.signal != "" {
		details["signal"] = end.signal
	}
	l.log("killed", details, report.Headline())
	return report
}

func show(report why.Report) {
	for _, section := range report.Sections() {
		say("%s", section.Title)
		for _, line := range section.Lines {
			fmt.Fprintln(os.Stderr, " ", termtext.Line(line))
		}
	}
}

func (l *life) reportRestart(next command, restart, limit int, pause time.Duration) {
	message := fmt.Sprintf("restart %d of %d in %v: %s", restart, limit, pause, termtext.Cut(next.text, textWidth))
	say("%s", message)
	l.log("restart", map[string]any{"restart": restart, "limit": limit}, message)
}

func (l *life) reportGivingUp(limit int) {
	message := fmt.Sprintf("not starting it again: the limit is --restart %d", limit)
	say("%s", message)
	l.log("gave_up", map[string]any{"limit": limit}, message)
}

// showAgain is for when a restarted agent has ended. If it took the whole screen, it wiped the reports on those before it.
func (h *host) showAgain(earlier []why.Report) {
	if len(earlier) == 0 || !h.terminal.present() {
		return
	}
	say("earlier in this run, and perhaps wiped from the screen since:")
	for _, report := range earlier[max(0, len(earlier)-shownAgain):] {
		report.Resume = nil
		show(report)
	}
}
