package adapter

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/guardctl/guardctl/hooks/internal/launch"
	"github.com/guardctl/guardctl/hooks/internal/settings"
)

// codexTrust is the record, in the user's config.toml, without which Codex silently skips a hook.
type codexTrust struct {
	hook     groups
	file     string // the hooks.json that holds it
	resolved bool   // Codex knows the file's directory by its real path
}

func (t codexTrust) inTOML(hook groups, path string) Entry {
	t.hook = hook
	purpose := EventHook
	if hook.command.Occasion == launch.ToolCall {
		purpose = Consent
	}
	return Entry{Path: path, Purpose: purpose, Add: t.add, Check: t.check, Remove: func(content []byte) ([]byte, error) {
		return editTOML(content, t.tag(), (*settings.TOML).Remove)
	}}
}

// tag differs between projects, whose records share one file.
func (t codexTrust) tag() string {
	sum := sha256.Sum256([]byte(t.source()))
	return t.hook.tag(fmt.Sprintf("guardctl %x", sum[:4]))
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
	event := map[string]string{"PreToolUse": "pre_tool_use", "SessionStart": "session_start", "PostToolUse": "post_tool_use"}[t.hook.event]
	identity := map[string]any{"event_name": event, "hooks": []any{
		map[string]any{"async": false, "command": commandOf(at.handler), "timeout": timeout, "type": "command"},
	}}
	if matcher := at.group.Get("matcher"); matcher != nil {
		identity["matcher"] = matcher.Text()
	}
	key = fmt.Sprintf("%s:%s:%d:%d", t.source(), event, at.groupIndex, at.handlerIndex)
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
