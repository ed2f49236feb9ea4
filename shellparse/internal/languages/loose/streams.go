package loose

import (
	"strings"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/interp"
)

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
	content, exists := c.Context().ReadFile(file)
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
		stream = Output(func(text value) { command.Input = text; c.Spawn(command) })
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
	switch name {
	case "read", "fread", "stream_get_contents":
		return func(c *call) value { return reader(c, c.Arg(0)).Rest() }
	case "readline", "gets", "fgets":
		return func(c *call) value {
			return interp.Map(reader(c, c.Arg(0)).Line(), func(line value) value {
				if line == "" {
					return interp.None
				}
				return line
			})
		}
	case "lines", "readlines", "each_line":
		return func(c *call) value { return interp.Array(reader(c, c.Arg(0)).Lines(!c.Flag("chomp"))) }
	case "write", "fwrite", "fputs", "puts":
		return func(c *call) value {
			if stream := interp.Is(c.Arg(0), "output"); stream != nil && name == "puts" {
				stream.Set("", c.Concat(c.JoinText(Flatten(c, c.List[1:]), "\n"), "\n"))
			} else if stream != nil {
				stream.Set("", c.Arg(1))
			}
			return true
		}
	}
	return nil
}
