package advice

import (
	"strings"

	"github.com/guardctl/guardctl/guard/internal/retry"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// maxQuoted is the longest retry that a reason repeats. For a longer one it gives the changes.
const maxQuoted = 600

// whatToRun says that nothing happened, and gives the command that works.
func (w *writer) whatToRun(offer Offer) {
	nothing := nothingHappened(w.request.Kind)
	lines := strings.Split(strings.TrimRight(offer.Retry.Text, "\n"), "\n")
	switch {
	case offer.Retry.Text == "" && offer.Stop.Text == "":
		w.line("%s", nothing)
	case offer.Retry.Text == "":
		w.line("%s To %s only the matches that are yours, run: %s", nothing, verb(offer.Kill), offer.Stop.Text)
	case !w.mayQuote(offer.Retry.Text):
		w.line("%s Run all of it again, with %s.", nothing, w.changes(offer.Retry.Changes))
	case len(lines) == 1:
		w.line("%s Run instead: %s", nothing, lines[0])
	default:
		w.line("%s Run these %d lines instead:", nothing, len(lines))
		w.text.WriteString(strings.Join(lines, "\n") + "\n")
	}
}

func nothingHappened(kind model.Kind) string {
	switch kind {
	case model.KindFileEdit:
		return "The file was not changed."
	case model.KindSignal:
		return "No signal was sent."
	}
	return "No part of the command ran."
}

// mayQuote reports whether a command can be shown exactly. One that was masked, escaped or cut would run wrongly.
func (w *writer) mayQuote(command string) bool {
	flat := strings.ReplaceAll(command, "\n", " ")
	return len(command) <= maxQuoted && termtext.Line(flat) == flat && w.masker.Text(command) == command
}

func (w *writer) changes(changes []retry.Change) string {
	var parts []string
	for _, change := range changes {
		parts = append(parts, "`"+w.masker.Text(change.New)+"` in place of `"+w.safe(change.Old, wordsWidth)+"`")
	}
	return strings.Join(parts, ", and ")
}

// matches lists what the offered command stops, and what it leaves.
func (w *writer) matches(offer Offer) {
	stopped := offer.stopped()
	switch {
	case len(stopped) == 0:
	case offer.Retry.Text != "" || offer.Stop.Text != "":
		w.line("The command above %ss only:", verb(offer.Kill))
	default:
		w.line("These matches are yours to %s, by PID:", verb(offer.Kill))
	}
	w.rows(stopped, w.whoseAndPorts)
	if len(offer.others) > 0 {
		w.line("It also matches what this agent did not start. Only if the user means one of these, kill it by PID:")
		w.rows(offer.others, w.whoseAndPorts)
	}
}

func verb(kill model.Effect) string {
	if retry.Ends(kill.Signal) {
		return "stop"
	}
	return "signal"
}
