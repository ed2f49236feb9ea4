package hooks

import (
	"github.com/guardctl/guardctl/hooks/internal/installer"
	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/internal/store/config"
)

// loadedEvent is what a plugin sends once, when its runtime has accepted it.
const loadedEvent = "PluginLoaded"

// A Load is evidence that a runtime has accepted a plugin.
type Load = installer.Load

// noteLoad keeps a plugin's announcement for `guardctl doctor`.
func noteLoad(runtime string, message payload.Value) {
	if message.Get("hook_event_name").Text() != loadedEvent {
		return
	}
	if stateDir, err := config.StateDir(); err == nil {
		installer.NoteLoad(stateDir, runtime, message.Get("plugin").Text(), message.Get("version").Text())
	}
}

// Loads lists when a runtime last loaded a plugin, for each of its versions that has.
func Loads(runtime, pluginID string) []Load {
	stateDir, err := config.StateDir()
	if err != nil {
		return nil
	}
	return installer.Loads(stateDir, runtime, pluginID)
}
