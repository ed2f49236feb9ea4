package adapter

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

func TestOpenHandsFileKeepsItsLayout(t *testing.T) {
	const theirs = `[{"hooks":[{"command":"theirs"}]}]`
	entry := openHandsEntries(Machine{}, User)[0]
	for before, path := range map[string][]string{
		`{"hooks":{"PreToolUse":` + theirs + `}}`:   {"hooks", "PreToolUse"},
		`{"hooks":{"pre_tool_use":` + theirs + `}}`: {"hooks", "pre_tool_use"},
		`{"PreToolUse":` + theirs + `}`:             {"PreToolUse"},
		`{"pre_tool_use":` + theirs + `}`:           {"pre_tool_use"},
		`{"stop":` + theirs + `}`:                   {"PreToolUse"},
	} {
		after, err := entry.Add([]byte(before), Setup{Front: launch.Front{Program: "/bin/guardctl"}})
		if err != nil || !strings.Contains(string(lookup(settings.ReadJSON(after), path...)), "guardctl") {
			t.Errorf("%s became %s, %v", before, after, err)
		}
		if _, err := entry.Check(after); err != nil {
			t.Errorf("%s: %v", after, err)
		}
		if restored, _ := entry.Remove(after); string(settings.ReadJSON(restored)) != before {
			t.Errorf("%s ended as %s", before, restored)
		}
	}
}

// OpenHands rejects a file that has an event under both of its names.
func TestOpenHandsEventsKeepTheirSpelling(t *testing.T) {
	const theirs = `[{"hooks":[{"command":"theirs"}]}]`
	content := []byte(`{"user_prompt_submit":` + theirs + `,"stop":` + theirs + `}`)
	for _, entry := range openHandsEntries(Machine{}, User) {
		var err error
		if content, err = entry.Add(content, Setup{Front: launch.Front{Program: "/bin/guardctl"}}); err != nil {
			t.Fatal(err)
		}
	}
	for event, want := range map[string]string{"SessionStart": "--start", "user_prompt_submit": "--notes", "stop": "--notes", "Stop": "", "UserPromptSubmit": ""} {
		got := string(settings.ReadJSON(content).Get(event))
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s has %s", event, got)
		}
	}
}

func TestOpenHandsCommandIsNotAlwaysAShellCommand(t *testing.T) {
	for _, c := range []struct {
		tool, args string
		want       model.Kind
	}{
		{"file_editor", `{"command":"view","path":"/no/file","file_text":null}`, ""},
		{"file_editor", `{"command":"create","path":"/no/file","file_text":"x"}`, model.KindFileEdit},
		{"task_tracker", `{"command":"plan"}`, ""},
		{"run", `{"kind":"MCPToolAction","data":{"command":"kill 1"}}`, model.KindShell},
	} {
		used, _ := openHands.Tool(c.tool)
		requests, err := openHands.Requests(used, tool.Call{Name: c.tool, Args: payload.Value(c.args)}, nil)
		var got model.Kind
		for _, request := range requests {
			got += request.Kind
		}
		if err != nil || got != c.want {
			t.Errorf("%s %s: got %q, %v", c.tool, c.args, got, err)
		}
	}
}
