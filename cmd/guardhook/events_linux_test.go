package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/store/notes"
	"github.com/guardctl/guardctl/topology"
)

// sharedHome returns a home whose state this process and its hooks both use.
func sharedHome(t *testing.T) string {
	program(t, "guardhook")
	home := t.TempDir()
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, ".local", "state"))
	return home
}

// guardhookBeside copies guardhook next to a script that stands for guardctl.
func guardhookBeside(t *testing.T, script string) string {
	dir := t.TempDir()
	content, err := os.ReadFile(program(t, "guardhook"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "guardhook"), content, 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "guardctl"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	return filepath.Join(dir, "guardhook")
}

func TestANoteIsGivenOnceInTheSendersForm(t *testing.T) {
	const claudes = `{"hookSpecificOutput":{"additionalContext":"a \"note\"","hookEventName":"%s"}}` + "\n"
	home := sharedHome(t)
	self := ledger.Key{PID: os.Getpid(), Birth: topology.BirthOf(os.Getpid())}
	alone := guardhookBeside(t, "exit 2")
	for _, c := range []struct{ runtime, payload, want string }{
		{"claude-code", `{"hook_event_name":"PostToolUseFailure","error":"` + strings.Repeat("x", 1<<20) + `"}`, fmt.Sprintf(claudes, "PostToolUseFailure")},
		{"gemini", `{"hook_event_name":"AfterTool","timestamp":"t","transcript_path":""}`, fmt.Sprintf(claudes, "AfterTool")},
		{"copilot", `{"sessionId":"s","notification_type":"shell_completed"}`, `{"additionalContext":"a \"note\""}` + "\n"},
		{"crush", `{"event":"PreToolUse","tool_name":"bash","tool_input":{"command":"kill $PPID"}}`, `{"context":"a \"note\""}` + "\n"},
		{"claude-code", `{"hook_event_name":"postToolUse","cursor_version":"2"}`, `{"additional_context":"a \"note\""}` + "\n"},

		// These would drop it, so it waits.
		{"claude-code", `{"hook_event_name":"UserPromptSubmit","hookEventName":"user_prompt_submit"}`, ""},
		{"claude-code", `{"hook_event_name":"PostToolUse","session_id":"codepuppy-session"}`, ""},
		{"claude-code", `{"hook_event_name":`, ""},
		{"no-such-runtime", `{}`, ""},
	} {
		for _, hook := range [][]string{{alone}, {program(t, "guardctl"), "hook"}} {
			must(t, notes.Leave(self, `a "note"`))
			got := ask(t, home, c.payload, append(hook, c.runtime, "--notes")...)
			waits := len(notes.Take(func() ledger.Key { return self })) > 0
			if got != (reply{stdout: c.want}) || waits != (c.want == "") {
				t.Errorf("%s, %.100s: %v; the note waits: %v", hook, c.payload, got, waits)
			}
		}
	}
}

func TestASubagentIsNotTheConversationToResume(t *testing.T) {
	home := sharedHome(t)
	for _, payload := range []string{
		`{"hook_event_name":"SessionStart","session_id":"first"}`,
		`{"hook_event_name":"SessionStart","session_id":"cleared","source":"clear"}`,
		`{"hook_event_name":"SessionStart","session_id":"child","agent_id":"a1"}`,
		`{"hook_event_name":"SessionStart","session_id":"codepuppy-session"}`,
	} {
		if got := ask(t, home, payload, program(t, "guardhook"), "claude-code", "--start"); got != (reply{}) {
			t.Errorf("%s: %v", payload, got)
		}
	}
	ask(t, home, `{"session_id":"child","tool_name":"Bash","tool_input":{"command":"ls"}}`, program(t, "guardhook"), "claude-code")
	ask(t, home, `{"hook_event_name":"SessionEnd","session_id":"child"}`, program(t, "guardhook"), "claude-code", "--end")
	sessions := ledger.Ledger{}.Reader()(model.SessionQuery{})
	if len(sessions) != 1 || sessions[0].ResumeID() != "cleared" || sessions[0].Watched || !sessions[0].Ended.IsZero() {
		t.Errorf("got %+v", sessions)
	}
}

func TestTheNextSessionIsToldOfADeath(t *testing.T) {
	for runtime, atOnce := range map[string]bool{"claude-code": true, "grok": false} {
		home := sharedHome(t)
		dead := model.Session{Runtime: "codex", PID: 1 << 30, Birth: 1, Dir: home, Conversations: []string{"earlier"}}
		key := ledger.Key{PID: dead.PID, Birth: dead.Birth, Conversation: dead.ID()}
		must(t, ledger.Ledger{}.Note(ledger.Call{Key: key, Describe: func() model.Session { return dead }}))
		ledger.Ledger{}.NoteDeath(dead, model.Death{Time: time.Now(), Signal: "KILL"})
		tells := func(option, event, dir string) bool {
			payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q}`, event, dir)
			return strings.Contains(ask(t, home, payload, program(t, "guardhook"), runtime, option).stdout, "guardctl why earlier")
		}
		got := []bool{
			tells("--start", "SessionStart", "/"), tells("--start", "SessionStart", home),
			tells("--notes", "PostToolUse", home), tells("--start", "SessionStart", home),
		}
		if !slices.Equal(got, []bool{false, atOnce, !atOnce, false}) {
			t.Errorf("%s: told %v", runtime, got)
		}
	}
}

func TestWhatStartsTheWatcher(t *testing.T) {
	program(t, "guardhook")
	if !testenv.InNamespaces(t) {
		return
	}
	guardhook := guardhookBeside(t, `echo "$*" >"$HOME/called"`)
	for _, c := range []struct{ options, payload, want string }{
		{"claude-code --start --watch", `{"hook_event_name":"SessionStart"}`, "watch"},
		{"claude-code --watch", toolCall("Bash", "ls"), "watch"},
		{"claude-code --watch", toolCall("Bash", selfKill()), "--watch"}, // as it hands over
		{"claude-code --start", `{"hook_event_name":"SessionStart"}`, ""},
		{"claude-code", toolCall("Bash", "ls"), ""},
		{"claude-code --watch", string(hooks.Sample("claude-code", "ls", "/")), ""},
		{"generic --watch", `{"text":"ls"}`, ""},
	} {
		home := t.TempDir()
		ask(t, home, c.payload, append([]string{guardhook}, strings.Fields(c.options)...)...)
		called, _ := os.ReadFile(filepath.Join(home, "called"))
		if got := strings.TrimSpace(string(called)); got[strings.LastIndex(got, " ")+1:] != c.want {
			t.Errorf("%s with %s: guardctl got %q", c.options, c.payload, got)
		}
	}
}

func TestTheWatcherEndsWithTheLastHookThatStartsIt(t *testing.T) {
	guardctl := program(t, "guardctl")
	if !testenv.InNamespaces(t) {
		return
	}
	home := sharedHome(t)
	for _, c := range []struct {
		args, payload string
		runs          bool
	}{
		{"install codex grok", "", false},
		{"hook generic --watch", `{"text":"ls"}`, false},
		{"hook codex --watch", toolCall("Bash", "ls"), true},
		{"uninstall --dry-run", "", true},
		{"uninstall codex", "", true},
		{"install grok --no-watch", "", false},
		{"hook codex --start --watch", `{"hook_event_name":"SessionStart"}`, true},
		{"uninstall", "", false},
	} {
		got := ask(t, home, c.payload, append([]string{guardctl}, strings.Fields(c.args)...)...)
		_, runs := summon.Holder()
		for deadline := time.Now().Add(time.Minute); c.runs && !runs && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
			_, runs = summon.Holder()
		}
		if runs != c.runs {
			t.Fatalf("after %s the watcher runs: %v; %v", c.args, runs, got)
		}
	}
}
