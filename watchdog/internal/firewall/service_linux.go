package firewall

import (
	"os"
	"time"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/topology"
)

// StartEnrolled is Start under the kernel service, which needs neither a filter nor a supervisor.
func StartEnrolled(l Launch, profiles []model.Profile) (*Tree, error) {
	pid, err := startStage(l, l.Env(), noSupervisor)
	if err != nil {
		return nil, err
	}
	t := &Tree{PID: pid, notify: l.Notify, finished: make(chan struct{})}
	if !l.Whole {
		go t.keepEnrolling(profiles)
	}
	return t, nil
}

// enrolSelf is for the stage, so that the agent is covered from its first instruction.
func enrolSelf(config Config) error {
	return shield.Enrol(topology.Live(topology.Options{RuntimePID: os.Getpid(), Profiles: config.Profiles, Declared: config.Declared}))
}

// keepEnrolling finds the runtime behind a launcher by its profile, since it may have no hook to do that.
func (t *Tree) keepEnrolling(profiles []model.Profile) {
	known := t.PID
	for pause := firstSurvey; ; pause = nextSurvey(pause) {
		select {
		case <-t.finished:
			return
		case <-time.After(pause):
		}
		table := topology.Live(topology.Options{RuntimePID: t.PID, Profiles: profiles})
		runtime := table.RuntimeBehind(table.Runtime())
		if runtime == nil || runtime.PID() == known {
			continue
		}
		known = runtime.PID()
		t.follow(known)
		if err := kernel.Enrol(os.Getpid(), []kernel.Process{{PID: known, Role: model.RoleRuntime}}); err != nil {
			t.warn("only the launcher of " + runtime.Name() + " is covered until its first hook call: " + err.Error())
		}
	}
}
