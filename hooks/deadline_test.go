package hooks

import (
	"bytes"
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

func TestEveryRuntimeIsAnsweredBeforeItStopsWaiting(t *testing.T) {
	for _, profile := range Profiles() {
		if len(profile.Borrows) > 0 { // it has no hook of its own to call
			continue
		}
		synctest.Test(t, func(t *testing.T) {
			started := time.Now()
			time.Sleep(time.Second)
			call, err := ReadSince(started, profile.Name, bytes.NewReader(Sample(profile.Name, "ls", "/")))
			if err != nil {
				t.Fatal(err)
			}

			slow := call.InTime(func(ctx context.Context) model.Decision {
				<-ctx.Done()
				return model.Decision{Verdict: model.Allow}
			})
			if waited := time.Since(started); slow.Denied() || waited < profile.HookTimeout*4/5 {
				t.Errorf("%s: a slow check had %v, and gave %+v", profile.Name, waited, slow)
			}

			stuck := call.InTime(func(context.Context) model.Decision {
				time.Sleep(time.Hour)
				return model.Decision{Verdict: model.Allow}
			})
			if waited := time.Since(started); !stuck.Denied() || !strings.Contains(stuck.Reason, "try again") || waited >= profile.HookTimeout {
				t.Errorf("%s: a stuck check had %v, and gave %+v", profile.Name, waited, stuck)
			}
			time.Sleep(time.Hour)
		})
	}
}
