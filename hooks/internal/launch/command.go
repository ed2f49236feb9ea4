package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/text/shellword"
)

// A Command is the line by which one runtime's settings start the guard.
// It has no "$NAME" in it, which some runtimes would expand or reject.
type Command struct {
	Runtime    string
	Occasion   Occasion
	PowerShell bool // the runtime usually runs it with PowerShell; otherwise with a POSIX shell

	// AnyShell writes it for a POSIX shell, PowerShell and cmd at once.
	AnyShell bool

	// Piped says that PowerShell gets it after a pipe, where only the form for any shell can stand.
	Piped bool

	// FailsClosed says that the runtime itself blocks when a hook dies. Otherwise the line sees to that.
	FailsClosed bool

	// Denial is the JSON for a refusal, with %s for the reason. Without one the reason goes to stderr, with exit 2.
	Denial string

	// NoObjection is the reply for a runtime that does not accept silence.
	NoObjection string
}

const (
	posixStart      = "if [ -x "
	powerShellStart = "if (Test-Path -LiteralPath "
	onPath          = "guardctl"
)

// Line writes the command.
func (c Command) Line(front Front) string {
	switch {
	case c.AnyShell && !strings.ContainsAny(front.Program, "\r\n"): // no path on Windows has those
		return c.anyShell(front)
	case c.PowerShell:
		return c.powerShell(front, false)
	}
	return c.posix(front)
}

func (c Command) arguments(front Front) string {
	return strings.Join(front.argv(c.Runtime, c.Occasion)[1:], " ")
}

// pathArguments are for the guardctl on PATH. An older one would refuse every tool call over an option that it lacks.
func (c Command) pathArguments(front Front) string {
	return c.arguments(Front{Program: onPath, Watch: front.Watch && c.Occasion != ToolCall})
}

// posixCalls writes the branches that call the installed program or the one on PATH.
func (c Command) posixCalls(front Front, before, after string) string {
	program := shellword.QuoteProgram(front.Program)
	return posixStart + program + " ]; then " + before + program + " " + c.arguments(front) + after +
		"; elif command -v " + onPath + " >/dev/null; then " + before + onPath + " " + c.pathArguments(front) + after
}

func (c Command) posix(front Front) string {
	if c.Occasion != ToolCall {
		return c.posixEvent(front)
	}
	calls := c.posixCalls(front, "", " || exit 2")
	if c.FailsClosed {
		calls = c.posixCalls(front, "exec ", "")
	}
	refuse, pass := "echo '"+missing+"' >&2; exit 2", ""
	if c.Denial != "" {
		refuse = "echo '" + fmt.Sprintf(c.Denial, missing) + "'"
	}
	if c.NoObjection != "" {
		pass = " else echo '" + c.NoObjection + "';"
	}
	return calls + "; elif LC_ALL=C grep -Ei '" + front.pattern() + "' >/dev/null; then " + refuse + ";" + pass + " fi"
}

// powerShellCalls is posixCalls for PowerShell.
func (c Command) powerShellCalls(front Front, amongOthers bool, after string) string {
	quote := func(program string) string {
		quoted := shellword.QuotePowerShell(program)
		if amongOthers && strings.Contains(program, "$") {
			return "(" + strings.ReplaceAll(quoted, "$", "$'+'") + ")"
		}
		return quoted
	}
	call := func(program, arguments string) string {
		run := "& " + quote(program) + " " + arguments + after
		if amongOthers {
			run = "if " + pipedPayload + " { " + pipedPayload + " | " + run + " } else { " + run + " }"
		}
		return "{ " + run + " }"
	}
	return powerShellStart + quote(front.Program) + ") " + call(front.Program, c.arguments(front)) +
		" elseif (Get-Command " + onPath + " -ErrorAction Ignore) " + call(onPath, c.pathArguments(front))
}

// powerShell writes the line for PowerShell alone, or its share of the command for any shell, which may follow a pipe.
func (c Command) powerShell(front Front, amongOthers bool) string {
	if c.Occasion != ToolCall {
		return c.powerShellEvent(front, amongOthers)
	}
	payload := "[Console]::In.ReadToEnd()"
	if amongOthers {
		payload = "$(if " + pipedPayload + " { -join " + pipedPayload + " } else { " + payload + " })"
	}
	refuse, pass := "[Console]::Error.WriteLine('"+missing+"'); exit 2", ""
	if c.Denial != "" {
		refuse = "'" + fmt.Sprintf(c.Denial, missing) + "'"
	}
	if c.NoObjection != "" {
		pass = " else { '" + c.NoObjection + "' }"
	}
	return c.powerShellCalls(front, amongOthers, "; if (-not $?) { exit 2 }") +
		" elseif (" + payload + " -match '" + front.pattern() + "') { " + refuse + " }" + pass + "; exit 0"
}

// Owns reports whether line is guardctl's for this occasion: written by any version of Line, or a bare call.
func (c Command) Owns(line string) bool {
	if strings.HasPrefix(line, posixStart) || strings.HasPrefix(line, powerShellStart) || strings.HasPrefix(line, anyShellStart) {
		_, options, callsGuard := strings.Cut(strings.ReplaceAll(line, "'", ""), onPath+" hook "+c.Runtime)
		return callsGuard && occasionOf(options) == c.Occasion
	}
	return c.isBareCall(line)
}

// Works reports whether line starts the guard and passes its answer on.
func (c Command) Works(line string) bool {
	c.AnyShell = strings.HasPrefix(line, anyShellStart)
	c.PowerShell = strings.HasPrefix(line, powerShellStart) && !c.Piped
	if !c.AnyShell && !c.PowerShell && !strings.HasPrefix(line, posixStart) {
		return c.isBareCall(line)
	}
	program := ProgramIn(line)
	return isGuard(program) && line == c.Line(Front{Program: program, KillWords: wordsIn(line), Watch: Watches([]string{line})})
}

// isGuard accepts release names such as guardctl-1.2, and rejects a swap for /bin/true.
func isGuard(program string) bool {
	name := programName(program)
	return strings.HasPrefix(name, "guardctl") || name == "guardhook"
}

// isBareCall recognises `guardctl hook RUNTIME` as people write it by hand.
func (c Command) isBareCall(line string) bool {
	program, rest := shellword.Cut(strings.TrimPrefix(strings.TrimSpace(line), "exec "))
	arguments := strings.Fields(strings.TrimSuffix(rest, "|| exit 2"))
	return isGuard(program) && slices.Equal(arguments, Front{Program: program, Watch: Watches(arguments)}.argv(c.Runtime, c.Occasion)[1:])
}

// Argv returns the arguments that run line as the runtime would.
func (c Command) Argv(line string) []string {
	if c.PowerShell {
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", line}
	}
	return []string{"sh", "-c", line}
}
