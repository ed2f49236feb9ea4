package hooks

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

const statusDenied = 2

// denial has every field that some runtime looks for. Each ignores the others'.
const denial = `{"decision":"block","reason":%[1]s,"permissionDecision":"deny","permissionDecisionReason":%[1]s,` +
	`"permission":"deny","user_message":%[1]s,` +
	`"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%[1]s}}` + "\n"

const cursorDenial = `{"permission":"deny","user_message":%[1]s,"agent_message":%[1]s}` + "\n"

// Reply answers the runtime and returns the hook's exit status. It denies or
// stays silent: it never approves, asks or rewrites.
func (c Call) Reply(decision model.Decision, stdout, stderr io.Writer) (status int) {
	switch {
	case decision.Denied():
		status = c.deny(decision, stdout, stderr)
	case c.sender != nil && c.sender.Reply == adapter.Permission:
		fmt.Fprintln(stdout, adapter.CursorNoObjection)
	}
	for _, warning := range slices.Compact(decision.Warnings) {
		fmt.Fprintln(stderr, "guardctl: warning:", termtext.Block(warning))
	}
	return status
}

func (c Call) deny(decision model.Decision, stdout, stderr io.Writer) int {
	// Several runtimes run the command when exit 2 comes without a reason.
	reason := cmp.Or(decision.Reason, "Blocked by guardctl. Details: guardctl explain --last")
	if c.sender != nil && c.sender.ClipsReason {
		reason = frontLoad(reason, decision)
	}
	switch {
	case c.sender == nil:
		fmt.Fprintf(stdout, "%s\n", settings.Marshal(decision))
	case c.sender.Reply == adapter.Permission:
		fmt.Fprintf(stdout, cursorDenial, settings.Marshal(reason))
		return 0
	default:
		fmt.Fprintf(stdout, denial, settings.Marshal(reason))
		if c.sender.Reply == adapter.ExitZero {
			return 0
		}
	}
	fmt.Fprintln(stderr, reason)
	return statusDenied
}

// frontLoad shortens a reason's first line, so that its second, which says what to run, is not cut off.
// Half of a command could kill the wrong PID, so one that cannot fit is left to `explain`.
func frontLoad(reason string, decision model.Decision) string {
	const kept, leastVerdict, mostVerdict = 256, 40, 120
	if len(reason) <= kept {
		return reason
	}
	verdict, rest, _ := strings.Cut(reason, "\n")
	advice, rest, _ := strings.Cut(rest, "\n")
	details := "Details: guardctl explain --last"
	if decision.ID != "" {
		details = "Details: guardctl explain --id " + decision.ID
	}
	room := kept - len(advice) - len("\n\n")
	if room < leastVerdict || strings.HasSuffix(advice, "lines instead:") {
		return termtext.Cut(verdict, mostVerdict) + "\nNo part of the command ran. The details say what to run instead.\n" + details
	}
	width := min(max(room-len(details), leastVerdict), mostVerdict)
	return strings.Join([]string{termtext.Cut(verdict, width), advice, details, rest}, "\n")
}
