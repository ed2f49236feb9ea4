package guard

import (
	"context"
	"errors"
	"fmt"

	"github.com/guardctl/guardctl/guard/internal/advice"
	"github.com/guardctl/guardctl/guard/internal/retry"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
)

// errGivenUp means that an analysis did not return. It may still be reading the table, so nothing else may.
var errGivenUp = errors.New("an analysis was given up")

// An adviser works out what to run instead of one refused request.
type adviser struct {
	*Guard
	found  inspect.Findings
	passed map[string]bool // by the text of a command
}

// advise writes a denial's reason. A command is offered only after it has passed the guard itself.
func (g *Guard) advise(ctx context.Context, d *Decision, found inspect.Findings) {
	offer := advice.Offer{Matches: advice.FindMatches(d.Effects, d.Denials)}
	if found.Processes != nil && len(d.Effects) > 0 {
		a := adviser{Guard: g, found: found, passed: map[string]bool{}}
		offer.MadeUp = found.Processes.MadeUp
		if err := a.fill(ctx, d, &offer); err != nil {
			offer = advice.Offer{Matches: advice.FindMatches(d.Effects, d.Denials)}
			d.Warnings = append(d.Warnings, "the denial has no advice: "+err.Error())
		}
	}
	d.Retry = offer.Retry.Text
	d.Reason = advice.Reason(*d, offer)
}

// fill completes an offer, and the decision's Suggestion. Whatever goes wrong in it, the denial stands.
func (a adviser) fill(ctx context.Context, d *Decision, offer *advice.Offer) (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%v", crash)
		}
	}()
	refusal := &retry.Refusal{Request: a.found.Request, Effects: d.Effects, Trails: a.found.Trails, Denials: d.Denials, Table: a.found.Processes}
	if len(d.Failures) > 0 {
		offer.AddPorts(d.Effects, refusal.Ports)
		return nil
	}
	refusal.LookFurther(func() ([]Effect, []model.Trail) {
		again := a.reinspect(ctx, a.found.Request)
		return again.Effects, again.Trails
	})
	offer.Matches = advice.FindMatches(refusal.Effects, d.Denials)
	offer.Retry = a.ifAllowed(ctx, refusal.Rewrite())
	if offer.Retry.Text == "" {
		offer.Stop = a.ifAllowed(ctx, refusal.Stop(offer.Kills))
	}
	if tasks := offer.Tasks(); len(tasks) > 0 && !refusal.IsUnsettled(offer.Kills) {
		d.Suggestion = a.ifAllowed(ctx, refusal.Signal(offer.Kill, tasks)).Text
	}
	offer.AddPorts(d.Effects, refusal.Ports)
	return nil
}

// ifAllowed returns a command if it passes the guard and hits all that it is meant to, and else none.
func (a adviser) ifAllowed(ctx context.Context, command retry.Command) retry.Command {
	if _, known := a.passed[command.Text]; !known && command.Text != "" {
		request := a.found.Request
		request.Kind = KindShell
		request.Text = command.Text
		request.Dialect = command.Dialect
		found := a.reinspect(ctx, request)
		a.passed[command.Text] = len(found.Failures) == 0 && command.Reaches(found.Effects) && len(a.judge(ctx, found).Denials) == 0
	}
	if !a.passed[command.Text] {
		return retry.Command{}
	}
	return command
}

func (a adviser) reinspect(ctx context.Context, request Request) inspect.Findings {
	found := a.inspector.Reinspect(ctx, request, a.found.Processes)
	if found.Processes == nil {
		panic(errGivenUp)
	}
	return found
}
