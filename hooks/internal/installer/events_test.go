package installer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/hooks/internal/adapter"
	"github.com/guardctl/guardctl/internal/model"
)

// isTampering reports whether the tamper rule would refuse to let a file have some content.
func (j Job) isTampering(path, next string) bool {
	return slices.ContainsFunc(GuardFiles(j.Adapter, j.Machine), func(f model.GuardFile) bool {
		return f.Path == path && f.Holds != nil && f.Holds([]byte(content(path))) && !f.Holds([]byte(next))
	})
}

func TestEachEventIsInstalledAndGuarded(t *testing.T) {
	for _, a := range adapter.All {
		for _, scope := range adapter.Scopes {
			job := newJob(t, a.Name, scope)
			if len(a.Events) == 0 || len(job.entries()) == 0 {
				continue
			}
			t.Run(fmt.Sprint(a.Name, "/", scope), func(t *testing.T) {
				do(t, job.Install)
				checkEvents(t, job)
			})
		}
	}
}

func checkEvents(t *testing.T, job Job) {
	path := job.entries()[0].Path
	installed := content(path)
	inline, _ := job.Inline()
	for _, e := range job.Adapter.Events {
		if !strings.Contains(installed, e.Name) || !strings.Contains(string(inline), e.Name) {
			t.Errorf("%s is missing", e.Name)
		}
	}
	if job.hook().Outdated || job.isTampering(path, installed+"\n") || !job.isTampering(path, strings.ReplaceAll(installed, " --watch", "")) {
		t.Errorf("it counts as outdated, or its watcher is not guarded: %+v", job.hook())
	}
	for _, entry := range job.entries() {
		if entry.Purpose != adapter.EventHook {
			continue
		}
		without, _ := entry.Remove([]byte(content(entry.Path)))
		if !job.isTampering(entry.Path, string(without)) {
			t.Errorf("an agent may make %s\n%s", entry.Path, without)
		}
		write(t, entry.Path, string(without))
		if hook := job.hook(); !hook.Live() || !hook.Outdated {
			t.Errorf("without one event: %+v", hook)
		}
		do(t, job.Install)
	}

	job.Front.Watch = false
	do(t, job.Install)
	if hook := job.hook(); !hook.Live() || hook.Outdated || hook.Watches || strings.Contains(content(path), "--watch") {
		t.Errorf("without the watcher: %+v", hook)
	}
}
