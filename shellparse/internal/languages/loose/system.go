package loose

import (
	"cmp"
	"path"
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

func processFunction(name string) Body {
	return interp.Library{
		{"getpid,getmypid,pid", func(c *call) value { return interp.Int(c.Self().PID()) }},
		{"getppid,ppid", func(c *call) value { return interp.Int(c.Self().PPID()) }},
		{"getpgid,getpgrp", func(c *call) value {
			if p, _ := c.Process(cmp.Or[value](c.Arg(0), 0.0)); p != nil {
				return interp.Int(p.Group())
			}
			return interp.Blur(c.Arg(0))
		}},
		{"setsid", func(c *call) value { c.Become(c.Self().Detached()); return true }},
		{"fork,pcntl_fork", func(c *call) value { return c.Fork() }},
		{"exit,exit!,abort,die", func(c *call) value { return c.Exit(cmp.Or[value](c.Arg(0), 0.0)) }},
		{"atEnd", func(c *call) value { c.AtEnd(c.Arg(0), interp.Args{}); return nil }},
		{"syscall", func(c *call) value { return c.Syscall(c.Args) }},
		{"command,readpipe", func(c *call) value {
			return Spawn(c, interp.Command{Via: "backticks", Line: c.Str(0), Capture: true}).Out
		}},
		{"print,echo", func(c *call) value { c.Print(c.JoinText(interp.Words(c.List...), "")); return true }},
		{"printf", func(c *call) value { c.Print(c.Sprintf(c.Str(0), c.From(1).InTurn())); return true }},
	}.Find(name)
}

// FileFunction finds one that takes paths.
func FileFunction(name string) Body {
	return interp.Library{
		{"-e,-f,-r,-s,exists,pathExists,lexists,exist?,file?,file_exists,is_file,is_readable", func(c *call) value { return interp.Bool(c.Context().Presence(c.Str(0))) }},
		{"-d,directory?,is_dir", func(c *call) value { return c.IsDir(c.Str(0), true) }},
		{"chdir", func(c *call) value { c.Chdir(c.Str(0)); return true }},
		{"unlink,remove,rm,rm_f,rm_rf,rmtree", func(c *call) value {
			for _, file := range c.List {
				if _, isOptions := file.(*interp.Object); !isOptions && !interp.Callable(file) {
					c.Context().Remove(c.Text(file))
				}
			}
			return true
		}},
		{"mkdir,makedirs,mkdir_p", func(c *call) value { c.Context().MakeDir(c.Str(0)); return true }},
		{"symlink", func(c *call) value { c.Context().Symlink(c.Str(0), c.Str(1)); return true }},
		{"rename,replace,mv", func(c *call) value { c.Move(c.Str(0), c.Str(1), false); return true }},
		{"glob", func(c *call) value { return interp.Array(c.Glob(c.Str(0))) }},
		{"basename", func(c *call) value { return strings.TrimSuffix(interp.PathPart(c.Str(0), path.Base), c.Str(1)) }},
		{"dirname", func(c *call) value { return interp.PathPart(c.Str(0), path.Dir) }},
	}.Find(name)
}

// Kill is Perl's and Ruby's: a signal and then PIDs, which are groups if the signal is negative.
func Kill(c *call, name string) engine.Status {
	signal, groups := strings.CutPrefix(c.Str(0), "-")
	send := c.Kill
	if groups {
		send = c.KillGroup
	}
	var statuses []engine.Status
	for _, pid := range c.From(1).List {
		statuses = append(statuses, send(name, pid, signal))
	}
	if statuses == nil {
		return engine.Failure
	}
	return engine.JoinStatuses(statuses)
}

// Command reads one argument as a command line, and several as a program and its arguments.
func Command(name string, args []value) interp.Command {
	if len(args) == 1 {
		return interp.Command{Via: name, Line: args[0]}
	}
	return interp.Command{Via: name, Argv: interp.Words(args...)}
}

// Spawn runs a command, and keeps its status.
func Spawn(c *call, command interp.Command) interp.Child {
	child := c.Spawn(command)
	c.SetState(c.Machine, "child status", interp.FromStatus(child.Status))
	return child
}

// Status is the exit status of the last command.
func Status(m *interp.Machine) value { return m.State(m, "child status", 0.0) }

// Exec runs a command in place of the program.
func Exec(c *call, command interp.Command) value {
	command.Replace = true
	return c.Exit(interp.FromStatus(c.Spawn(command).Status))
}

// Input returns a stream that is read.
func Input(reader *interp.Reader) *interp.Native {
	return &interp.Native{Kind: "input", Data: reader, Elements: func() []interp.Item { return reader.Lines(true) }}
}

// Output returns a stream that is written.
func Output(write func(text value)) *interp.Native {
	return &interp.Native{Kind: "output", Set: func(_ string, text value) { write(text) }}
}

// Open opens a file in one of fopen's modes. It gives None for one that is missing.
func Open(c *call, file, mode string) value {
	if strings.HasPrefix(mode, "w") {
		c.Truncate(file)
	}
	if strings.ContainsAny(mode, "wa") {
		return Output(func(text value) { c.WriteFile(file, text, true) })
	}
	content, exists := c.Context().ReadProduct(file)
	stream := Input(c.NewReader(interp.FromCore(content)))
	switch {
	case exists != engine.Failure:
		return stream
	case c.Context().Presence(file) == engine.Undecided:
		return interp.Join(stream, interp.None)
	}
	return interp.None
}

// Pipe starts a command, and returns its output or, for the mode "w", its input.
func Pipe(c *call, command interp.Command, mode string) value {
	command.Capture = mode != "w"
	child := Spawn(c, command)
	stream := Input(c.NewReader(child.Out))
	if mode == "w" {
		stream = Output(func(text value) { c.Feed(command, text) })
	}
	c.SetState(stream, ".pid", interp.Returning(child.PID))
	return stream
}

// reader reads a stream, or else text.
func reader(c *call, v value) *interp.Reader {
	if stream := interp.Is(v, "input"); stream != nil {
		return stream.Data.(*interp.Reader)
	}
	return c.NewReader(c.Text(v))
}

func streamFunction(name string) Body {
	return interp.Library{
		{"read,fread,stream_get_contents", func(c *call) value { return reader(c, c.Arg(0)).Rest() }},
		{"readline,gets,fgets", func(c *call) value {
			return interp.Map(reader(c, c.Arg(0)).Line(), func(line value) value {
				if line == "" {
					return interp.None
				}
				return line
			})
		}},
		{"lines,readlines,each_line", func(c *call) value { return interp.Array(reader(c, c.Arg(0)).Lines(!c.Flag("chomp"))) }},
		{"write,fwrite,fputs,puts", func(c *call) value {
			if stream := interp.Is(c.Arg(0), "output"); stream != nil && name == "puts" {
				stream.Set("", c.Concat(c.JoinText(Flatten(c, c.List[1:]), "\n"), "\n"))
			} else if stream != nil {
				stream.Set("", c.Arg(1))
			}
			return true
		}},
	}.Find(name)
}
