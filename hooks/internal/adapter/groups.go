package adapter

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

// The timeout is long because most runtimes let a command run when a hook times out. The plugins wait as long.
// Settings outlive an upgrade, so a profile may never count on more than an earlier release installed.
const (
	timeoutSeconds   = 30
	installedTimeout = timeoutSeconds * time.Second
)

// groups is the layout that most runtimes took from Claude Code:
//
//	{"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}
//
// guardctl's group has no matcher, so that it sees monitor, file and MCP tools too.
type groups struct {
	command launch.Command
	event   string
	handler handler // all but the type and the command

	shellTool string // a matcher written by hand must match this
	rejects   settings.Quirks
	topLevel  bool // the events are the file's own members, with no "hooks" round them
}

type group struct {
	Hooks []handler `json:"hooks"`
}

type handler struct {
	Name      string `json:"name,omitempty"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Shell     string `json:"shell,omitempty"`
	Timeout   int    `json:"timeout,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`
}

// forEvent returns the same layout for an event's hook, whose failure blocks nothing.
func (g groups) forEvent(e Event) groups {
	g.event = e.Name
	g.command.Occasion = e.Occasion
	g.handler.OnFailure = ""
	return g
}

func (g groups) inJSON(path string) Entry {
	return Entry{
		Path:    path,
		Purpose: purposeOf(g.command),
		Add:     g.addJSON,
		Remove:  removeJSON(g.handlersPath(), g.owns),
		Check: func(content []byte) ([]string, error) {
			doc, err := settings.ParseJSON(content)
			if err != nil {
				return nil, err
			}
			argv, err := g.check(doc.Data())
			if quirks := doc.Quirks() & g.rejects; err == nil && quirks != 0 {
				return nil, fmt.Errorf("it has %v, which the runtime cannot read", quirks)
			}
			return argv, err
		},
	}
}

func (g groups) eventPath() []string {
	if g.topLevel {
		return []string{g.event}
	}
	return []string{"hooks", g.event}
}

func (g groups) handlersPath() []string {
	return append(g.eventPath(), settings.Each, "hooks", settings.Each)
}

func (g groups) addJSON(content []byte, setup Setup) ([]byte, error) {
	fresh := g.handler
	fresh.Type, fresh.Command = "command", g.command.Line(setup.Front)
	return editJSON(content, func(doc *settings.JSON) error {
		// A group of guardctl's own keeps its place, since Codex trusts hooks by position.
		if found := g.find(doc.Data()); len(found) != 1 || !g.ownsGroup(found[0].group) {
			doc.Remove(g.handlersPath(), g.owns)
		}
		return doc.Put(g.eventPath(), group{[]handler{fresh}}, g.ownsGroup)
	})
}

func (g groups) inTOML(path string) Entry {
	tag := g.tag("guardctl")
	return Entry{
		Path: path, Purpose: purposeOf(g.command),
		Add: func(content []byte, setup Setup) ([]byte, error) {
			line := g.command.Line(setup.Front)
			if found := g.find(settings.ReadTOML(content)); len(found) == 1 && commandOf(found[0].handler) == line && g.fault(found[0]) == nil {
				return content, nil
			}
			return editTOML(content, tag, func(doc *settings.TOML) {
				doc.Remove()
				doc.Append("[[hooks."+g.event+"]]", "[[hooks."+g.event+".hooks]]", `type = "command"`,
					"command = "+settings.QuoteTOML(line), "timeout = "+strconv.Itoa(g.handler.Timeout))
			})
		},
		Remove: func(content []byte) ([]byte, error) { return editTOML(content, tag, (*settings.TOML).Remove) },
		Check: func(content []byte) ([]string, error) {
			if _, err := settings.ParseTOML(content, ""); err != nil {
				return nil, err
			}
			return g.check(settings.ReadTOML(content))
		},
	}
}

// tag keeps the lines of one event apart from another's in a TOML file.
func (g groups) tag(stem string) string {
	if g.command.Occasion == launch.ToolCall {
		return stem
	}
	return stem + " " + g.event
}

func editTOML(content []byte, tag string, change func(*settings.TOML)) ([]byte, error) {
	doc, err := settings.ParseTOML(content, tag)
	if err != nil {
		return nil, err
	}
	change(doc)
	return doc.Bytes()
}

// A placed handler is one of guardctl's, with its position in the file.
type placed struct {
	group, handler           payload.Value
	groupIndex, handlerIndex int
}

func (g groups) find(data payload.Value) []placed {
	var found []placed
	var at placed
	for at.group = range elements(lookup(data, g.eventPath()...)) {
		at.handlerIndex = 0
		for at.handler = range elements(at.group.Get("hooks")) {
			if g.owns(at.handler) {
				found = append(found, at)
			}
			at.handlerIndex++
		}
		at.groupIndex++
	}
	return found
}

// elements yields nothing for what is not an array.
func elements(v payload.Value) func(func(payload.Value) bool) {
	if !v.IsArray() {
		v = nil
	}
	return v.Items()
}

func (g groups) owns(handler payload.Value) bool { return g.command.Owns(commandOf(handler)) }

func (g groups) ownsGroup(group payload.Value) bool {
	count := 0
	for handler := range elements(group.Get("hooks")) {
		if count++; !g.owns(handler) {
			return false
		}
	}
	return count == 1
}

// commandOf gives a handler's command line, also where it is written as a program and its arguments.
func commandOf(handler payload.Value) string {
	line, args := handler.Get("command").Text(), handler.Get("args")
	if args != nil {
		line = shellword.Quote(line)
	}
	for arg := range args.Items() {
		line += " " + shellword.Quote(arg.Text())
	}
	return line
}

func (g groups) check(data payload.Value) ([]string, error) {
	err := ErrAbsent
	for _, found := range g.find(data) {
		if err = g.fault(found); err == nil {
			return g.command.Argv(commandOf(found.handler)), nil
		}
	}
	return nil, err
}

// fault returns what keeps a handler from stopping a shell command.
func (g groups) fault(found placed) error {
	if found.handler.Get("type").Text() != "command" || !g.command.Works(commandOf(found.handler)) {
		return errEdited
	}
	if matcher := found.group.Get("matcher").Text(); matcher != "" && matcher != "*" {
		if matches, _ := regexp.MatchString("^(?:"+matcher+")$", g.shellTool); !matches {
			return fmt.Errorf("the hook's matcher leaves out %s", g.shellTool)
		}
	}
	if found.group.Get("commandRegex").Text() != "" {
		return errors.New("the hook's commandRegex leaves out some commands")
	}
	return handlerFault(found.handler, g.handler.Timeout/timeoutSeconds)
}

var errEdited = errors.New("the hook's command has been edited, or is out of date")

// handlerFault finds options that take a handler out of play. A second is so many units of its timeout.
func handlerFault(handler payload.Value, second int) error {
	for _, option := range []string{"async", "asyncRewake", "once", "disabled", "if", "matcher"} {
		if value := handler.Get(option); value != nil && string(value) != "false" {
			return fmt.Errorf("the hook has the option %q", option)
		}
	}
	if timeout := handler.Get("timeout", "timeoutSec"); timeout != nil {
		if units, _ := strconv.ParseFloat(string(timeout), 64); units < float64(max(second, 1)) {
			return errors.New("the hook's timeout is under a second")
		}
	}
	return nil
}
