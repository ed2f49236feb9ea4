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
// Its first line is the verdict and its second what to run, since some runtimes cut the rest off.
func Reason(d model.Decision, offer Offer) string {
	w := writer{request: d.Request, madeUp: offer.MadeUp}
	w.masker.Text(termtext.Cut(d.Request.Text, 16<<10)) // to know the secrets that it expands elsewhere

	var tips []string
	all := objections(d)
	for _, o := range head(all, maxObjections) {
		w.headline(w.describe(o), offer)
		if len(o.hit) > 0 {
			w.line("It would hit:")
		}
		w.rows(o.hit, w.whyProtected)
		for _, denial := range head(slices.DeleteFunc(slices.Clone(o.denials[1:]), isBuiltin), maxObjections) {
			w.line("Policy %s adds: %s", denial.Rule, w.sentence(denial.Message))
		}
		tips = append(tips, w.tips(o, offer)...)
	}
	if len(all) > maxObjections {
		w.headline(plural(len(all)-maxObjections, "one more call.", "more calls."), offer)
	}
	general := slices.DeleteFunc(slices.Clone(d.Denials), func(denial model.Denial) bool { return denial.Effect != nil })
	for _, denial := range head(general, maxObjections) {
		headline, tip := w.describeGeneral(denial, d)
		w.headline(headline, offer)
		tips = append(tips, tip)
	}

	if len(tips) == 0 && len(offer.own)+len(offer.others) == 0 && offer.Retry.Text == "" && len(all) > 0 {
		tips = append(tips, all[0].lastResort())
	}
	w.matches(offer)
	for i, tip := range tips {
		if tip != "" && slices.Index(tips, tip) == i {
			w.line("%s", tip)
		}
	}
	w.text.WriteString("Approval and YOLO mode do not lift this.")
	return w.text.String()
}

type writer struct {
	text    strings.Builder
	masker  secrets.Masker
	request model.Request
	madeUp  func(pid int) bool
}

func (w *writer) line(format string, args ...any) {
	w.text.WriteString(termtext.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (w *writer) headline(text string, offer Offer) {
	if w.text.Len() > 0 {
		w.line("Also blocked: %s", text)
		return
	}
	w.line("Blocked: %s", text)
	w.whatToRun(offer)
}

// safe masks before it cuts, since half of a secret is not recognised.
func (w *writer) safe(s string, width int) string {
	return termtext.Brief(w.masker.Text(w.withoutMadeUp(termtext.Cut(s, width+1024))), width)
}

// withoutMadeUp takes out the PIDs that the analyser gave to the command's own processes.
func (w *writer) withoutMadeUp(s string) string {
	if w.madeUp == nil {
		return s
	}
	for number := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < '0' || r > '9' }) {
		if pid, _ := strconv.Atoi(number); w.madeUp(pid) && !strings.Contains(w.request.Text, number) {
			s = strings.ReplaceAll(s, number, "<new>")
		}
	}
	return s
}

func (w *writer) sentence(s string) string {
	return strings.TrimRight(w.safe(s, messageWidth), ". ") + "."
}

func (w *writer) rows(targets []model.Target, note func(model.Target) string) {
	var block strings.Builder
	table := tabwriter.NewWriter(&block, 0, 0, 2, ' ', 0)
	for _, t := range head(targets, maxRows) {
		pid := strconv.Itoa(t.PID)
		command := w.masker.CommandLine(t.Name, t.Argv, commandWidth)
		if t.Planned {
			pid = "new"
			command = w.safe(strings.Join(t.Argv, " "), commandWidth)
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", pid, command, note(t))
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
		return w.whose(t)
	}
	return w.whose(t) + "; " + w.safe(t.Why, wordsWidth)
}

func (w *writer) whoseAndPorts(t model.Target) string {
	if len(t.Ports) == 0 {
		return w.whose(t)
	}
	var ports []string
	for _, port := range head(t.Ports, maxRows) {
		ports = append(ports, strconv.Itoa(port))
	}
	return w.whose(t) + "; listening on " + strings.Join(ports, ", ")
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return strconv.Itoa(n) + " " + many
}

// isBuiltin tells the built-in rules from added ones, whose ids start with their scope and a slash.
func isBuiltin(d model.Denial) bool { return !strings.Contains(d.Rule, "/") }
