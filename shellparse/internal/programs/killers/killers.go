// Package killers models the POSIX programs that signal processes, and those that select as they do.
package killers

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "kill", Run: kill, Traits: engine.Kills | engine.Idle},
	{Names: "pkill", Run: pgrep, Traits: engine.Kills | engine.Unmistakable},
	{Names: "killall", Run: killall, Traits: engine.Kills | engine.Unmistakable},
	{Names: "killall5", Run: killall5, Traits: engine.Kills | engine.Unmistakable},
	{Names: "skill", Run: skill, Traits: engine.MayHarm},
	{Names: "fuser", Run: fuser, Traits: engine.Kills | engine.Unmistakable},
	{Names: "kill-port", Given: killPort, Traits: engine.Kills | engine.Unmistakable, Grammar: "p,port= method= verbose f,force y,yes s,silent q,quiet graceful h,help v,version"},
	{Names: "fkill,fkill-cli", Given: fkill, Traits: engine.Kills | engine.Unmistakable, Grammar: fkillGrammar},
	{Names: "tree-kill", Run: treeKill, Traits: engine.Kills},
	{Names: "start-stop-daemon", Given: startStopDaemon, Traits: engine.Kills | engine.Unmistakable, Grammar: daemonGrammar},
	{Names: "pgrep", Run: pgrep},
	{Names: "pidof", Given: pidof, Grammar: "s,single-shot c,check-root n q x z w o,omit-pid= d,S,separator="},
}

// usageError is the result of a command line that the real program refuses.
func usageError() engine.Result { return engine.Exit(2) }

// refuses reports whether a killing program certainly refuses its options: one misses its value, or is a
// misspelt signal. Any other that the grammar lacks may be another version's, and leaves the target unknown.
func refuses(c engine.Call, options engine.Options) bool {
	name := strings.TrimPrefix(options.Lacked, "-")
	if name == "" || len(name) > 2 && name == strings.ToUpper(name) && engine.Known(name) || engine.IsDigits(name) {
		return options.Invalid != ""
	}
	c.Lacks(options.Lacked)
	return false
}

// takeSignal removes the first argument such as -9 or -HUP among the first count, wherever it stands.
func takeSignal(c engine.Context, args []string, count int, fallback string) (signal string, rest []string) {
	for i, arg := range args[:min(count, len(args))] {
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && (engine.Known(arg) || engine.KnownParts(arg)[0] == "-") {
			if signal, ok := c.ParseSignal(arg[1:]); ok {
				return signal, slices.Delete(slices.Clone(args), i, i+1)
			}
		}
	}
	return fallback, args
}

// failed is the result of a program whose pattern did not compile: it stops, unless the fault is ours.
func failed(c engine.Call, hit engine.Hit, err error) engine.Result {
	if errors.Is(err, posixre.ErrInvalid) {
		return usageError()
	}
	hit.Unresolved = true
	return engine.Exit(c.Report(hit))
}

func pids(matches []topology.Match) []string {
	list := make([]string, len(matches))
	for i, match := range matches {
		list[i] = strconv.Itoa(match.PID())
	}
	return list
}

func numbers(texts []string) (values []int, ok bool) {
	for _, text := range texts {
		value, err := strconv.Atoi(text)
		if err != nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

// readPIDFile returns the first word of each text that a PID file may hold.
func readPIDFile(c engine.Context, file string) engine.Value {
	content, _ := c.ReadFile(file)
	return content.Map(func(text string) string { return append(strings.Fields(text), "")[0] })
}
