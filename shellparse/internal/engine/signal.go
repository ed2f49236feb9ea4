package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const (
	linuxSignals  = "0 HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
	darwinSignals = "0 HUP INT QUIT ILL TRAP ABRT EMT FPE KILL BUS SEGV SYS PIPE ALRM TERM URG STOP TSTP CONT CHLD TTIN TTOU IO XCPU XFSZ VTALRM PROF WINCH INFO USR1 USR2"

	lastRealTimeSignal = 64
)

// ParseSignal turns a number, or a name in any case with or without "SIG", into
// an effect's signal. Unknown text gives model.UnknownSignal. It returns false for what is no signal.
func (c Context) ParseSignal(text string) (string, bool) {
	if !Known(text) || text == model.UnknownSignal { // so that a signal may be parsed twice
		return model.UnknownSignal, true
	}
	names := strings.Fields(linuxSignals)
	if c.OS() != topology.Linux { // MSYS numbers them as BSD does
		names = strings.Fields(darwinSignals)
	}
	if number, err := strconv.Atoi(text); err == nil {
		if number >= 0 && number < len(names) {
			return names[number], true
		}
		return strconv.Itoa(number), number > 0 && number <= lastRealTimeSignal
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	switch name {
	case "EXIT", "NULL":
		return "0", true
	case "CLD":
		return "CHLD", true
	case "IOT", "POLL", "BREAK":
		return name, true
	}
	return name, slices.Contains(names, name) || strings.HasPrefix(name, "RTMIN") || strings.HasPrefix(name, "RTMAX")
}

// Harmful reports whether a signal may end or stop a process. It steers the
// analysis only: policy gives the verdict.
func Harmful(signal string) bool { return model.HarmfulSignal(signal) }

// ReportPIDs completes h with operands as kill(2) reads them, and reports it. An operand
// may be unknown; one that is no number is passed over. It returns whether every operand finds a target.
func (c Context) ReportPIDs(h Hit, operands ...string) Status {
	var pids, groups []int
	var singles, unknown []string
	status, view := Success, c.Processes()
	for _, operand := range operands {
		pid, err := strconv.ParseInt(strings.TrimSpace(operand), 10, 64)
		switch {
		case !Known(operand):
			unknown = append(unknown, operand)
		case err != nil || pid != int64(int32(pid)):
			status = Failure
		case pid > 0:
			pids, singles = append(pids, int(pid)), append(singles, strconv.Itoa(int(pid)))
		default:
			groups = append(groups, int(pid))
		}
	}
	report := func(by model.SelectorKind, value string, matches []topology.Match) {
		h.By, h.Value, h.Matches = by, value, c.withoutIgnoringShell(h.Signal, matches)
		found := c.Report(h)
		if status == Success && len(h.Matches) == len(matches) {
			status = found
		}
	}
	if len(pids)+len(unknown) > 0 {
		var matches []topology.Match
		for _, pid := range pids {
			c.Spend(1)
			matches = append(matches, view.ByPID(pid)...)
		}
		report(model.ByPID, strings.Join(append(singles, unknown...), " "), matches)
		if len(matches) < len(pids) && len(matches) > 0 { // shells differ on a partial success
			status = Undecided
		}
	}
	for _, group := range groups {
		if group == -1 {
			report(model.ByAll, "-1", c.Processes().ByPID(group))
		} else {
			report(model.ByGroup, strconv.Itoa(-group), c.Processes().ByPID(group))
		}
	}
	return status
}
