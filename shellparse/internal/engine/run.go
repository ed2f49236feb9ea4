package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// Run evaluates an argument list as execvp would run it, in a child of Self or, after Exec, in its place.
func (c Context) Run(argv []string) Result {
	if len(argv) == 0 {
		return Result{}
	}
	c, ok := c.Nested()
	if !ok {
		return c.GiveUp(model.GapBudget, "commands are nested too deeply", strings.Join(argv, " "))
	}
	c.Spend(1 + len(argv)/16)
	if !AllKnown(argv) {
		argv = slices.Clone(argv)
		for i := range argv {
			argv[i] = c.Own(argv[i])
		}
	}
	named := c.named(argv[0])
	if !named.Is(Idle) {
		c.Work()
	}
	if !c.final || !c.Self.Planned() {
		c = c.Fork()
	}
	c.Self, c.final = c.Self.Exec(argv), false
	if c.scriptName != "" {
		c.Self = c.Self.Named(c.scriptName)
		c.scriptName = ""
	}
	if c.background {
		c.keep()
	}
	c.background = false
	c.startedAt = c.m.steps
	c.NextCommand()
	c.NeedsToRun(argv[0])
	short := slices.ContainsFunc(argv, wasDropped) || wasDropped(c.Stdin.Rest())
	result := c.dispatch(named, argv)
	result.Status = c.exited(result.Status)
	if short { // what is unknown of its output might have been known too
		result.Out = result.Out.Map(func(text string) string { return strings.ReplaceAll(text, Unknown, Dropped) })
	}
	c.SpendOn(result.Out.first)
	c.m.opaqueRan = c.m.opaqueRan || result.Status == Undecided && !Known(result.Out.first)
	return result
}

// NoteOpaque records that something other than a program has run whose doings are not known.
func (c Context) NoteOpaque() { c.m.opaqueRan = true }

// OpaqueRan reports whether something has run whose doings are not known.
func (c Context) OpaqueRan() bool { return c.m.opaqueRan }

// Builtin evaluates a modelled program inside Self, as a shell does its own commands.
func (c Context) Builtin(program Program, argv []string) Result {
	return c.call(program, argv[0], argv[1:])
}

// Model returns the model of a program by its name, or nil.
func (c Context) Model(name string) Program { return c.m.Library.Program(name).Run }

// NamesKill reports whether text has the name of a killing program or call as a whole word.
func (c Context) NamesKill(text string) bool { return c.m.Library.NamesKill(text) }

// ProgramName is the name under which the table knows a program given by path.
func (c Context) ProgramName(program string) string {
	if c.OS() == topology.Windows {
		program = strings.ReplaceAll(program, `\`, "/")
	}
	name := path.Base(program)
	if lower := strings.ToLower(name); c.OS() != topology.Linux || strings.HasSuffix(lower, ".exe") {
		name = strings.TrimSuffix(lower, ".exe") // these file systems ignore case
	}
	return name
}

func (c Context) dispatch(named located, argv []string) Result {
	if c.reportStopCommand(named.name, argv) {
		return Unmodelled() // its launcher script would only lead to the same effect
	}
	found := c.locate(named, argv[0])
	if found.Is(AsksDaemon) {
		c.Self = c.Self.AskingDaemon()
	}
	result := Unmodelled()
	if found.Run != nil {
		result = c.call(found.Run, found.name, argv[1:])
	} else if found.script != "" {
		result = c.runScript(found.script, argv)
	}
	// Configuration only adds to what is modelled, or naming pkill a wrapper would hide it.
	if slices.Contains(c.m.Wrappers, named.name) {
		return result.Or(c.Via(named.name).runFirstModelled(argv[1:]))
	}
	if found.Run == nil {
		c.runAsWrapper(named.name, argv[1:])
	}
	return result
}

// runAsWrapper takes an unfamiliar program whose first operand is a killer by name for a wrapper.
func (c Context) runAsWrapper(name string, args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if at >= 0 && c.named(args[at]).Is(Unmistakable) {
		c.Via(name).Run(args[at:])
	}
}

// runFirstModelled runs the operands of a wrapper whose options are not known, from the first that names a program.
// One that follows an option may be its value, so the search goes on past it. It is certainly a value if a program comes next.
func (c Context) runFirstModelled(args []string) Result {
	if at := slices.Index(args, "--"); at >= 0 && c.named(args[0]).Run == nil {
		args = args[at+1:]
	}
	isProgram := func(i int) bool {
		if i >= len(args) || strings.HasPrefix(args[i], "-") {
			return false
		}
		found := c.locate(c.named(args[i]), args[i])
		return found.Run != nil || found.script != ""
	}
	for i, arg := range args {
		mayBeValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		switch {
		case !isProgram(i):
			if i == len(args)-1 && strings.Contains(arg, " ") {
				c.Shell(arg)
			}
		case !mayBeValue:
			return c.Run(args[i:]).Or(Unmodelled())
		case !isProgram(i+1) || c.named(arg).Is(Unmistakable):
			c.Run(args[i:])
		}
	}
	return Unmodelled()
}

// reportStopCommand matches the commands that stop a runtime: those in the configuration, and its own.
// It returns whether one of the latter hits a protected process.
func (c Context) reportStopCommand(name string, argv []string) bool {
	report := func(command string, matches []topology.Match) {
		c.Report(Hit{Action: model.ActionStop, Words: Join(argv), By: model.ByCommand, Value: command, Matches: matches})
	}
	for _, command := range c.m.StopCommands {
		program, subcommands := Shift(strings.Fields(command))
		if c.ProgramName(program) == name && topology.HasSubcommands(argv[1:], subcommands) {
			report(command, c.m.Processes.TheRuntime("the configuration says that this command stops it"))
		}
	}
	command, matches := c.m.Processes.ByStopCommand(c.Self, c.Getenv, c.Inherited)
	if len(matches) > 0 {
		report(command, matches)
	}
	return len(matches) > 0
}

// Shell evaluates a command line as system(3) runs it: with sh, or on Windows with cmd.
func (c Context) Shell(command string) Result {
	if c.OS() == topology.Windows {
		return c.Run([]string{"cmd", "/c", command})
	}
	return c.Run([]string{"sh", "-c", command})
}
