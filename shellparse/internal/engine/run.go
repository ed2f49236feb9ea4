package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// A Program models a command-line program.
type Program func(c Call) Result

// A Call is one run of a program. Its Context is the program's own process, with the program last on the route.
type Call struct {
	Context
	Name string   // as the table knows it
	Args []string // after the name; any may be partly unknown
}

// Words is the call as a command line, for Hit.Words.
func (c Call) Words() string { return Join(append([]string{c.Name}, c.Args...)) }

// Report records an effect of the call itself.
func (c Call) Report(h Hit) Status { return c.caller().Report(c.worded(h)) }

// ReportPIDs is Context.ReportPIDs for an effect of the call itself.
func (c Call) ReportPIDs(h Hit, operands ...string) Status {
	return c.caller().ReportPIDs(c.worded(h), operands...)
}

func (c Call) worded(h Hit) Hit {
	if h.Words == "" {
		h.Words = c.Words()
	}
	return h
}

// caller takes the program off the route, since the effect's words name it.
func (c Call) caller() Context {
	if c.route != nil && c.route.Via == c.Name {
		c.line, c.route = c.route.outerLine, c.route.outer
	}
	return c.Context
}

// Run evaluates an argument list as execvp would run it, in a child of Self or, after Exec, in its place.
func (c Context) Run(argv []string) Result {
	if len(argv) == 0 {
		return Result{}
	}
	c, ok := c.Nested()
	if !ok {
		return Unmodelled()
	}
	c.Spend(1 + len(argv)/16)
	if !AllKnown(argv) {
		argv = slices.Clone(argv)
		for i := range argv {
			argv[i] = c.Own(argv[i])
		}
	}
	name := c.ProgramName(argv[0])
	switch name {
	case "echo", "printf", "true", "false", "sleep", "test", "[", "kill", "taskkill", "tskill":
	default:
		c.Work()
	}
	if !c.final || !c.Self.Planned() {
		c = c.Fork()
	}
	c.Self, c.final = c.Self.Exec(argv), false
	if c.background {
		c.keep()
	}
	c.background = false
	result := c.dispatch(name, argv)
	c.SpendOn(result.Out.first)
	c.m.opaqueRan = c.m.opaqueRan || result.Status == Undecided && !Known(result.Out.first)
	return result
}

// OpaqueRan reports whether something has run whose doings are not known.
func (c Context) OpaqueRan() bool { return c.m.opaqueRan }

// Builtin evaluates a modelled program inside Self, as a shell does its own commands.
func (c Context) Builtin(program Program, argv []string) Result {
	return program(Call{c.Via(argv[0]), argv[0], argv[1:]})
}

// Model returns the model of a program by its name, or nil.
func (c Context) Model(name string) Program { return c.m.Library.Program(name) }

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

func (c Context) dispatch(name string, argv []string) Result {
	c.reportStopCommand(name, argv)
	found, result := c.locate(name, argv[0]), Unmodelled()
	if found.program != nil {
		result = found.program(Call{c.Via(found.name), found.name, argv[1:]})
	} else if found.script != "" {
		result = c.runScript(found.script, argv)
	}
	// Configuration only adds to what is modelled, or naming pkill a wrapper would hide it.
	if slices.Contains(c.m.Wrappers, name) {
		return result.Or(c.Via(name).RunFirstModelled(argv[1:]))
	}
	if found.program == nil {
		c.runAsWrapper(name, argv)
	}
	return result
}

// runAsWrapper takes an unfamiliar program whose first operand is a killer by name for a wrapper.
func (c Context) runAsWrapper(name string, argv []string) {
	at := 1 + slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if at > 0 {
		switch c.ProgramName(argv[at]) {
		case "pkill", "killall", "taskkill":
			c.Via(name).Run(argv[at:])
		}
	}
}

// RunFirstModelled runs the operands of a wrapper whose options are not known.
func (c Context) RunFirstModelled(args []string) Result {
	if at := slices.Index(args, "--"); at >= 0 && c.Model(c.ProgramName(args[0])) == nil {
		args = args[at+1:]
	}
	for i, arg := range args {
		switch found := c.locate(c.ProgramName(arg), arg); {
		case strings.HasPrefix(arg, "-"):
		case found.program != nil || found.script != "":
			return c.Run(args[i:]).Or(Unmodelled())
		case i == len(args)-1 && strings.Contains(arg, " "):
			return c.Shell(arg).Or(Unmodelled())
		}
	}
	return Unmodelled()
}

// reportStopCommand matches the commands that the user says stop the runtime, whatever options come between their words.
func (c Context) reportStopCommand(name string, argv []string) {
	for _, command := range c.m.StopCommands {
		words := strings.Fields(command)
		if len(words) == 0 || c.ProgramName(words[0]) != name || slices.Contains(argv, "--help") {
			continue
		}
		words = words[1:]
		for i, arg := range argv[1:] {
			if len(words) > 0 && arg == words[0] {
				words = words[1:]
			} else if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(argv[i], "-") {
				break
			}
		}
		if len(words) == 0 {
			runtime := topology.Match{Process: c.m.Processes.Runtime(), Why: "the configuration says that this command stops it"}
			c.Report(Hit{Action: model.ActionStop, Words: Join(argv), By: model.ByCommand, Value: command, Matches: []topology.Match{runtime}})
		}
	}
}

// Shell evaluates a command line as system(3) runs it: with sh, or on Windows with cmd.
func (c Context) Shell(command string) Result {
	if c.OS() == topology.Windows {
		return c.Run([]string{"cmd", "/c", command})
	}
	return c.Run([]string{"sh", "-c", command})
}
