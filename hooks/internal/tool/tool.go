// Package tool turns an agent's tool call into the requests that the guard judges.
package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// A Call is one use of a tool.
type Call struct {
	Name string
	Args payload.Value
	Dir  string
}

// A Tool is one of a runtime's own tools.
type Tool struct {
	Name string
	Kind Kind

	// Dialect is a Shell's or Monitor's language: Bash when empty. OnWindows replaces it there.
	Dialect, OnWindows model.Dialect

	// SharesGroup says that commands are not known to get a process group of their own.
	SharesGroup bool
}

// Kind says how a tool's arguments are read.
type Kind int

// The kinds of tool.
const (
	Other       Kind = iota // an MCP or plugin tool, known only by its name and arguments
	Inert                   // runs nothing, whatever its arguments look like
	Shell                   // runs a command
	Monitor                 // runs a command, or watches something else
	Input                   // types into a terminal, where a shell may be reading
	Edit                    // writes a file, or replaces text in one
	Delete                  // removes a file
	Patch                   // applies a patch in the "*** Begin Patch" format
	Constructor             // saves Python that runs inside the runtime, or calls what it saved
)

// maxRequests bounds the work for one call, since each request has a deadline of its own.
const maxRequests = 256

// Requests returns what the call asks for: nothing, if it can neither run code nor change a file.
func (t Tool) Requests(call Call) ([]model.Request, error) {
	var requests []model.Request
	switch t.Kind {
	case Shell, Monitor:
		return t.command(call)
	case Input:
		requests = t.input(call)
	case Edit:
		requests = edit(call)
	case Delete:
		requests = remove(call.Dir, call.Args.Get(pathKeys...).Text())
	case Patch:
		requests = patch(call)
	case Constructor:
		requests = construct(call)
	case Inert:
	case Other:
		requests = infer(call)
	}
	if len(requests) > maxRequests && t.Kind != Patch {
		return nil, fmt.Errorf("the call names more than %d commands or processes; split it up", maxRequests)
	}
	return requests, nil
}

func (t Tool) command(call Call) ([]model.Request, error) {
	command := call.Args.Get("command", "cmd")
	if command == nil && t.Kind == Monitor && call.Args.IsObject() {
		return nil, nil
	}
	request := model.Request{Kind: model.KindShell, Dialect: t.dialect(), Dir: call.workDir(), OwnGroup: !t.SharesGroup}
	switch {
	case command.IsString():
		request.Text = command.Text()
	case command.IsArray():
		request.Text, request.Dialect = quoteAll(command), model.Bash
	case call.Args.IsString():
		return nil, fmt.Errorf("the runtime cut the arguments of %s short; put a long command in a file", call.Name)
	default:
		return nil, fmt.Errorf("the call to %s has no command", call.Name)
	}
	return []model.Request{request}, nil
}

// input reads keystrokes as a command. Devin spells out the keys that are not text.
func (t Tool) input(call Call) []model.Request {
	text := call.Args.Get("command", "text_input").Text()
	text += strings.NewReplacer("<CR>", "\n", "<LF>", "\n", "<C-c>", "\n").Replace(call.Args.Get("bytes_input").Text())
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []model.Request{{Kind: model.KindShell, Dialect: t.dialect(), Text: text, Dir: call.Dir, OwnGroup: true}}
}

func (t Tool) dialect() model.Dialect {
	switch {
	case runtime.GOOS == "windows" && t.OnWindows != "":
		return t.OnWindows
	case t.Dialect != "":
		return t.Dialect
	}
	return model.Bash
}

// workDir is the directory in which the call's command starts.
func (c Call) workDir() string {
	return resolve(c.Dir, c.Args.Get("cwd", "workdir", "working_dir", "dir_path", "directory", "working_directory", "workingDirectory").Text())
}

func resolve(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	switch {
	case path == "":
		return dir
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(dir, path)
}

// quoteAll writes an argument list as a POSIX command line.
func quoteAll(argv payload.Value) string {
	var line strings.Builder
	for arg := range argv.Items() {
		word := arg.Text()
		if !arg.IsString() {
			word = string(arg)
		}
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if line.WriteString(shellword.Quote(word)); line.Len() > model.MaxTextBytes {
			break // it will be refused for its length
		}
	}
	return line.String()
}

func construct(call Call) []model.Request {
	if code := call.Args.Get("python_code").Text(); code != "" {
		return []model.Request{{Kind: model.KindRuntimeCode, Dialect: model.Python, Text: code, Dir: call.Dir}}
	}
	return infer(Call{Name: call.Args.Get("tool_name").Text(), Args: call.Args.Get("tool_args").Unwrap(), Dir: call.Dir})
}
