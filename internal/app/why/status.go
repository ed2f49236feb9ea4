package why

import (
	"fmt"

	"github.com/guardctl/guardctl/internal/model"
)

// Judge says what a signal or an exit status alone tells of an end, on an OS. The summary completes "the agent ...".
func Judge(death model.Death, os string) (outcome Outcome, summary string) {
	switch {
	case death.Signal == "INT", death.Signal == "HUP", death.Signal == "PIPE": // Ctrl+C, a closed terminal, a closed pipe
		return Exited, "was ended by SIG" + death.Signal
	case death.Signal != "":
		return Killed, "was killed by SIG" + death.Signal
	case death.Status == nil:
		return Unknown, "has ended, and its signal or status is not known"
	case os == "windows":
		return judgeOnWindows(uint32(*death.Status))
	}
	summary = fmt.Sprintf("exited with status %d", *death.Status)
	switch signal := SignalBehind(*death.Status, os); signal {
	case "":
		return Exited, summary
	case "HUP":
		return Exited, summary + ", which stands for SIGHUP"
	default:
		return LikelyKilled, summary + ", which stands for SIG" + signal
	}
}

// SignalBehind names the signal that launchers and runtimes pass on as an exit status, or returns "".
func SignalBehind(status int, os string) string {
	bus := 7
	if os == "darwin" {
		bus = 10
	}
	return map[int]string{1: "HUP", 3: "QUIT", 4: "ILL", 6: "ABRT", bus: "BUS", 9: "KILL", 11: "SEGV", 15: "TERM"}[status-128]
}

// judgeOnWindows goes by the status, since Windows keeps no other trace of a kill.
func judgeOnWindows(status uint32) (Outcome, string) {
	const controlC = 0xc000013a
	switch {
	case status == controlC:
		return Exited, "was ended by Ctrl+C"
	case status == 1:
		return LikelyKilled, "ended with status 1, which is what taskkill leaves"
	case status == 0xffffffff:
		return LikelyKilled, "ended with status -1, which is what Stop-Process leaves"
	case status == 9, status == 15, status == 128+9, status == 128+15:
		return LikelyKilled, fmt.Sprintf("ended with status %d, which stands for a signal", status)
	case status>>16 == 0xc000:
		return Killed, fmt.Sprintf("crashed with status %#x", status)
	}
	return Exited, fmt.Sprintf("exited with status %d", status)
}
