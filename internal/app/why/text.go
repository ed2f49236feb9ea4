package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const (
	shownProcesses = 8
	textWidth      = 100
)

// A Section is a part of a report for people: a line, and those that go below it. The text is not yet safe for a terminal.
type Section struct {
	Title string
	Lines []string
}

// Headline says in a line what ended, and how.
func (r Report) Headline() string {
	if r.witness != nil {
		return fmt.Sprintf("%s (PID %d) %s", r.witness.Launched.Name, r.witness.Launched.PID, r.Summary)
	}
	return fmt.Sprintf("%s (PID %d) %s", cmp.Or(r.Runtime, "the agent"), r.PID, r.Summary)
}

// Sections is the whole report. The command that resumes the conversation comes last.
func (r Report) Sections() []Section {
	sections := []Section{{Title: r.Headline(), Lines: r.whereAndWhen()}}
	add := func(title string, lines []string) {
		if len(lines) > 0 {
			sections = append(sections, Section{title, lines})
		}
	}
	add("known:", r.Known)
	add("likely:", r.Likely)
	add("its last commands:", r.commandLines())
	add("the last decisions (for one in full, run `guardctl explain --id ID`):", entryLines(r.Decisions))
	add("what guardctl saw and stopped:", entryLines(r.Events))
	sections = slices.Concat(sections,
		r.leftAs(Ended, "ended what it left running"),
		r.leftAs(Spared, "spared what others may be using"),
		r.leftAs(Survived, "could not end"),
		r.leftAs(Running, "left running (`guardctl clean` ends leftovers)"),
	)
	switch {
	case r.Resume == nil:
	case r.Resume.Incomplete:
		add("to resume the conversation, fill in what is masked (***) or cut (...):", []string{r.Resume.Command})
	default:
		add("to resume the conversation:", []string{r.Resume.Command})
	}
	return sections
}

func (r Report) whereAndWhen() []string {
	if r.session.Noted.IsZero() {
		return nil
	}
	line := "session " + r.ID
	if r.Dir != "" {
		line += " in " + r.Dir
	}
	line += ", from " + clock(r.Started)
	if !r.Time.IsZero() {
		line += " to " + clock(r.Time)
	}
	return []string{line}
}

func (r Report) commandLines() []string {
	var lines []string
	for _, command := range r.Commands {
		line := clock(command.Time) + "  " + termtext.Cut(command.Text, textWidth)
		if command.Denied {
			line += "  (refused)"
		}
		lines = append(lines, line)
	}
	return lines
}

func entryLines(entries []Entry) []string {
	var lines []string
	for _, e := range entries {
		if e.Verdict == "" {
			lines = append(lines, clock(e.Time)+"  "+e.Text)
			continue
		}
		lines = append(lines, fmt.Sprintf("%s  %s  %-*s  %s", clock(e.Time), e.ID, len(model.Allow), e.Verdict, termtext.Cut(e.Text, textWidth)))
	}
	return lines
}

func (r Report) leftAs(fate Fate, title string) []Section {
	var names []string
	for _, p := range r.Left {
		if p.Fate != fate {
			continue
		}
		name := fmt.Sprintf("%s (%d)", p.Name, p.PID)
		for _, port := range p.Ports {
			name += fmt.Sprintf(" :%d", port)
		}
		names = append(names, name)
	}
	if more := len(names) - shownProcesses; more > 0 {
		names = append(names[:shownProcesses], fmt.Sprintf("and %d more", more))
	}
	if len(names) == 0 {
		return nil
	}
	return []Section{{Title: title + ": " + strings.Join(names, ", ")}}
}

// Cause is the best that is known or likely about the end, as a sentence, or else empty.
func (r Report) Cause() string {
	switch {
	case len(r.Likely) > 0:
		return "Likely cause: " + r.Likely[0] + "."
	case r.Sender != nil:
		return fmt.Sprintf("The signal came from %s (PID %d).", r.Sender.Name, r.Sender.PID)
	}
	return ""
}

// Prompt tells a resumed model, in one line, what ended it.
func (r Report) Prompt() string {
	parts := []string{"[guardctl] The process that runs you " + r.Summary + ", and this conversation has been resumed.", r.Cause()}
	if r.Sender == nil {
		parts = append(parts, "If a command of yours did that, do not run it again as it is: find out why first.")
	}
	if slices.ContainsFunc(r.Left, func(p Process) bool { return p.Fate == Ended }) {
		parts = append(parts, "What you had running has been stopped.")
	}
	parts = append(parts, "If you were in the middle of work, check how far it got and go on; if not, wait for the user.")
	return termtext.Line(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
}
