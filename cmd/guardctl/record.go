package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// How much of a record is printed. --json has it all.
const (
	shownEffects = 20
	shownGaps    = 20
	shownTargets = 12
	commandWidth = 60
	textWidth    = 200
)

// printRecord explains a decision or an event: the verdict first, then the evidence.
func printRecord(p printer, r decisionlog.Record) {
	p.line(outcome(r), span{plain, "  "}, span{bold, termtext.Brief(subject(r), textWidth)})
	if r.ID != "" {
		context := []string{r.ID, r.Time.Local().Format(time.DateTime), r.Request.Runtime, r.Request.Session, r.Request.Tool, r.Request.Dir}
		p.line(span{faint, "logged as " + strings.Join(slices.DeleteFunc(context, isEmpty), ", ")})
	}
	printEvent(p, r)
	if r.Verdict != "" && len(r.Effects)+len(r.Gaps)+len(r.Failures) == 0 {
		p.linef("No effect on any process was found.")
	}

	order := effectOrder(r.Decision)
	for _, i := range order[:min(len(order), shownEffects)] {
		p.line()
		printEffect(p, i, r.Effects[i], ofEffect(r.Denials, &i), ofEffect(r.PolicyWarnings, &i))
	}
	if len(order) > shownEffects {
		p.line()
		p.linef("%d more effects are left out; --json has them all.", len(order)-shownEffects)
	}
	printGeneral(p, r.Decision)

	if r.Reason != "" {
		p.line()
		p.line(span{bold, "The agent is told:"})
		p.block("  ", r.Reason)
	}
	if r.Retry != "" && !strings.Contains(r.Reason, r.Retry) {
		p.line()
		p.line(span{bold, "The whole command, with the kill replaced:"})
		p.block("  ", r.Retry)
	}
	if r.Shortened {
		p.line()
		p.line(span{faint, "Long text or long lists were cut when this was logged."})
	}
}

func outcome(r decisionlog.Record) span {
	switch {
	case r.Kind == decisionlog.KindFirewall && r.Denied():
		return span{red, "BLOCK"}
	case r.Denied():
		return span{red, "DENY"}
	case len(r.PolicyWarnings) > 0:
		return span{yellow, "WARN"}
	case r.Verdict == model.Allow:
		return span{green, "ALLOW"}
	}
	return span{yellow, "EVENT"}
}

// subject is what a record is about, in one line.
func subject(r decisionlog.Record) string {
	request := r.Request
	switch {
	case r.Message != "":
		return r.Message
	case request.Kind == model.KindSignal:
		return fmt.Sprintf("signal %s to %d", cmp.Or(request.Signal, "TERM"), request.PID)
	case request.Kind == model.KindFileEdit && request.Delete:
		return "delete " + request.Path
	case request.Kind == model.KindFileEdit:
		return "edit " + request.Path
	case request.Text == "" && len(r.Failures) > 0:
		return r.Failures[0].Message
	case request.Text == "" && len(r.Effects) > 0:
		return r.Effects[0].Words
	}
	return cmp.Or(request.Text, r.Event)
}

func printEvent(p printer, r decisionlog.Record) {
	var rows [][]span
	if r.Event != "" {
		rows = append(rows, field("event", r.Event))
	}
	if r.Process != nil {
		rows = append(rows, field("process", fmt.Sprintf("%d  %s", r.Process.PID, commandLine(r.Process.Name, r.Process.Argv, textWidth))))
	}
	for _, key := range slices.Sorted(maps.Keys(r.Details)) {
		detail := r.Details[key]
		if number, ok := detail.(float64); ok {
			detail = strconv.FormatFloat(number, 'f', -1, 64)
		}
		rows = append(rows, field(key, fmt.Sprint(detail)))
	}
	p.table("  ", rows)
}

// effectOrder lists the effects' indexes in order, or first those that a rule objects to, if not all will be shown.
func effectOrder(d model.Decision) []int {
	denied := make([]bool, len(d.Effects))
	for _, denial := range slices.Concat(d.Denials, d.PolicyWarnings) {
		if denial.Effect != nil {
			denied[*denial.Effect] = true
		}
	}
	var first, rest []int
	for i := range d.Effects {
		if denied[i] || len(d.Effects) <= shownEffects {
			first = append(first, i)
		} else {
			rest = append(rest, i)
		}
	}
	return append(first, rest...)
}

// ofEffect returns the objections to an effect, or for nil those to the request as a whole.
func ofEffect(objections []model.Denial, effect *int) []model.Denial {
	return slices.DeleteFunc(slices.Clone(objections), func(denial model.Denial) bool {
		if denial.Effect == nil || effect == nil {
			return denial.Effect != effect
		}
		return *denial.Effect != *effect
	})
}

func printEffect(p printer, index int, e model.Effect, denials, warnings []model.Denial) {
	const indent = "   "
	labelled := func(label string, value span) { p.line(span{faint, fmt.Sprintf("%s%-8s", indent, label)}, value) }

	p.line(span{plain, fmt.Sprintf("%d. ", index+1)}, span{bold, termtext.Brief(e.Words, textWidth)})
	labelled("effect", span{plain, describeEffect(e)})
	labelled("route", span{plain, describeRoute(e.Route, e.Origin)})

	var protected []int
	for _, denial := range denials {
		protected = append(protected, denial.PIDs...)
	}
	rows := targetRows(e.Targets, protected)
	for i, row := range rows {
		label := span{faint, "      "}
		if i == 0 {
			label.text = "hits  "
		}
		rows[i] = append([]span{label}, row...)
	}
	p.table(indent, rows)
	switch {
	case len(e.Targets) > shownTargets:
		labelled("", span{plain, fmt.Sprintf("and %d more", len(e.Targets)-shownTargets)})
	case !e.Resolved && len(e.Targets) > 0:
		labelled("", span{plain, "and perhaps others that cannot be worked out"})
	case e.Action == model.ActionForkBomb || e.Action == model.ActionTamper || len(e.Targets) > 0:
	case !e.Resolved:
		labelled("hits", span{yellow, "cannot be worked out"})
	default:
		labelled("hits", span{plain, "nothing that is running"})
	}

	for _, denial := range denials {
		labelled("rule", span{red, denial.Rule + ": " + denial.Message})
	}
	for _, warning := range warnings {
		labelled("warning", span{yellow, warning.Rule + ": " + warning.Message})
	}
	if len(denials)+len(warnings) == 0 {
		labelled("rule", span{plain, "none objects"})
	}
}

func describeEffect(e model.Effect) string {
	what := strings.TrimSpace(strings.ReplaceAll(string(e.Action), "_", " ") + " " + e.Signal)
	switch {
	case e.Action == model.ActionTamper:
		return what + ": " + termtext.Cut(e.Selector.Value, textWidth)
	case e.Selector.Kind == "":
		return what
	case e.Selector.Kind == model.ByAll:
		return what + ", to everything"
	case e.Selector.Value == "":
		return fmt.Sprintf("%s, by %s", what, e.Selector.Kind)
	}
	return fmt.Sprintf("%s, by %s %s", what, e.Selector.Kind, termtext.Cut(e.Selector.Value, commandWidth))
}

func describeRoute(route []model.Step, origin model.Origin) string {
	var steps []string
	for _, step := range route {
		place := step.File
		if step.Line > 1 || step.Line > 0 && place != "" {
			place = strings.TrimSpace(fmt.Sprintf("%s line %d", place, step.Line))
		}
		if place != "" {
			place = " (" + place + ")"
		}
		steps = append(steps, termtext.Cut(step.Via, commandWidth)+place)
	}
	source := "typed"
	if origin == model.OnDisk {
		source = "already on disk"
	}
	if len(steps) == 0 {
		return source
	}
	return strings.Join(steps, " > ") + "; " + source
}

func targetRows(targets []model.Target, protected []int) [][]span {
	targets = slices.Clone(targets)
	model.SortTargets(targets, protected)
	var rows [][]span
	for _, t := range targets[:min(len(targets), shownTargets)] {
		pid, role := strconv.Itoa(t.PID), span{plain, string(t.Role)}
		if t.Planned {
			pid = "new"
		}
		if t.Role == model.RoleOther && t.Owner == model.OwnerPeer {
			role.text = "a peer's"
		}
		if t.Role == model.RoleOther && t.Owner == model.OwnerEnded {
			role.text = "leftover"
		}
		if slices.Contains(protected, t.PID) {
			role.style = red
		}
		rows = append(rows, []span{{plain, pid}, role, {plain, commandLine(t.Name, t.Argv, commandWidth)}, {faint, termtext.Cut(t.Why, textWidth)}})
	}
	return rows
}

// printGeneral prints the gaps, the failures that are not gaps too, and the denials and warnings that belong to no effect.
func printGeneral(p printer, d model.Decision) {
	var rows [][]span
	shown := map[string]bool{} // messages, which a denial need not repeat
	for _, gap := range d.Gaps[:min(len(d.Gaps), shownGaps)] {
		unread := "what was left unread names no kill"
		if gap.NamesKill {
			unread = "what was left unread names a kill"
		}
		rows = append(rows, field("gap", string(gap.Cause)+": "+gap.Message), field("", describeRoute(gap.Route, gap.Origin)+"; "+unread))
		shown[gap.Message] = true
	}
	if len(d.Gaps) > shownGaps {
		rows = append(rows, field("gap", fmt.Sprintf("and %d more; --json has them all", len(d.Gaps)-shownGaps)))
	}
	for _, failure := range d.Failures {
		if !shown[failure.Message] {
			rows = append(rows, field("failure", string(failure.Kind)+": "+failure.Message))
		}
		shown[failure.Message] = true
	}
	for _, denial := range ofEffect(d.Denials, nil) {
		text := denial.Rule
		if !shown[denial.Message] {
			text += ": " + denial.Message
		}
		rows = append(rows, []span{{faint, "rule"}, {red, text}})
	}
	for _, warning := range ofEffect(d.PolicyWarnings, nil) {
		rows = append(rows, []span{{faint, "warning"}, {yellow, warning.Rule + ": " + warning.Message}})
	}
	if len(rows) > 0 {
		p.line()
		p.table("", rows)
	}
}

func field(label, value string) []span { return []span{{faint, label}, {plain, value}} }

// commandLine shows a process in at most width characters, with its secrets masked.
func commandLine(name string, argv []string, width int) string {
	return new(secrets.Masker).CommandLine(name, argv, width)
}

func isEmpty(s string) bool { return s == "" }
