package shell

import (
	"cmp"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// Programs are the shells, and the programs that do what a builtin does.
var Programs = []engine.Entry{
	{Names: "bash,sh,dash,ash,zsh,ksh,mksh,rbash,fish,csh,tcsh", Run: startShell},
	{Names: "echo", Traits: engine.Idle, Run: func(c engine.Call) engine.Result { return engine.Output(echo(c.Args, false)) }},
	{Names: "printf", Traits: engine.Idle, Run: func(c engine.Call) engine.Result { return engine.Output(printf(c.Args)) }},
	{Names: "test,[", Traits: engine.Idle, Run: testProgram},
	{Names: "true,false,sleep", Traits: engine.Idle, Run: func(c engine.Call) engine.Result { return engine.Exit(engine.StatusOf(c.Name != "false")) }},
	{Names: "pwd", Run: func(c engine.Call) engine.Result { return engine.Output(c.Dir + "\n") }},
}

// startShell reads a shell's command line. Shells of other families are read as bash, which is right for simple commands.
func startShell(c engine.Call) engine.Result {
	source := engine.Source{Dialect: model.Bash, Name: c.Name}
	switch c.Name {
	case "zsh":
		source.Dialect = model.Zsh
	case "sh", "dash", "ash":
		source.Dialect = model.Sh
	}
	s := newShell(c.Context, source)
	s.nested = true
	args := c.Args
	for len(args) > 0 && strings.HasPrefix(args[0], "--") && args[0] != "--" {
		switch option := args[0]; {
		case option == "--version" || option == "--help":
			return engine.Unmodelled()
		case option == "--command":
			s.setOption("inline", true)
		case (option == "--rcfile" || option == "--init-file") && len(args) > 1:
			args = args[1:]
		}
		args = args[1:]
	}
	args, _ = s.setFlags(args)
	run := func(c engine.Context, source engine.Source) engine.Result {
		started := newShell(c, source)
		started.nested = true
		for name, v := range s.vars.All() {
			started.vars.Set(name, v)
		}
		if file := c.Getenv("BASH_ENV"); file != "" && source.Dialect == model.Bash {
			started.vars.Set("BASH_ENV", unset)
			started.asProcess(c, func() { started.source(c, []string{file}) })
		}
		return started.main(c, source)
	}
	switch {
	case s.option("noexec"):
		return engine.Exit(engine.Undecided)
	case s.option("inline") && len(args) == 0:
		return engine.Exit(engine.Failure)
	case s.option("inline"):
		if source.Text = args[0]; len(args) > 1 {
			source.Name, source.Args = args[1], args[2:]
		}
		return c.Inline(source, run)
	case s.option("stdin") || len(args) == 0:
		source.Text, source.Args = c.Stdin.ReadAll(), args
		return c.Inline(source, run)
	}
	source.Name, source.Args = args[0], args[1:]
	file := findScript(c.Context, args[0])
	result := c.Include(source, file, run)
	if result.Status == engine.NotFound {
		result.Status = c.Presence(file)
	}
	return result
}

// findScript looks on PATH for a file that is not here.
func findScript(c engine.Context, name string) string {
	if c.Stat(name).Exists == engine.Failure {
		return cmp.Or(c.LookPath(name), name)
	}
	return name
}
