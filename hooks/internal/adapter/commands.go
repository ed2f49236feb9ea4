package adapter

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"github.com/guardctl/guardctl/hooks/internal/payload"
	"github.com/guardctl/guardctl/hooks/internal/settings"
	"github.com/guardctl/guardctl/hooks/internal/tool"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// machineFor finds settings as the runtime does for a command.
func machineFor(call model.ShellCall) Machine {
	m := Here(call.Dir)
	m.Getenv = call.Getenv
	return m
}

// textSetting returns the value that the last of some JSON files gives a setting, or "".
func textSetting(key string, files ...string) string {
	text := ""
	for _, path := range files {
		file, _ := settings.Load(path)
		text = cmp.Or(settings.ReadJSON(file.Content).Get(key).Text(), text)
	}
	return text
}

// evalOf is the script by which a shell that has more to do runs a command.
func evalOf(call model.ShellCall) string {
	return "eval '" + strings.ReplaceAll(call.Text, "'", `'\''`) + "'"
}

// environmentWith adds a call's variables to the hook's own. Those that are not strings are left out.
func environmentWith(overrides payload.Value) map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	_ = json.Unmarshal(overrides, &env)
	return env
}

// typedIntoJob returns what text asks for in the background command that a plugin names by "job_pid".
// If the plugin could not tell, a shell may be reading.
func typedIntoJob(text string, call tool.Call, message payload.Value) []model.Request {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	pid, _ := message.Get("job_pid").Int()
	if pid <= 0 {
		return []model.Request{{Kind: model.KindShell, Dialect: model.Bash, Text: text, Dir: call.Dir, OwnGroup: true}}
	}
	table := topology.Live(topology.Options{})
	return typedInto(readerIn(table, table.Get(pid)), text)
}
