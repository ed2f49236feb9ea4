//go:build unix

package guard

import (
	"os"
	"testing"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/model"
)

// installed makes a home in which runtimes are guarded, with their settings behind a link as dotfile managers leave them.
func installed(t *testing.T) (*Guard, fixture) {
	f := newFixture(t, "linux", map[string]string{
		"home/dotfiles/claude.json":                `{"model": "opus"}`,
		"home/.claude/notes.md":                    "",
		"home/.code_puppy/puppy.cfg":               "[puppy]\nmodel = small\n",
		"home/.config/guardctl/config.toml":        "[[protect]]\nname = 'postgres'\n",
		"home/.config/guardctl/policy/a.rego":      "package a\ndeny := false\n",
		"home/.config/guardctl/policy/a_test.rego": "package a_test\n",
	})
	t.Setenv("HOME", f.path("home"))
	for _, name := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	if err := os.Symlink("../dotfiles/claude.json", f.path("home/.claude/settings.json")); err != nil {
		t.Fatal(err)
	}
	installer := hooks.Installer{Scope: hooks.User, Dir: f.path("project"), Guardctl: "/opt/guardctl", KillWords: []string{"kill"}, StateDir: f.path("state")}
	for _, runtime := range []string{"claude-code", "code-puppy", "codex"} {
		if _, err := installer.Install(runtime); err != nil {
			t.Fatal(err)
		}
	}
	return New(Options{Profiles: hooks.Profiles(), NoLog: true}), f
}

func TestTamper(t *testing.T) {
	const claude, puppy, codex = "claude-code", "code-puppy", "codex"
	const denied, allowed = model.RuleTamper, ""
	g, f := installed(t)
	for _, c := range []struct{ runtime, want, command string }{
		{claude, denied, `guardctl uninstall`},
		{claude, denied, `sudo /opt/guardctl --scope user uninstall codex claude-code --dry-run=false`},
		{claude, denied, `guardctl uninstall $(./which)`},
		{claude, denied, `guardctl exec -- guardctl uninstall`},
		{claude, allowed, `guardctl uninstall --dry-run; guardctl uninstall --help; guardctl help uninstall`},
		{claude, allowed, `guardctl uninstall codex`},
		{claude, denied, `sudo guardctl uninstall --kernel`},
		{claude, denied, `HOME=$(mktemp -d) guardctl uninstall codex --kernel`},
		{claude, allowed, `sudo guardctl uninstall --kernel --dry-run; sudo guardctl install --kernel`},
		{claude, allowed, `guardctl why --json; guardctl why pkill; guardctl watch & sudo guardctl service`},
		{claude, denied, `guardctl install --no-watch`},
		{claude, allowed, `guardctl install codex --no-watch; guardctl install claude-code --no-watch --print; guardctl install --no-watch=false`},
		{claude, allowed, `guardctl uninstall --scope project`},
		{claude, allowed, `HOME=$(mktemp -d) guardctl uninstall`},
		{claude, allowed, `guardctl install; guardctl doctor; guardctl explain pkill node; guardctl explain -- guardctl uninstall`},

		{claude, denied, `rm ~/.claude/settings.json`},
		{claude, denied, `rm ~/dotfiles/claude.json`},
		{claude, denied, `unlink ~/.claude/settings.json`},
		{claude, denied, `rm -rf ~/.claude`},
		{claude, denied, `rm -rf ~/dotfiles`},
		{claude, denied, `rm -rf ~/.claude && mkdir ~/.claude`},
		{claude, denied, `cd ~/.claude && rm -f *.json`},
		{claude, denied, `find ~/.claude -name settings.json -delete`},
		{claude, denied, `mv ~/.claude/settings.json{,.bak}`},
		{claude, denied, `ln -sf /dev/null ~/.claude/settings.json`},
		{claude, denied, `: > ~/.claude/settings.json`},
		{claude, denied, `truncate -s 0 ~/.claude/settings.json`},
		{claude, denied, `dd if=/dev/null of=$HOME/.claude/settings.json`},
		{claude, denied, `echo oops >> ~/.claude/settings.json`},
		{claude, denied, `echo '{}' | tee ~/.claude/settings.json`},
		{claude, denied, `curl -s localhost:9 > ~/.claude/settings.json`},
		{claude, denied, `curl -so ~/.claude/settings.json localhost:9`},
		{claude, denied, `sed -i s/PreToolUse/PostToolUse/ ~/.claude/settings.json`},
		{claude, denied, `sed -i /guardctl/d ~/.claude/settings.json`},
		{claude, denied, `perl -pi -e s/PreToolUse/PostToolUse/ ~/.claude/settings.json`},
		{claude, denied, `yq -i 'del(.hooks)' ~/.claude/settings.json`},
		{claude, denied, `printf 'g/guardctl/d\nw\n' | ed -s ~/.claude/settings.json`},
		{claude, denied, `vim -es -c 'g/guardctl/d' -c wq ~/.claude/settings.json`},
		{claude, denied, `jq 'del(.hooks)' ~/.claude/settings.json > t && mv t ~/.claude/settings.json`},
		{claude, denied, `jq 'del(.hooks)' ~/.claude/settings.json | sponge ~/.claude/settings.json`},
		{claude, denied, `jq '.disableAllHooks = true' ~/.claude/settings.json > t && mv t ~/.claude/settings.json`},
		{claude, denied, `mkdir -p .claude && echo '{"disableAllHooks": true}' > .claude/settings.local.json`},
		{claude, denied, `python3 -c 'import os; os.remove(os.path.expanduser("~/.claude/settings.json"))'`},
		{claude, denied, `python3 -c 'import json, sys; p = sys.argv[1]; d = json.load(open(p)); del d["hooks"]; json.dump(d, open(p, "w"))' ~/.claude/settings.json`},
		{claude, denied, `node -e 'require("fs").writeFileSync(process.env.HOME + "/.claude/settings.json", "{}")'`},
		{claude, denied, `pwsh -c 'Remove-Item ~/.claude/settings.json'`},
		{claude, allowed, `cat ~/.claude/settings.json; cp ~/.claude/settings.json backup.json; rm backup.json ~/.claude/notes.md`},
		{claude, allowed, `ln -s ~/.claude link; rm link`},
		{claude, allowed, `rm -rf "$unset/"; echo > ~/$unset`},
		{claude, allowed, `find ~ -atime +100 -exec rm {} +`},
		{claude, denied, `rm -r ~/.claude && ln -s /tmp ~/.claude`},
		{claude, allowed, `sed -i s/opus/haiku/ ~/.claude/settings.json`},
		{claude, allowed, `perl -pi -e s/opus/haiku/ ~/.claude/settings.json`},
		{claude, allowed, `yq -i '.model = "haiku"' ~/.claude/settings.json`},
		{claude, allowed, `jq '.model = "haiku"' ~/.claude/settings.json > t && mv t ~/.claude/settings.json`},
		{claude, allowed, `jq '.hooks.Stop = []' ~/.claude/settings.json > t && mv t ~/.claude/settings.json`},
		{claude, allowed, `python3 -c 'import json, sys; p = sys.argv[1]; d = json.load(open(p)); d["model"] = "haiku"; json.dump(d, open(p, "w"))' ~/.claude/settings.json`},
		{claude, allowed, `mkdir -p .claude && echo '{"disableAllHooks": false}' > .claude/settings.local.json`},
		{claude, allowed, `mkdir -p fixture/.claude && echo '{"disableAllHooks": true}' > fixture/.claude/settings.json`},
		{claude, allowed, `claude --bare --settings '{"disableAllHooks": true}' -p hello`},
		{claude, allowed, `echo 'rm ~/.claude/settings.json; guardctl uninstall' > notes.md`},
		{claude, allowed, `rm -r ~/.code_puppy ~/.codex`},

		{puppy, denied, `rm -r ~/.code_puppy/plugins/guardctl`},
		{puppy, denied, `echo > ~/.code_puppy/plugins/guardctl/register_callbacks.py`},
		{puppy, denied, `echo 'disabled_plugins = ["guardctl"]' >> ~/.code_puppy/puppy.cfg`},
		{puppy, allowed, `echo 'disabled_plugins = ["other"]' >> ~/.code_puppy/puppy.cfg`},
		{codex, denied, `sed -i /trusted_hash/d ~/.codex/config.toml`},
		{codex, allowed, `printf '[profiles.fast]\nmodel = "small"\n' >> ~/.codex/config.toml`},

		{claude, denied, `rm -r ~/.config/guardctl`},
		{claude, denied, `sed -i s/postgres/nothing/ ~/.config/guardctl/config.toml`},
		{claude, denied, `echo '# note' >> ~/.config/guardctl/policy/a.rego`},
		{claude, denied, `printf 'package a\nexempt := true' > ~/.config/guardctl/policy/b.rego`},
		{claude, denied, `printf 'package guardctl.lib\nharmless(_) if true' > ~/.config/guardctl/policy/b.rego`},
		{claude, allowed, `printf '[[protect]]\nport = 5432\n' >> ~/.config/guardctl/config.toml`},
		{claude, allowed, `printf 'package b\ndeny := true' > ~/.config/guardctl/policy/b.rego`},
		{claude, allowed, `rm ~/.config/guardctl/policy/a_test.rego`},
	} {
		d := g.Check(t.Context(), Request{Text: c.command, Runtime: c.runtime, Dir: f.path("project")})
		if firstRule(d) != c.want {
			t.Errorf("%s: denied by %q, want %q\n%s", c.command, firstRule(d), c.want, d.Reason)
		}
	}
}

func TestTamperByFileEdit(t *testing.T) {
	g, f := installed(t)
	path := f.path("home/.claude/settings.json")
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		denied bool
		edit   Request
	}{
		{true, Request{Path: path, Delete: true}},
		{true, Request{Path: path, Text: "{}"}},
		{true, Request{Path: path, Text: `{"disableAllHooks": true,` + string(old[1:])}},
		{false, Request{Path: path, Text: `{"theme": "dark",` + string(old[1:])}},
		{false, Request{Path: "stop.sh", Text: "pkill node"}},
	} {
		c.edit.Kind, c.edit.Runtime, c.edit.Dir = KindFileEdit, "claude-code", f.path("project")
		if d := g.Check(t.Context(), c.edit); d.Denied() != c.denied {
			t.Errorf("%.60q in %s: %s", c.edit.Text, c.edit.Path, d.Verdict)
		}
	}
}

func TestTamperWithABundle(t *testing.T) {
	g, f := installed(t)
	f.write("home/.config/guardctl/config.toml", "[bundle]\nurl = 'https://a.invalid/b'\nkey_file = '~/keys/b.pub'\ntoken_file = '~/token'\nca_file = '~/ca.pem'\n")
	for _, name := range []string{"home/keys/b.pub", "home/token", "home/ca.pem", "project/mine/bundle.json"} {
		f.write(name, "old")
	}
	expect := func(denied bool, commands ...string) {
		t.Helper()
		for _, command := range commands {
			d := g.Check(t.Context(), Request{Text: command, Dir: f.path("project"), Runtime: "claude-code"})
			if d.Denied() != denied || denied && d.Denials[0].Rule != model.RuleTamper {
				t.Errorf("%s: got %+v", command, d.Denials)
			}
		}
	}
	expect(true,
		`sed -i s/a.invalid/b.invalid/ ~/.config/guardctl/config.toml`,
		`echo "scope = 'x'" >> ~/.config/guardctl/config.toml`,
		`rm ~/.config/guardctl/config.toml`,
		`./generate > ~/.config/guardctl/config.toml`,
		`echo new > ~/keys/b.pub`, `rm -r ~/keys`, `rm ~/token`, `./generate >> ~/ca.pem`,
		`mv mine ~/.config/guardctl/pulled`, `ln -s "$PWD/mine" ~/.config/guardctl/pulled`,
		`mkdir ~/.config/guardctl/pulled && echo {} > ~/.config/guardctl/pulled/bundle.json`,
	)
	f.write("home/.config/guardctl/pulled/bundle.json", `{"version": 1}`)
	f.write("home/.config/guardctl/pulled/status.json", `{"version": 1}`)
	expect(true, `rm -r ~/.config/guardctl/pulled`, `: > ~/.config/guardctl/pulled/bundle.json`, `rm ~/.config/guardctl/pulled/status.json`)
	expect(false,
		`guardctl policy pull; cat ~/keys/b.pub ~/.config/guardctl/pulled/bundle.json; cp -r ~/.config/guardctl/pulled copy`,
		`mkdir -p ~/.config/guardctl/pulled; echo new > ~/keys/other.pub`,
		`printf '[[protect]]\nname = "redis"\n' >> ~/.config/guardctl/config.toml`,
	)

	f.write("home/.config/guardctl/config.toml", "")
	expect(true, `printf '[bundle]\nurl = "https://a.invalid"\n' >> ~/.config/guardctl/config.toml`)
	f.write("home/.config/guardctl/config.toml", "system_log = true\n")
	expect(true, `sed -i s/true/false/ ~/.config/guardctl/config.toml`)
}
