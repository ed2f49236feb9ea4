package main

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/shellparse"
)

// A front answers one call, or has guardctl answer it.
type front struct {
	runtimeName string
	watcher     string // the guardctl that is to watch the session, if any
	started     time.Time
	call        hooks.Call

	replying   sync.Mutex // held by whoever answers, so that the runtime never gets two replies
	noGuardctl error      // why a hand-over failed

	afterwards atomic.Pointer[func()] // a check that ran out of time may still set it
}

func (f *front) answer() int {
	decision := f.call.InTime(f.judge)
	f.replying.Lock()
	if work := f.afterwards.Load(); work != nil && decision.Verdict == model.Allow {
		defer (*work)()
	}
	return f.call.Reply(decision, os.Stdout, os.Stderr)
}

// handOver lets guardctl answer in this process's place. It returns only if guardctl cannot.
func (f *front) handOver() error {
	f.replying.Lock()
	defer f.replying.Unlock()
	if f.noGuardctl == nil {
		f.noGuardctl = handOver(f.runtimeName, f.watcher != "", f.started, f.call.Payload)
	}
	return f.noGuardctl
}

func (f *front) judge(ctx context.Context) model.Decision {
	if f.call.Err != nil {
		return f.decide(inspect.Unreadable(model.Request{Runtime: f.call.Runtime}, f.call.Err))
	}
	return f.call.Judge(func(request model.Request) model.Decision {
		found := f.inspect(ctx, request)
		return found.Settle(f.decide(found))
	})
}

// inspect hands over as soon as a request is bound to need judging, so that little is done twice,
// and guardctl has the time to find the same.
func (f *front) inspect(ctx context.Context, request model.Request) inspect.Findings {
	return inspect.New(inspect.Options{
		Caller:   inspect.Hook,
		Profiles: f.call.Profiles(),
		Log:      &decisionlog.Log{},
		Watcher:  f.watcher,
		Later:    func(work func()) { f.afterwards.Store(&work) },
		OnEffect: func() { _ = f.handOver() },
		BeforeSweep: func() {
			if shellparse.NamesKill(request.Text) {
				_ = f.handOver()
			}
		},
	}).Inspect(ctx, request)
}

func (f *front) decide(found inspect.Findings) model.Decision {
	decision := found.Decision()
	switch {
	case found.Quiet():
		return decision
	case !found.Harmless():
		decision = refuseAlone(decision, f.handOver())
	case len(config.Policies(config.Dirs(), false)) > 0:
		_ = f.handOver() // added policy may object to any gap
	}
	if err := (decisionlog.Log{}).Append(decisionlog.Record{Kind: decisionlog.KindDecision, Decision: decision}); err != nil {
		decision.Warnings = append(decision.Warnings, err.Error())
	}
	return decision
}
