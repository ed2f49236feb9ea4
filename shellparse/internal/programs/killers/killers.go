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

// Lookup finds a program by name.
func Lookup(name string) engine.Program {
	switch name {
	case "kill":
		return kill
	case "pkill", "pgrep":
		return pgrep
	case "killall":
		return killall
	case "killall5":
		return killall5
	case "skill":
		return skill
	case "pidof":
		return pidof
	case "fuser":
		return fuser
	case "kill-port":
		return killPort
	case "fkill", "fkill-cli":
		return fkill
	case "start-stop-daemon":
		return startStopDaemon
	}
	return nil
}

// usageError is the result of a command line that the real program refuses.
func usageError() engine.Result { return engine.Exit(2) }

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

// signalOption applies an option that names the signal.
func signalOption(c engine.Context, options engine.Options, name, fallback string) (string, bool) {
	if options.Has(name) {
		return c.ParseSignal(options.Value(name))
	}
	return fallback, true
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

// list splits an option's values, each of which may be a list itself.
func list(values []string) []string {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' })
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
