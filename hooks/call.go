package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/checkin"
)

// ErrTooLarge is a Call's Err when the payload is past its limit.
var ErrTooLarge = payload.ErrTooLarge

// A Call is one question from a runtime.
type Call struct {
	// Runtime sent the payload. It need not be the one named, since runtimes load each other's hook files.
	Runtime string

	// Payload is what was read, for handing on to another process.
	Payload []byte

	// Requests must all be allowed. There are none for a tool that neither runs code nor changes a file.
	Requests []model.Request

	// Err says why the payload is unreadable. Such a call must be denied.
	Err error

	sender  *adapter.Adapter                    // nil for Generic
	shells  func(model.ShellCall) []model.Shell // of the tool that was called; may be nil
	planned []plan
	started time.Time
	isProbe bool // the payload is a Sample
}

// A plan holds the shells that were worked out for a request, which may have meant reading files.
type plan struct {
	text, dir string
	shells    []model.Shell
}

// Read takes one payload from stdin. It fails only for an unknown runtime.
func Read(runtime string, stdin io.Reader) (Call, error) {
	return ReadSince(time.Now(), runtime, stdin)
}

// ReadSince is Read for a hook that started earlier. The call's one deadline is counted from then.
func ReadSince(started time.Time, runtime string, stdin io.Reader) (Call, error) {
	call := Call{Runtime: runtime, started: started}
	if runtime != Generic {
		var err error
		if call.sender, err = find(runtime); err != nil {
			return call, fmt.Errorf("%w, and %s for any other", err, Generic)
		}
	}
	checkin.Send()
	limit, _ := call.timeLimits()
	call.Payload, call.Err = payload.Read(stdin, limit-time.Since(started))
	switch {
	case call.Err != nil:
	case runtime == Generic:
		call.Requests, call.Err = decodeGeneric(call.Payload)
	default:
		named, outline := call.sender, payload.Value(call.Payload).Outline()
		noteLoad(runtime, outline)
		call.sender = named.Sender(outline)
		call.Runtime = call.sender.Name
		call.isProbe = outline.Get(probeKey).IsTrue()
		call.Requests, call.Err = call.decode(outline, named)
	}
	return call, nil
}

// Profiles is like the package's Profiles, and adds what the call tells of its sender.
func (c Call) Profiles() []model.Profile {
	profiles := Profiles()
	for i := range profiles {
		if c.sender == nil || profiles[i].Name != c.sender.Name {
			continue
		}
		profiles[i].Shells = c.shellsFor
		if c.sender.SessionVar != "" && len(c.Requests) > 0 && c.Requests[0].Session != "" {
			profiles[i].SessionMarker = c.sender.SessionVar + "=" + c.Requests[0].Session
		}
	}
	return profiles
}

func (c Call) shellsFor(call model.ShellCall) []model.Shell {
	for _, p := range c.planned {
		if p.text == call.Text && p.dir == call.Dir && call.OS == runtime.GOOS {
			return p.shells
		}
	}
	if c.shells == nil {
		return nil
	}
	return c.shells(call)
}

// IsOfSession reports whether judging the call puts a real session in the ledger, for the watcher to follow.
func (c Call) IsOfSession() bool { return c.sender != nil && !c.isProbe && len(c.Requests) > 0 }

// Judge returns the first denial among the requests, or else no objection. Warnings are gathered from all.
func (c Call) Judge(check func(model.Request) model.Decision) model.Decision {
	decision := model.Decision{Version: model.Version, Verdict: model.Allow}
	for _, request := range c.Requests {
		earlier := decision.Warnings
		decision = check(request)
		decision.Warnings = append(earlier, decision.Warnings...)
		if decision.Denied() {
			break
		}
	}
	return decision
}

// decode reads the fields under every name that a runtime gives them. message is the payload's outline.
func (c *Call) decode(message payload.Value, named *adapter.Adapter) ([]model.Request, error) {
	whole, sender := payload.Value(c.Payload), c.sender
	event := message.Get("hook_event_name", "event_type").Text()
	call := tool.Call{
		Name: message.Get("tool_name", "toolName").Text(),
		Args: whole.Get("tool_input", "toolInput", "toolArgs", "input").Unwrap(),
		Dir:  dirOf(message),
	}
	session := sessionOf(message)
	switch {
	case event == adapter.CursorShellEvent:
		call.Name, call.Args = adapter.CursorShell, whole
	case message.Get("output") != nil && call.Name == "": // the two arguments of OpenCode's handler
		session = call.Args.Get("sessionID").Text()
		call.Name, call.Args = call.Args.Get("tool").Text(), whole.Get("output").Get("args")
	}
	if !precedesTool(event, call.Name) {
		return nil, nil
	}
	if call.Name == "" {
		return nil, errors.New("the payload names no tool")
	}
	used, known := sender.Tool(call.Name)
	if !known {
		used, _ = named.Tool(call.Name)
	}
	c.shells = sender.ShellsOf(used, call)
	requests, err := sender.Requests(used, call, whole)
	for i := range requests {
		r := &requests[i]
		r.Version, r.Runtime, r.Tool, r.Session = model.Version, sender.Name, call.Name, session
		r.Dialect = c.likeliestDialect(*r)
	}
	return requests, err
}

// sessionOf prefers the parent's id, since Copilot gives a subagent one of its own.
func sessionOf(message payload.Value) string {
	return cmp.Or(message.Get("parentAgentId").Text(), message.Get("session_id", "sessionId", "conversation_id").Text())
}

func dirOf(message payload.Value) string {
	dir := message.Get("cwd", "working_dir").Text()
	if dir == "" {
		for root := range message.Get("workspace_roots").Items() {
			dir = cmp.Or(dir, root.Text())
		}
	}
	return nativePath(dir, runtime.GOOS)
}

// likeliestDialect names one dialect for the request. The guard also judges the others that the runtime may use.
func (c *Call) likeliestDialect(r model.Request) model.Dialect {
	if c.shells == nil || r.Kind != model.KindShell || r.Dialect != model.Bash || r.ShellPID != 0 {
		return r.Dialect
	}
	shells := c.shells(model.ShellCall{Tool: r.Tool, Text: r.Text, Dir: r.Dir, OS: runtime.GOOS, Getenv: os.Getenv})
	c.planned = append(c.planned, plan{r.Text, r.Dir, shells})
	if len(shells) == 0 {
		return r.Dialect
	}
	return shells[0].Dialect
}

// nativePath mends a Windows path that was cut out of a URL, as Cursor's /c:/Users/me is.
func nativePath(path, system string) string {
	if system == "windows" && len(path) > 2 && path[0] == '/' && path[2] == ':' {
		return path[1:]
	}
	return path
}

// precedesTool is false for a hook set on another event, where a denial would mean something else.
func precedesTool(event, toolName string) bool {
	switch event {
	case "", "PreToolUse", "preToolUse", "BeforeTool":
		return true
	}
	event = strings.ToLower(event)
	return toolName != "" && !strings.HasPrefix(event, "post") && !strings.HasPrefix(event, "after")
}

func decodeGeneric(message payload.Value) ([]model.Request, error) {
	var request model.Request
	if err := json.Unmarshal(message, &request); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, fmt.Errorf("the request's %q cannot be a JSON %s", wrong.Field, wrong.Value)
		}
		return nil, err
	}
	required := "text"
	switch request.Kind {
	case model.KindSignal:
		required = "pid"
	case model.KindFileEdit:
		required = "path"
	}
	switch {
	case request.Version != 0 && request.Version != model.Version:
		return nil, fmt.Errorf("the request has version %d, and this guardctl reads version %d", request.Version, model.Version)
	case message.Get(required) == nil:
		return nil, fmt.Errorf("the request has no %q", required)
	}
	request.Version = model.Version
	return []model.Request{request}, nil
}
