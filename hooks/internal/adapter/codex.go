package adapter

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
)

var codex = Adapter{
	Profile: model.Profile{
		Name:           "codex",
		Programs:       []string{"codex", "@openai/codex/bin/"},
		SessionVar:     "CODEX_SESSION_ID",
		DaemonArg:      "--managed-daemon",
		FirewallOption: codexFirewallOption,
		FirewallNotice: codexFirewallNotice,
		HookTimeout:    installedTimeout,
		Shells:         codexShells,

		Resume: model.Resume{
			Forms: []model.ResumeForm{
				{When: "exec e", Words: "FLAGS resume ID PROMPT", Headless: true},
				{Words: "resume ID PROMPT FLAGS"},
			},
			Switches: "--last --all --include-non-interactive --worktree --dangerously-bypass-approvals-and-sandbox --yolo --full-auto " +
				"--approve-for-me --dangerously-bypass-hook-trust --strict-config --cloud --oss --search --no-alt-screen " +
				"--no-daemon --skip-git-repo-check --trust --ignore-user-config --ignore-rules --json",
			Lists:   "-i --image",
			Drops:   "--last --all --include-non-interactive -i --image",
			Moves:   "--worktree",
			Unsaved: "--ephemeral",
		},
	},
	Title:  "Codex",
	Tested: []string{"0.177.3"},
	Tools: []tool.Tool{
		{Name: "Bash", Kind: tool.Shell},
		{Name: "apply_patch", Kind: tool.Patch},
	},
	Sample:      `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%[1]s},"cwd":%[2]s}`,
	Home:        codexHome,
	Entries:     codexEntries,
	Switches:    codexSwitches,
	ProjectStep: "Codex reads a project's hooks once you have trusted the project, and each user must install them to trust the hook",
}

const codexNoDaemon = "--no-daemon"

// codexUsesDaemon recognises the interactive mode, also behind a launcher: npx @openai/codex@latest.
func codexUsesDaemon(argv []string) bool {
	own := fromProgram(argv, "codex")
	return own != nil && !hasWord(own, codexNoDaemon, "exec", "e", "--remote")
}

// codexFirewallOption leaves alone the commands that are about the daemon.
func codexFirewallOption(argv []string) string {
	if !codexUsesDaemon(argv) || fromProgram(argv[:1], "codex") == nil || hasWord(argv, "agents", "queue", "remote-control", "app-server") {
		return ""
	}
	return codexNoDaemon
}

func codexFirewallNotice(argv []string) string {
	if !codexUsesDaemon(argv) {
		return ""
	}
	return "Codex runs commands in a shared daemon. " + daemonNotice + "; give it " + codexNoDaemon
}

// codexShells goes by the account's shell, and not by $SHELL. Where the account cannot be read, $SHELL is only a hint.
func codexShells(call model.ShellCall) []model.Shell {
	if call.OS == "windows" {
		return anyShell(call, "powershell.exe")
	}
	usual := "/bin/bash"
	if call.OS == "darwin" {
		usual = "/bin/zsh"
	}
	account := accountShell(call)
	program := cmp.Or(account, call.Getenv("SHELL"))
	if !slices.Contains([]string{"bash", "zsh", "sh", "pwsh"}, filepath.Base(program)) {
		program = usual
	}
	if account != "" {
		return anyShell(call, program)
	}
	return anyShell(call, program, usual)
}

func codexHome(m Machine) string { return m.dir("CODEX_HOME", ".codex") }

func codexEntries(m Machine, scope Scope) []Entry {
	hook := groups{
		command: launch.Command{Runtime: "codex", PowerShell: m.isWindows(), AnyShell: scope == Project},
		event:   "PreToolUse", shellTool: "Bash", rejects: settings.AllQuirks,
		handler: handler{Timeout: timeoutSeconds},
	}
	trust := codexTrust{hook: hook, file: filepath.Join(codexHome(m), "hooks.json"), resolved: m.Getenv("CODEX_HOME") != ""}
	switch scope {
	case Project:
		trust.file, trust.resolved = m.inProject(".codex", "hooks.json"), true
	case Managed:
		path := m.system(systemDirs{"/etc/codex", "/etc/codex", `OpenAI\Codex`}, "requirements.toml")
		return []Entry{hook.inTOML(path), codexPin(path)}
	}
	return []Entry{hook.inJSON(trust.file), trust.inTOML(filepath.Join(codexHome(m), "config.toml"))}
}

// codexPin keeps `--disable hooks` from stopping the managed hook.
func codexPin(path string) Entry {
	const tag = "guardctl features"
	return Entry{
		Path: path, Purpose: Pin,
		Add: func(content []byte, _ Setup) ([]byte, error) {
			if lookup(settings.ReadTOML(content), "features", "hooks") != nil {
				return content, nil
			}
			return editTOML(content, tag, func(doc *settings.TOML) { doc.Set("[features]", "hooks", "true") })
		},
		Remove: func(content []byte) ([]byte, error) { return editTOML(content, tag, (*settings.TOML).Remove) },
	}
}

func codexSwitches(m Machine) []Switch {
	isOn := func(content []byte) bool {
		return string(payload.Value(settings.ReadTOML(content)).Get("features").Get("hooks", "codex_hooks")) == "false"
	}
	return []Switch{
		{Path: filepath.Join(codexHome(m), "config.toml"), Name: "features.hooks = false", IsOn: isOn},
		{Path: m.inProject(".codex", "config.toml"), Name: "features.hooks = false", IsOn: isOn},
	}
}

// codexTrust is the record, in the user's config.toml, without which Codex silently skips a hook.
type codexTrust struct {
	hook     groups
	file     string // the hooks.json that holds it
	resolved bool   // Codex knows the file's directory by its real path
}

func (t codexTrust) inTOML(path string) Entry {
	return Entry{Path: path, Purpose: Consent, Add: t.add, Check: t.check, Remove: func(content []byte) ([]byte, error) {
		return editTOML(content, t.tag(), (*settings.TOML).Remove)
	}}
}

// tag differs between projects, whose records share one file.
func (t codexTrust) tag() string {
	sum := sha256.Sum256([]byte(t.source()))
	return fmt.Sprintf("guardctl %x", sum[:4])
}

func (t codexTrust) source() string {
	if !t.resolved {
		return t.file
	}
	rest := filepath.Base(t.file)
	for dir := filepath.Dir(t.file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(real, rest)
		}
		rest = filepath.Join(filepath.Base(dir), rest) // still to be made
	}
	return t.file
}

// record returns the key and hash by which Codex knows guardctl's hook in a hooks.json.
func (t codexTrust) record(hooks []byte) (key, hash string, err error) {
	found := t.hook.find(settings.ReadJSON(hooks))
	if len(found) == 0 {
		return "", "", ErrAbsent
	}
	at := found[0]
	timeout, ok := at.handler.Get("timeout").Int()
	if !ok {
		timeout = 600
	}
	identity := map[string]any{"event_name": "pre_tool_use", "hooks": []any{
		map[string]any{"async": false, "command": commandOf(at.handler), "timeout": timeout, "type": "command"},
	}}
	if matcher := at.group.Get("matcher"); matcher != nil {
		identity["matcher"] = matcher.Text()
	}
	key = fmt.Sprintf("%s:pre_tool_use:%d:%d", t.source(), at.groupIndex, at.handlerIndex)
	return key, fmt.Sprintf("sha256:%x", sha256.Sum256(settings.Marshal(identity))), nil
}

func (t codexTrust) add(content []byte, setup Setup) ([]byte, error) {
	key, hash, err := t.record(setup.Hook)
	if err != nil || codexTrusts(content, key, hash) == nil {
		return content, err
	}
	return editTOML(content, t.tag(), func(doc *settings.TOML) {
		doc.Remove()
		header := "[hooks.state." + settings.QuoteTOML(key) + "]"
		doc.Set(header, "trusted_hash", settings.QuoteTOML(hash))
		if lookup(settings.ReadTOML(content), "hooks", "state", key, "enabled") != nil {
			doc.Set(header, "enabled", "true")
		}
	})
}

func (t codexTrust) check(content []byte) ([]string, error) {
	hooks, err := settings.Load(t.file)
	if err != nil {
		return nil, err
	}
	key, hash, err := t.record(hooks.Content)
	if err != nil {
		return nil, err
	}
	return nil, codexTrusts(content, key, hash)
}

func codexTrusts(config []byte, key, hash string) error {
	switch state := lookup(settings.ReadTOML(config), "hooks", "state", key); {
	case state.Get("trusted_hash").Text() != hash:
		return errors.New("it does not trust the hook, so Codex skips it without a word")
	case string(state.Get("enabled")) == "false":
		return errors.New("it has the hook disabled")
	}
	return nil
}
