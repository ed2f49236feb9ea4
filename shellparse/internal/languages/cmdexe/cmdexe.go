// Package cmdexe evaluates cmd.exe's command lines and batch files abstractly.
//
// It keeps cmd's order of work: %variables% are replaced in a whole statement, blocks included,
// before it is parsed, while for's variables and !delayed! ones are replaced in each command as it runs.
package cmdexe

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Lookup returns the model of cmd.exe, or nil for another name.
func Lookup(name string) engine.Program {
	if name == "cmd" {
		return launch
	}
	return nil
}

// Evaluate is the language's front end. Text from a file is a batch file, and any other a command line.
func Evaluate(c engine.Context, source engine.Source) engine.Result {
	return evaluate(c, source, false)
}

func evaluate(c engine.Context, source engine.Source, delayed bool) engine.Result {
	f := frame{machine: &machine{}, c: c, out: &strings.Builder{}}
	f.paths = engine.NewPaths(c, f.machine)
	f.set(dirKey, engine.Text(c.Dir))
	if delayed {
		f.set(delayedKey, engine.Text("on"))
	}
	f.exits = f.paths.Junction()
	f.processEnd = f.exits
	shell := c.Persistent()
	if shell != nil {
		f.restore(shell.Before)
	}
	start := f.paths.Mark()
	f.runScript(scriptOf(c, source), 0, append([]string{source.Name}, source.Args...))
	f.land(f.exits)
	if shell != nil {
		f.keep(start)
	}
	return engine.Result{Out: engine.Text(f.out.String()), Status: f.status}
}

// restore takes up the variables and directory of a shell that persists.
func (f frame) restore(before model.ShellState) {
	f.forgetful = before.Incomplete
	for name, kept := range before.Names {
		if kept.Kind == model.KeptUnknown {
			kept.Text = engine.Unknown
		}
		f.set(name, engine.Text(kept.Text))
	}
	if len(before.Dirs) > 0 {
		f.set(dirKey, engine.Text(before.Dirs[0]))
	}
}

func (f frame) keep(since engine.Mark) {
	names := map[string]model.Kept{}
	for s := range f.paths.Changes(since) {
		if s.level == 0 && !strings.HasPrefix(s.name, "=") {
			names[s.name] = model.Kept{Text: f.variable(s.name).Flat()}
		}
	}
	f.c.Keep(names, f.variable(dirKey))
}

func launch(c engine.Call) engine.Result {
	delayed, text := false, ""
	for i, arg := range c.Args {
		option := strings.ToLower(strings.TrimLeft(arg, "/-"))
		if option != arg && strings.HasPrefix(option, "v") {
			delayed = !strings.HasSuffix(option, ":off")
		}
		if option != "" && len(option) < len(arg) && strings.Contains("ckr", option[:1]) {
			text = commandLine(arg[len(arg)-len(option)+1:], c.Args[i+1:])
			break
		}
	}
	if text == "" {
		text = c.Stdin.ReadAll()
	}
	return c.Inline(engine.Source{Dialect: model.Cmd, Name: "cmd", Text: text}, func(c engine.Context, source engine.Source) engine.Result {
		return evaluate(c, source, delayed)
	})
}

// commandLine puts back together what followed /c. A single argument is taken as it stands.
func commandLine(attached string, args []string) string {
	words := []string{attached}
	for _, arg := range args {
		if len(args) > 1 && (arg == "" || strings.ContainsAny(arg, " \t") && !strings.Contains(arg, `"`)) {
			arg = `"` + arg + `"`
		}
		words = append(words, arg)
	}
	line := strings.TrimSpace(strings.Join(words, " "))

	// cmd drops the first quote and the last, unless they are round a program's path.
	quoted, _, closed := strings.Cut(strings.TrimPrefix(line, `"`), `"`)
	first, _, hasSpace := strings.Cut(quoted, " ")
	isPath := quoted != "" && (!hasSpace || strings.ContainsAny(first, `\/`) && !strings.Contains(first, "."))
	if !strings.HasPrefix(line, `"`) || !closed || isPath {
		return line
	}
	last := strings.LastIndexByte(line, '"')
	return line[1:last] + line[last+1:]
}
