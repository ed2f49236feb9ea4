package hooks

import (
	"context"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/bigstack"
)

const outOfTime = "the guard did not reach a verdict in time"

// InTime returns what decide does, and gives it a context that ends shortly before the runtime's timeout.
// If decide is stuck past that, on a log that cannot be reached say, the call is refused without it.
func (c Call) InTime(decide func(context.Context) model.Decision) model.Decision {
	checkLimit, replyLimit := c.timeLimits()
	ctx, cancel := context.WithDeadline(context.Background(), c.started.Add(checkLimit))
	defer cancel()
	done := make(chan model.Decision, 1)
	bigstack.Go(func() { done <- decide(ctx) })
	select {
	case decision := <-done:
		return decision
	case <-time.After(time.Until(c.started.Add(replyLimit))):
	}
	return model.Decision{
		Version:  model.Version,
		Verdict:  model.Deny,
		Denials:  []model.Denial{{Rule: model.RuleTryAgain, Message: outOfTime}},
		Failures: []model.Failure{{Kind: model.FailDeadline, Message: outOfTime}},
		Reason:   "Blocked: " + outOfTime + ", so try again.\nIf this happens again, ask the user to run `guardctl doctor`.",
	}
}

func (c Call) timeLimits() (check, reply time.Duration) {
	if c.sender == nil {
		return model.TimeLimits(0)
	}
	return model.TimeLimits(c.sender.HookTimeout)
}
