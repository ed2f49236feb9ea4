package advice

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// Widths, in characters.
const (
	commandWidth = 72
	wordsWidth   = 120
	messageWidth = 400
)

// Reason writes a denial. It holds no control character but the newline, and no secret that can be recognised.
func Reason(d model.Decision) string {
	var w writer
	w.masker.Text(termtext.Cut(d.Request.Text, 16<<10)) // to know the secrets that it expands elsewhere

	var tips []string
	all := objections(d)
	for _, o := range head(all, maxObjections) {
		w.headline(w.describe(o))
		w.rows(o.hit, w.whyProtected)
		for _, denial := range head(slices.DeleteFunc(slices.Clone(o.denials[1:]), isBuiltin), maxObjections) {
			w.line("Policy %s adds: %s", denial.Rule, w.sentence(denial.Message))
		}
		tips = append(tips, o.tips()...)
	}
	if len(all) > maxObjections {
		w.headline(plural(len(all)-maxObjections, "one more call.", "more calls."))
	}
	general := slices.DeleteFunc(slices.Clone(d.Denials), func(denial model.Denial) bool { return denial.Effect != nil })
	for _, denial := range head(general, maxObjections) {
		headline, tip := w.describeGeneral(denial, d)
		w.headline(headline)
		tips = append(tips, tip)
	}

	b := findBystanders(d)
	if len(tips) == 0 && len(b.tasks)+len(b.others) == 0 && len(all) > 0 {
		tips = append(tips, all[0].lastResort())
	}
	for i, tip := range tips {
		if tip != "" && slices.Index(tips, tip) == i {
			w.line("%s", tip)
		}
	}
	w.bystanders(b, d.Suggestion)
	w.text.WriteString("Approval and YOLO mode do not lift this.")
	return w.text.String()
}

type writer struct {
	text   strings.Builder
	masker secrets.Masker
}

func (w *writer) line(format string, args ...any) {
	w.text.WriteString(termtext.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (w *writer) headline(text string) {
	if w.text.Len() == 0 {
		w.line("Blocked: %s", text)
	} else {
		w.line("Also blocked: %s", text)
	}
}

// safe masks before it cuts, since half of a secret is not recognised.
func (w *writer) safe(s string, width int) string {
	return termtext.Brief(w.masker.Text(termtext.Cut(s, width+1024)), width)
}

func (w *writer) sentence(s string) string {
	return strings.TrimRight(w.safe(s, messageWidth), ". ") + "."
}

func (w *writer) bystanders(b bystanders, suggestion string) {
	switch {
	case suggestion != "":
		w.line("To %s only the %s that this agent started, run: %s", verb(b.kill), plural(len(b.tasks), "match", "matches"), suggestion)
	case len(b.tasks) > 0:
		w.line("It also matches what this agent started:")
	}
	w.rows(b.tasks, listening)
	if len(b.others) > 0 {
		w.line("It also matches what this agent did not start. If you do mean one of these, kill it by PID:")
		w.rows(b.others, listening)
	}
}

func (w *writer) rows(targets []model.Target, note func(model.Target) string) {
	var block strings.Builder
	table := tabwriter.NewWriter(&block, 0, 0, 2, ' ', 0)
	for _, t := range head(targets, maxRows) {
		pid := strconv.Itoa(t.PID)
		if t.Planned {
			pid = "new"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", pid, w.masker.CommandLine(t.Name, t.Argv, commandWidth), note(t))
	}
	table.Flush()
	for row := range strings.Lines(block.String()) {
		w.line("%s", strings.TrimRight(row, " \n"))
	}
	if len(targets) > maxRows {
		w.line("  and %d more", len(targets)-maxRows)
	}
}

func (w *writer) whyProtected(t model.Target) string {
	if t.Why == "" {
		return roleName(t.Role)
	}
	return roleName(t.Role) + "; " + w.safe(t.Why, wordsWidth)
}

func listening(t model.Target) string {
	if len(t.Ports) == 0 {
		return ""
	}
	var ports []string
	for _, port := range head(t.Ports, maxRows) {
		ports = append(ports, strconv.Itoa(port))
	}
	return "listening on " + strings.Join(ports, ", ")
}

func verb(kill model.Effect) string {
	switch kill.Signal {
	case "", "TERM", "KILL", "INT", "QUIT", model.UnknownSignal:
		return "stop"
	}
	return "signal"
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return strconv.Itoa(n) + " " + many
}

// isBuiltin tells the built-in rules from added ones, whose ids start with their scope and a slash.
func isBuiltin(d model.Denial) bool { return !strings.Contains(d.Rule, "/") }
