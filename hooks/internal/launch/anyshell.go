package launch

import (
	"fmt"
	"strings"
)

// The command for any shell has a line for each, and one to end with:
//
//	set hookinput='"'\'' <# ' #" & CMD & rem "
//	#>; POWERSHELL; exit 0; <#
//	hook() { POSIX; } #>
//	hook
//
// All three have a silent `set`, and differ on where its quotes end. cmd goes on after it, and never reads a second line.
// PowerShell skips from <# to #>, and a POSIX shell from # to the end of the line.
//
// Cursor pastes the command after a pipe in PowerShell, where `set` keeps what is piped in, and elsewhere
// before a here-document, which the last line takes.
const (
	anyShellStart = `set hookinput='"'\'' <# ' #" & `
	posixFunction = "hook() { "
	pipedPayload  = "(Get-Variable hookinput* -ValueOnly)"
)

func (c Command) anyShell(front Front) string {
	return anyShellStart + c.cmd(front) + ` & rem "` + "\n" +
		"#>; " + c.powerShell(front, true) + "; <#\n" +
		posixFunction + c.posix(front) + "; } #>\n" +
		"hook"
}

// posixPart returns the POSIX line in a command for any shell, and any other command as it is.
func posixPart(line string) string {
	if strings.HasPrefix(line, anyShellStart) {
		_, line, _ = strings.Cut(line, "\n"+posixFunction)
	}
	return line
}

// cmdCalls is posixCalls for cmd. What comes after a call must exit.
func (c Command) cmdCalls(front Front, after string) string {
	program := quoteCmd(front.Program)
	installed := "(if exist " + program + " (" + program + " " + c.arguments(front) + after + ")) & "
	if strings.Contains(installed, "$") { // cmd has no way to split a "$NAME"
		installed = ""
	}
	return installed + "(where " + onPath + " >nul 2>nul && (" + onPath + " " + c.pathArguments(front) + after + "))"
}

func (c Command) cmd(front Front) string {
	if c.Occasion != ToolCall {
		return c.cmdEvent(front)
	}
	refuse, pass := "echo "+strings.NewReplacer("(", "^(", ")", "^)").Replace(missing)+" 1>&2 & exit 2", "exit 0"
	if c.Denial != "" {
		refuse = "echo " + fmt.Sprintf(c.Denial, missing) + "& exit 0"
	}
	if c.NoObjection != "" {
		pass = "(echo " + c.NoObjection + "& exit 0)"
	}
	// findstr has no groups, so a word counts wherever it is in the payload.
	words := `"\<` + strings.ReplaceAll(front.alternatives(), "|", `\> \<`) + `\>"`
	return c.cmdCalls(front, " && exit 0 || exit 2") + " & (findstr /i /r " + words + " >nul || " + pass + ") & " + refuse
}

// quoteCmd leaves a plain path bare, since some runtimes escape quotes in a way that cmd does not know.
func quoteCmd(path string) string {
	path = strings.ReplaceAll(path, "/", `\`)
	if !strings.ContainsAny(path, " \t&|<>()^%!,;=\"") {
		return path
	}
	return `"` + path + `"`
}
