// Package watcher follows the sessions whose hooks ask for it. It records how each runtime ends, ends the helpers
// that one leaves, and stops the job that is about to use up the memory or has passed a limit.
//
// It never signals a runtime, a protected process, or one that no session started. No verdict depends on it.
package watcher

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/app/terminate"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/system/threads"
	"github.com/guardctl/guardctl/topology"
)

const (
	// linger spares an agent that is restarted the start of another watcher.
	linger = 2 * time.Second

	// ledgerPause bounds what a burst of commands costs.
	ledgerPause = 50 * time.Millisecond

	// blockingGoroutines may wait in the kernel at once. A job at the task limit leaves no room for a new thread.
	blockingGoroutines = 4

	// handOverGrace lets the watcher that is replaced finish with the helpers that it is ending.
	handOverGrace = 5 * time.Second
)

// Run watches until ctx ends or no session is left, and calls ready once it has seen what is running.
// It returns [summon.ErrTaken] if another watcher, of this build or a later one, is at work.
func Run(ctx context.Context, profiles []model.Profile, ready func()) error {
	closeInherited()
	threads.Reserve(blockingGoroutines)
	card, err := ownCard()
	if err != nil {
		return err
	}
	post, err := takePost(card)
	if err != nil {
		return err
	}
	var asides sync.WaitGroup
	defer asides.Wait()
	w := newWatcher(newMachine(anySystem{asides: &asides}), profiles)
	alarms := listen(ledger.Ledger{})
	w.readLedger()
	w.look()
	ready()
	w.machine.settleIn()
	for {
		isIdle := w.watch(ctx, post, alarms)
		post.Leave()
		if !isIdle {
			return nil
		}
		// A hook may have found the post taken just before it was left.
		w.readLedger()
		if len(w.runtimes) == 0 {
			return nil
		}
		post, err = summon.Take(card)
		if err != nil {
			return err
		}
	}
}

func ownCard() (summon.Card, error) {
	program, err := os.Executable()
	if err != nil {
		return summon.Card{}, fmt.Errorf("cannot find this program: %w", err)
	}
	id := model.ProcessID{PID: os.Getpid(), Birth: topology.BirthOf(os.Getpid())}
	return summon.Card{ProcessID: id, Program: program, Built: summon.Built(program)}, nil
}

func takePost(card summon.Card) (*summon.Post, error) {
	holder, isHeld := summon.Holder()
	if isHeld && !holder.IsOutdatedBy(card.Program) {
		return nil, summon.ErrTaken
	}
	if err := stop(holder); err != nil {
		return nil, err
	}
	return summon.Take(card)
}

// Stop ends the watcher, if one is running.
func Stop() error {
	holder, _ := summon.Holder()
	return stop(holder)
}

func stop(holder summon.Card) error {
	p := topology.Live(topology.Options{}).Get(holder.PID)
	if p == nil || p.ID() != holder.ProcessID || !p.IsWatcher() {
		return nil
	}
	only := func([]model.ProcessID) []model.ProcessID { return []model.ProcessID{holder.ProcessID} }
	if len(terminate.Gently(only, handOverGrace).Survived) > 0 {
		return fmt.Errorf("cannot end the watcher, PID %d", holder.PID)
	}
	return nil
}

// watch is the main loop. It reports whether it ended for want of sessions.
func (w *watcher) watch(ctx context.Context, post *summon.Post, alarms alarms) (isIdle bool) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	lastBusy := time.Now()
	var lastChores time.Time
	for {
		calls := alarms.calls
		if time.Since(w.ledgerRead) < ledgerPause {
			calls = nil
		}
		select {
		case <-ctx.Done():
			return false
		case end := <-w.ends:
			w.readLedger() // for its last command
			w.noteEnd(end)
		case <-calls:
			w.readLedger()
		case <-alarms.pressure:
		case <-timer.C:
		}
		wait := w.look()
		if time.Since(w.ledgerRead) < ledgerPause {
			wait = min(wait, ledgerPause)
		}
		if time.Since(lastChores) >= longestWait {
			lastChores = time.Now()
			_ = shield.Collect() // `log` tries again, and says why not
			if !post.IsHeld() {
				return false
			}
		}
		if len(w.runtimes) > 0 {
			lastBusy = time.Now()
		} else if time.Since(lastBusy) >= linger {
			return true
		}
		timer.Reset(wait)
	}
}
