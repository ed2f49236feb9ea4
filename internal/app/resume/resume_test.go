package resume_test

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/resume"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

func words(line string) []string {
	var argv []string
	for line != "" {
		var word string
		word, line = shellword.Cut(line)
		argv = append(argv, word)
		line = strings.TrimPrefix(line, " ")
	}
	return argv
}

func TestArgv(t *testing.T) {
	for started, want := range map[string]string{
		"claude": "claude --resume X new",
		"claude --dangerously-skip-permissions 'old prompt'": "claude --resume X new --dangerously-skip-permissions",
		"claude -p old --model opus --max-turns 5":           "claude --resume X -p new --model opus --max-turns 5",
		"claude -cp old":                                          "claude --resume X -p new",
		"claude -p '- a list' --verbose":                          "claude --resume X -p new --verbose",
		"claude --resume OLD --fork-session --session-id U old":   "claude --resume X new",
		"claude --resume --verbose":                               "claude --resume X new --verbose",
		"claude -rOLD --resume=OLD --continue old":                "claude --resume X new",
		"claude old --add-dir a b --tools '' --settings={}":       "claude --resume X new --add-dir a b --tools '' '--settings={}'",
		"claude --add-dir a -- --old":                             "claude --resume X new --add-dir a",
		"claude --append-system-prompt 'be brief' old":            "claude --resume X new --append-system-prompt 'be brief'",
		"claude -w feature --tmux":                                "claude --resume X new",
		"env A=/x/pi npx -y @anthropic-ai/claude-code@2 -p old":   "env A=/x/pi npx -y @anthropic-ai/claude-code@2 --resume X -p new",
		"npm exec @google/gemini-cli -- -p old":                   "npm exec @google/gemini-cli -- --resume X --prompt=new",
		`'C:\npm\claude.CMD' --verbose`:                           `'C:\npm\claude.CMD' --resume X new --verbose`,
		"node --no-warnings /x/@google/gemini-cli/dist/index.js":  "node --no-warnings /x/@google/gemini-cli/dist/index.js --resume X",
		"codex --no-daemon --yolo old":                            "codex resume X new --no-daemon --yolo",
		"codex resume --last -c a=b":                              "codex resume X new -c a=b",
		"codex 'old' -m exec":                                     "codex resume X new -m exec",
		"codex -a never exec -s workspace-write old --json":       "codex -a never exec -s workspace-write --json resume X new",
		"codex exec resume OLD old -i a.png b.png":                "codex exec resume X new",
		"codex e -p work -":                                       "codex e -p work resume X new",
		"gemini -m pro -p old --yolo":                             "gemini --resume X --prompt=new -m pro --yolo",
		"gemini --yolo false -i old -r latest":                    "gemini --resume X --yolo false",
		"qwen -y old":                                             "qwen --resume X new -y",
		"qwen -y":                                                 "qwen --resume X --prompt-interactive=new -y",
		"copilot --allow-tool a b -p old --continue":              "copilot --resume=X --prompt=new --allow-tool a b",
		"copilot --yolo -i old":                                   "copilot --resume=X --interactive=new --yolo",
		"grok --prompt-file f --always-approve":                   "grok --resume X -p new --always-approve",
		"cursor-agent -p --force old":                             "cursor-agent --resume X -p new --force",
		"droid exec -r high -s OLD -f prompt.md":                  "droid exec -r high --session-id X new",
		"droid -r OLD --auto high":                                "droid --auto high --resume X new",
		"pi -nt -c @notes.md old -xt bash":                        "pi --session X new -nt -xt bash",
		"opencode run old words --auto -s OLD":                    "opencode run --auto --session X new",
		"opencode ../shop --prompt old -c":                        "opencode ../shop --session X --prompt=new",
		"hermes chat -q old --yolo":                               "hermes chat --yolo --resume X -q new",
		"uvx code-puppy -m gpt -qr":                               "uvx code-puppy --resume X -m gpt",
		"openhands --headless -t old --override-with-envs --last": "openhands --headless --resume X --task new --override-with-envs",
	} {
		start, found := resume.Read(words(started), hooks.Profiles()...)
		if got := shellword.Join(start.Argv("X", "new")); !found || got != want {
			t.Errorf("%s\n got %s\nwant %s", started, got, want)
		}
	}
}

// A resumed agent may be killed in its turn.
func TestResumingTwiceAddsNothing(t *testing.T) {
	for _, profile := range hooks.Profiles() {
		for _, form := range profile.Resume.Forms {
			if form.Words == "" {
				continue
			}
			mode, _, _ := strings.Cut(form.When, " ")
			first, _ := resume.Read(strings.Fields(profile.Programs[0]+" --model m "+strings.ToLower(mode)), profile)
			second, _ := resume.Read(first.Argv("A", "one"), profile)
			got := shellword.Join(second.Argv("B", "two"))
			if want := shellword.Join(first.Argv("B", "two")); got != want || !strings.Contains(got, "B") || !strings.Contains(got, "--model m") {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestWithoutATerminalThereIsAPrompt(t *testing.T) {
	start, _ := resume.Read(words("code-puppy -m gpt"), hooks.Profiles()...)
	if got := shellword.Join(start.WithoutTerminal().Argv("X", "new")); got != "code-puppy --resume X -p new -m gpt" {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeResumed(t *testing.T) {
	for _, line := range []string{"./agent.sh", "sh -c 'claude -p old'", "agent --use=claude"} {
		if start, found := resume.Read(words(line), hooks.Profiles()...); found {
			t.Errorf("%s is taken for %s", line, start.Profile.Name)
		}
	}
	start, _ := resume.Read(words("codex exec --ephemeral --worktree old"), hooks.Profiles()...)
	if start.Unsaved != "--ephemeral" || start.Moved != "--worktree" {
		t.Errorf("got %+v", start)
	}
	for _, id := range []string{"", "--yolo", "a\nb"} {
		if resume.IsID(id) {
			t.Errorf("%q passes for an id", id)
		}
	}
}
