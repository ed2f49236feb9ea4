package filters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/text/posixre"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

const sedGrammar = "n,quiet,silent e,expression= f,file= E,r,regexp-extended i,in-place=? s,separate z,null-data u,unbuffered " +
	"l,line-length= posix follow-symlinks"

// A sedScript is a parsed script with the options that it runs under.
type sedScript struct {
	commands []sedCommand
	quiet    bool
	end      string
}

func sed(c engine.Call) engine.Result {
	o := engine.ParseOptions(joinBackupSuffix(c), sedGrammar)
	text, operands := o.Script(c.ReadData)
	if c.Unread && o.Invalid == "" && !o.Has("i") && !strings.ContainsAny(text, "ewqQ") {
		return engine.Unmodelled() // it cannot have an effect
	}
	var flags posixre.Flags
	if o.Has("E") {
		flags = posixre.Extended
	}
	c.Spend(len(text) / 16)
	source := engine.Source{Dialect: "sed", Text: fmt.Sprint(flags, text)}
	commands, err := engine.Parsed(c.Context, source, func() ([]sedCommand, error) { return parseSed(text, flags) })
	script := sedScript{commands, o.Has("n") || strings.HasPrefix(text, "#n\n"), lineEnd(o)}
	switch {
	case o.Has("i") && o.Invalid == "":
		return script.editFiles(c, operands, o.Value("i"), err == nil)
	case o.Invalid != "" || err != nil || o.Has("s") && len(operands) > 1:
		return c.Unfiltered()
	case script.has(func(command sedCommand) bool { return command.name == 'e' || command.executes || command.file != "" }):
		c.Unread = false
	}
	return withInputs(c, operands, func(inputs []input) engine.Result { return script.run(c.Context, inputs) })
}

// joinBackupSuffix turns BSD's `-i SUFFIX` into GNU's form.
func joinBackupSuffix(c engine.Call) []string {
	at := slices.Index(c.Args, "-i")
	if at < 0 || at+1 == len(c.Args) || c.OS() != topology.Darwin || c.Name != "sed" {
		return c.Args
	}
	if suffix := c.Args[at+1]; suffix == "" || suffix[0] == '.' {
		return slices.Concat(c.Args[:at], []string{"-i" + suffix}, c.Args[at+2:])
	}
	return c.Args
}

func (s sedScript) editFiles(c engine.Call, files []string, backupSuffix string, parsed bool) engine.Result {
	status := engine.StatusOf(len(files) > 0)
	for _, file := range files {
		content, exists := c.Captured().ReadData(file)
		if exists == engine.Failure {
			status = 2
			continue
		}
		if backupSuffix != "" {
			c.Copy(file, file+backupSuffix)
		}
		edited := c.ForEach(content, func(text string) engine.Result {
			if c.SpendOn(text); !parsed { // it may also be refused, which leaves the file alone
				return engine.Skipped(engine.UnknownFrom(c.Args...)).Or(engine.Output(text))
			}
			return s.run(c.Context, []input{{text: text}})
		})
		c.WriteFile(file, edited.Out)
		status = status.Or(edited.Status)
	}
	return engine.Exit(status)
}

func (s sedScript) has(test func(sedCommand) bool) bool { return slices.ContainsFunc(s.commands, test) }

// looksBeyondLine reports whether what a command does to a line depends on other lines.
func looksBeyondLine(command sedCommand) bool {
	return strings.IndexByte("=DgGhHnNqQx", command.name) >= 0 || command.to.kind != 0 || command.from.kind != 0 && command.from.kind != '/'
}
