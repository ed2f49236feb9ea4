package windows

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/engine/winsys"
)

func isSwitch(arg string) bool { return len(arg) > 1 && (arg[0] == '/' || arg[0] == '-') }

// parseSwitches reads /F, Git Bash's //F and -F alike, in any case, and /F/T as two. Those named
// in valued take the next argument, unless a colon attaches their value. Names are in lower case.
func parseSwitches(args []string, valued ...string) engine.Options {
	var o engine.Options
	for i := 0; i < len(args); i++ {
		if !isSwitch(args[i]) {
			o.Operands = append(o.Operands, args[i])
			continue
		}
		names, value, attached := strings.Cut(strings.TrimLeft(args[i], "/-"), ":")
		for name := range strings.SplitSeq(strings.ToLower(names), "/") {
			o.List = append(o.List, engine.Option{Name: name})
		}
		last := &o.List[len(o.List)-1]
		switch {
		case attached:
			last.Value = value
		case !slices.Contains(valued, last.Name):
		case i+1 < len(args) && !isSwitch(args[i+1]):
			i++
			last.Value = args[i]
		case last.Name != "p": // a password may be left to be asked for
			o.Invalid = args[i]
		}
	}
	return o
}

// aimsHere reports whether a program acts on this computer, given the switch that names another.
func aimsHere(c engine.Call, o engine.Options, name string) bool {
	return !o.Has(name) || winsys.IsLocal(c.Context, o.Value(name))
}

// words is the call as a Windows command line.
func words(c engine.Call) string { return winsys.Join(append([]string{c.Name}, c.Args...)) }

// says is the result of a program that prints some message and ends with a status.
func says(status engine.Status) engine.Result {
	return engine.Result{Out: engine.Text(engine.Unknown), Status: status}
}

// lacksOthers tells a killing program's call of any switch that is not among some names between commas.
func lacksOthers(c engine.Call, o engine.Options, names string) {
	for _, option := range o.List {
		if onWindows(c) && !engine.IsListed(option.Name, names) {
			c.Lacks("/" + option.Name)
		}
	}
}
