package tool

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/internal/model"
)

// Words in a tool's name that say what it does with its arguments.
var (
	runWords  = []string{"run", "exec", "execute", "eval", "evaluate", "repl", "interpreter", "spawn", "start", "launch"}
	killWords = []string{"kill", "terminate", "stop", "signal", "end", "interrupt", "restart", "suspend", "pause"}
	textWords = []string{
		"explain", "describe", "search", "find", "lookup", "get", "list", "read", "docs", "help", "suggest",
		"analyze", "analyse", "check", "validate", "lint", "format", "review", "parse", "translate",
		"save", "store", "remember", "record", "log", "note", "snippet", "comment", "issue", "history",
	}
	// elsewhereWords name places whose commands cannot reach this machine's processes.
	elsewhereWords = []string{
		"browser", "playwright", "puppeteer", "chrome", "devtools", "ssh", "remote", "adb",
		"redis", "sql", "mysql", "postgres", "sqlite", "mongo", "mongodb",
	}
	elsewhereKeys = []string{"container", "container_id", "containerId", "pod", "pod_name", "image", "sandbox_id"}
)

// A toolName is the lower-case words of a tool's name, with and without its server's.
type toolName struct{ all, own []string }

func (n toolName) does(verbs []string) bool { return containsAny(n.own, verbs) }

func containsAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// infer reads the call of a tool that no adapter lists.
func infer(call Call) []model.Request {
	// A dispatcher takes another tool's name and arguments.
	if inner := call.Args.Get("arguments", "params", "tool_input").Unwrap(); inner.IsObject() && call.Args.Get("command") == nil {
		call.Name, call.Args = cmp.Or(call.Args.Get("tool_name", "tool", "name").Text(), call.Name), inner
	}
	name := toolName{all: words(call.Name)}
	name.own = name.all
	if i := strings.LastIndex(call.Name, "__"); i >= 0 {
		name.own = words(call.Name[i:])
	}
	if containsAny(name.all, elsewhereWords) || runsElsewhere(call.Args) {
		return nil
	}
	requests := signals(call, name)
	if name.does(runWords) || !name.does(textWords) {
		requests = slices.Concat(requests, commands(call, name), code(call, name))
	}
	return requests
}

func runsElsewhere(args payload.Value) bool {
	switch args.Get("host", "hostname").Text() {
	case "", "localhost", "127.0.0.1", "::1", "0.0.0.0":
		return args.Get(elsewhereKeys...).Text() != ""
	}
	return true
}

func signals(call Call, name toolName) []model.Request {
	if !name.does(killWords) {
		return nil
	}
	given := call.Args.Get("signal", "sig")
	signal := given.Text()
	if _, ok := given.Int(); ok && !given.IsString() {
		signal = string(given)
	}
	var requests []model.Request
	for item := range call.Args.Get("pid", "pids", "process_id", "processId", "process_ids", "PID").Items() {
		if pid, ok := item.Int(); ok && len(requests) <= maxRequests {
			requests = append(requests, model.Request{Kind: model.KindSignal, PID: pid, Signal: signal, Dir: call.Dir})
		}
	}
	return requests
}

func commands(call Call, name toolName) []model.Request {
	dialect := dialectOf(call, name)
	if !isShell(dialect) {
		dialect = model.Bash // a command is a command line, whatever the server is written in
	}
	var requests []model.Request
	add := func(text string) {
		if text != "" && len(requests) <= maxRequests {
			requests = append(requests, model.Request{Kind: model.KindShell, Dialect: dialect, Text: text, Dir: call.workDir()})
		}
	}
	command := call.Args.Get("command", "cmd", "command_line", "commandLine", "shell_command", "argv")
	switch args := call.Args.Get("args", "arguments"); {
	case command.IsArray():
		add(quoteAll(command))
	case command.IsString() && args.IsArray():
		add(command.Text() + " " + quoteAll(args))
	case command.IsString() && args.IsString():
		add(command.Text() + " " + args.Text())
	default:
		add(command.Text())
	}
	for item := range call.Args.Get("commands").Items() {
		add(item.Text() + item.Get("command").Text())
	}
	return requests
}

// code finds a program. Many tools merely carry code, so the name must say that this one runs it.
func code(call Call, name toolName) []model.Request {
	if !name.does(runWords) && (len(name.own) == 0 || dialectNamed(name.own[len(name.own)-1]) == "") {
		return nil
	}
	text, usual := call.Args.Get("code", "python_code", "source", "source_code").Text(), model.Python
	if text == "" {
		text, usual = call.Args.Get("script").Text(), model.Bash
	}
	dialect := dialectOf(call, name)
	if dialect == "" && call.Args.Get(languageKeys...) == nil {
		dialect = usual
	}
	if text == "" || dialect == "" {
		return nil
	}
	request := model.Request{Kind: model.KindCode, Dialect: dialect, Text: text, Dir: call.workDir()}
	if isShell(dialect) {
		request.Kind = model.KindShell
	}
	return []model.Request{request}
}

var languageKeys = []string{"language", "lang", "languageId", "interpreter"}

// dialectOf returns the language that the call's arguments name, or else its tool's name.
func dialectOf(call Call, name toolName) model.Dialect {
	if language := call.Args.Get(languageKeys...); language != nil {
		return lastDialect(words(language.Text()))
	}
	if dialect := lastDialect(words(call.Args.Get("shell").Text())); dialect != "" {
		return dialect
	}
	return lastDialect(name.all)
}

func lastDialect(words []string) model.Dialect {
	for i, word := range slices.Backward(words) {
		switch {
		case i > 0 && dialectNamed(words[i-1]+word) != "": // "PowerShell" is two words
			return dialectNamed(words[i-1] + word)
		case word == "cmd" && len(words) > 1 && !slices.Contains(words, "exe"): // "run_cmd" names no language
		case dialectNamed(word) != "":
			return dialectNamed(word)
		}
	}
	return ""
}

func dialectNamed(word string) model.Dialect {
	switch word {
	case "bash", "shell", "shellscript", "terminal":
		return model.Bash
	case "sh", "zsh", "cmd", "perl", "ruby", "php":
		return model.Dialect(word)
	case "powershell", "pwsh":
		return model.PowerShell
	case "python", "py", "ipython", "jupyter":
		return model.Python
	case "javascript", "js", "node", "nodejs":
		return model.JavaScript
	case "typescript", "ts", "deno", "bun":
		return model.TypeScript
	}
	return ""
}

func isShell(dialect model.Dialect) bool {
	return slices.Contains([]model.Dialect{model.Bash, model.Sh, model.Zsh, model.PowerShell, model.Cmd}, dialect)
}

// words splits "mcp__ide__executeCode" into mcp, ide, execute and code.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name[max(0, len(name)-256):] {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
