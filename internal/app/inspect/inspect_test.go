package inspect

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

func TestAnEffectOutlivesItsAnalysis(t *testing.T) {
	blocked := func() { time.Sleep(time.Hour) }
	for _, c := range []struct {
		cause      model.GapCause
		then       func()
		memoryFull bool
	}{
		{model.GapDeadline, blocked, false},
		{model.GapLimit, blocked, true},
		{model.GapCrash, func() { panic("a bug") }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			analyse := func(_ context.Context, found func(model.Effect)) Findings {
				effect := model.Effect{Targets: []model.Target{{PID: 7}}}
				found(effect)
				c.then()
				effect.Targets[0].PID = 8
				found(effect)
				return Findings{}
			}
			f := supervise(ctx, model.Request{Text: "kill 7"}, analyse, func() bool { return c.memoryFull })
			time.Sleep(2 * time.Hour) // for the analysis to wake up
			if len(f.Effects) != 1 || f.Effects[0].Targets[0].PID != 7 {
				t.Errorf("%s: effects %+v", c.cause, f.Effects)
			}
			if len(f.Gaps) != 1 || f.Gaps[0].Cause != c.cause || !f.Gaps[0].NamesKill || string(f.Failures[0].Kind) != string(c.cause) {
				t.Errorf("%s: gaps %+v, failures %+v", c.cause, f.Gaps, f.Failures)
			}
		})
	}
}

func TestAnAnalysisThatRunsOutOfMemoryIsAskedForItsReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		analyse := func(ctx context.Context, _ func(model.Effect)) Findings {
			<-ctx.Done()
			if !errors.Is(context.Cause(ctx), shellparse.ErrMemory) {
				t.Errorf("it was stopped by %v", context.Cause(ctx))
			}
			return Findings{Warnings: []string{"its own"}}
		}
		if f := supervise(t.Context(), model.Request{}, analyse, func() bool { return true }); len(f.Warnings) != 1 {
			t.Errorf("got %+v", f)
		}
	})
}

func TestShellStaysByMarker(t *testing.T) {
	in := New(Options{Profiles: []model.Profile{
		{Name: "stays", Markers: []string{"STAYS=1"}, ShellStays: true},
		{Name: "goes", Markers: []string{"GOES=1"}},
	}})
	t.Setenv("STAYS", "1")
	for _, c := range []struct {
		request model.Request
		want    bool
	}{
		{model.Request{}, true},
		{model.Request{Runtime: "stays", Env: map[string]string{}}, false},
		{model.Request{Runtime: "goes", Env: map[string]string{"STAYS": "1"}}, true},
		{model.Request{Runtime: "goes", Env: map[string]string{"GOES": "1", "STAYS": "0"}}, false},
	} {
		if got := in.shellStays(c.request, topology.Live(topology.Options{})); got != c.want {
			t.Errorf("%+v: got %v", c.request, got)
		}
	}
}
