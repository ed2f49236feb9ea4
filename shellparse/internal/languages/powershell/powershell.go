// Package powershell evaluates PowerShell abstractly.
//
// Values are objects, as in PowerShell itself. Processes and connections come from the process table, so
// a pipeline is followed through its filters to the processes that reach Stop-Process, Kill or Terminate.
// A cmdlet or member that is not modelled gives an unknown value and changes nothing.
package powershell

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell/syntax"
	"github.com/guardctl/guardctl/topology"
)

// Lookup returns the model of PowerShell's launcher, or nil for another name.
func Lookup(name string) engine.Program {
	switch name {
	case "pwsh", "powershell", "pwsh-preview":
		return launch
	}
	return nil
}

// Evaluate is the language's front end.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	if c.OS() != topology.Windows && c.Self.Planned() && c.Self.Name() == "powershell" {
		c.Self = c.Self.Exec(append([]string{"pwsh"}, c.Self.Argv()[1:]...))
	}
	return edition{}.evaluate(c, source)
}

// An edition says which PowerShell runs.
type edition struct {
	desktop bool // Windows PowerShell 5.1
	foreign bool // a Windows program started from WSL, which sees none of the table's processes
}

func (e edition) evaluate(c engine.Context, source engine.Source) engine.Result {
	script, err := parse(c, source)
	if err != nil {
		return c.Unparsed(source, err)
	}
	f := frame{session: &session{edition: e, unread: c.Unread}, scope: interp.NewScope(source.Path)}
	f.global = f.scope
	status := engine.Undecided
	language := &interp.Language{Own: f.own, TrueText: "True", FalseText: "False", JoinsTuples: true}
	interp.Run(c, language, source, func(m *interp.Machine) {
		f.Machine = m
		if shell := c.Persistent(); shell != nil {
			f.resume(closure{script, c.Home()}, shell.Before)
		} else {
			f.Isolated(func() {
				f.call(closure{script, c.Home()}, call{args: commandLineArguments(source.Args), input: f.lines(c.Stdin.Rest())})
			})
		}
		if !f.mayExit {
			status = f.status()
		}
	})
	return engine.Result{Out: engine.Text(f.console.String()), Status: status}
}

func parse(c engine.Context, source engine.Source) (*syntax.Block, error) {
	return engine.Parsed(c, source, func() (*syntax.Block, error) { return syntax.Parse(source.Text) })
}

// commandLineArguments reads the arguments after -File as a script's.
func commandLineArguments(words []string) []argument {
	args := make([]argument, len(words))
	for i, word := range words {
		name, attached, hasValue := strings.Cut(strings.TrimPrefix(word, "-"), ":")
		switch {
		case !strings.HasPrefix(word, "-") || name == "" || engine.IsDigits(name[:1]):
			args[i].value = word
		case !hasValue:
			args[i].name = name
		case strings.EqualFold(strings.TrimPrefix(attached, "$"), "false"):
			args[i] = argument{name, false}
		default:
			args[i] = argument{name, attached}
		}
	}
	return args
}

// lines cuts text at any kind of line end. A line with an unknown part may be any number of them.
func (f frame) lines(text value) list {
	return f.Elements(interp.Map(text, func(text value) value {
		lines := interp.Lines(strings.ReplaceAll(strings.ReplaceAll(f.Text(text), "\r\n", "\n"), "\r", "\n"), false)
		return array(interp.Transform(f.Items(lines), func(i *item) { i.Many = isUnknown(i.Value) }))
	}))
}

// render is the text that output becomes, with every line that may be in it.
func (f frame) render(output list) string {
	var text strings.Builder
	for _, v := range f.leaves(output) {
		if is[process](v) || is[*object](v) {
			v = unknown
		}
		if text.Len() <= engine.MaxValueBytes {
			text.WriteString(f.flat(v) + "\n")
		}
	}
	return engine.Bounded(text.String())
}

func launch(c engine.Call) engine.Result {
	onWindows := c.OS() == topology.Windows
	e := edition{foreign: !onWindows && strings.HasSuffix(strings.ToLower(c.Self.Program()), ".exe")}
	e.desktop = c.Name == "powershell" && (onWindows || e.foreign)
	inline := func(text string, args ...string) engine.Result {
		if text == "-" {
			text = c.Stdin.ReadAll()
		}
		return c.Inline(engine.Source{Dialect: model.PowerShell, Name: c.Name, Text: text, Args: args}, e.evaluate)
	}
	for args := c.Args; len(args) > 0; args = args[1:] {
		option, rest := launcherOption(args[0], e.desktop), args[1:]
		switch {
		case option == "" && e.desktop:
			return inline(strings.Join(args, " "))
		case option == "":
			option, rest = "file", args
		case option == "flag":
			continue
		case option == "help" || len(rest) == 0:
			return engine.Unmodelled()
		}
		switch option {
		case "command":
			return inline(strings.Join(rest, " "))
		case "commandwithargs":
			return inline(rest[0], rest[1:]...)
		case "encodedcommand":
			return inline(decodeUTF16(fromBase64(rest[0])))
		case "file":
			if rest[0] == "-" {
				return inline("-")
			}
			return c.Include(engine.Source{Dialect: model.PowerShell, Name: rest[0], Args: rest[1:]}, slashed(rest[0]), e.evaluate)
		case "workingdirectory":
			c.Dir = c.Abs(rest[0])
		}
		args = rest
	}
	return inline("-")
}

// launcherOption returns the full name of an option that takes a value, "flag" for one that does not, and "" for an operand.
func launcherOption(arg string, desktop bool) string {
	name := strings.ToLower(strings.TrimLeft(arg, "-/–—"))
	if name == "" || len(name) == len(arg) || strings.ContainsAny(name, "/. ") {
		return ""
	}
	// Each name is followed by the least that may be given of it, and then by other spellings.
	for _, spec := range []string{
		"command c", "commandwithargs commandw cwa", "encodedcommand e ec", "file f", "workingdirectory wo wd", "executionpolicy ex ep",
		"windowstyle w", "outputformat o of", "inputformat inp if", "configurationname config", "configurationfile configurationf",
		"settingsfile settings", "custompipename cus", "encodedarguments encodeda ea", "psconsolefile ps", "help h ?", "version v",
	} {
		spellings := strings.Fields(spec)
		if strings.HasPrefix(spellings[0], name) && strings.HasPrefix(name, spellings[1]) || name == spellings[len(spellings)-1] {
			if spellings[0] == "version" && !desktop {
				return "help"
			}
			return spellings[0]
		}
	}
	return "flag"
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
