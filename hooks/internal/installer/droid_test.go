package installer

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
)

const (
	droidHooks    = `{"PreToolUse":[{"hooks":[{"type":"command","command":"mine"}]}]}`
	droidSettings = `{"hooks":` + droidHooks + `}`
)

func droidJob(t *testing.T, files map[string]string) (job Job, dir string) {
	job = newJob(t, "droid", adapter.User)
	dir = job.Adapter.Home(job.Machine)
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	return job, dir
}

func TestDroidJoinsTheHooksThatAreInForce(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"settings.json": `{"hooks":{"Stop":[]}}`}, "hooks.json"},
		{map[string]string{"settings.json": "not JSON"}, "hooks.json"},
		{map[string]string{"settings.json": droidSettings}, "settings.json"},
		{map[string]string{"settings.json": droidSettings, "hooks.json": `{"Stop":[]}`}, "settings.json"},
		{map[string]string{"settings.json": droidSettings, "hooks.json": droidHooks}, "hooks.json"},
		{map[string]string{"hooks/hooks.json": `{"Stop":[]}`}, "hooks/hooks.json"},
		{map[string]string{"hooks/hooks.json": droidHooks, "hooks.json": "{}"}, "hooks.json"},
	} {
		job, dir := droidJob(t, c.files)
		roundTrip(t, job, func() {
			if hook := job.hook(); !hook.Live() || hook.Path != filepath.Join(dir, c.want) {
				t.Errorf("%v: got %+v, want a live hook in %s", c.files, hook, c.want)
			}
			for name, text := range c.files {
				if now := content(filepath.Join(dir, name)); strings.Count(now, "mine") != strings.Count(text, "mine") {
					t.Errorf("%s became %s", name, now)
				}
			}
		})
	}
}

func TestDroidHookThatALaterFileHides(t *testing.T) {
	job, dir := droidJob(t, map[string]string{"settings.json": droidSettings})
	do(t, job.Install)
	hooks := filepath.Join(dir, "hooks.json")
	for text, want := range map[string]bool{droidHooks: true, `{"PreToolUse":[]}`: true, `{"hooksDisabled":true}`: true, `{"Stop":[]}`: false} {
		switchesOff := false
		for _, file := range GuardFiles(job.Adapter, job.Machine) {
			switchesOff = switchesOff || file.Path == hooks && file.SwitchesOff != nil && file.SwitchesOff([]byte(text))
		}
		if switchesOff != want {
			t.Errorf("writing %s switches the hook off: %v", text, switchesOff)
		}
	}

	write(t, hooks, droidHooks)
	if job.hook().Live() {
		t.Error("a hidden hook counts as live")
	}
	do(t, job.Install)
	if left := content(filepath.Join(dir, "settings.json")); !job.hook().Live() || left != droidSettings {
		t.Errorf("the hook did not move: %+v, leaving %s", job.hook(), left)
	}
}
