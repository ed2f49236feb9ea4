package decisionlog

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestARecordFitsAnySystemLogAndIsStillOne(t *testing.T) {
	long := strings.Repeat("\x01é", 8000)
	r := Record{Kind: KindDecision, Message: long, Decision: model.Decision{
		Verdict: model.Deny,
		Request: model.Request{Text: long, Dir: long, Tool: long},
		Effects: []model.Effect{{Words: long}},
		Denials: []model.Denial{{Rule: model.RulePower, Message: long, Effect: new(0)}},
		Reason:  long,
	}}
	for _, limit := range []int{1000, 8000, 31000} {
		line := encodeWithin(redact(stamp(r)), limit)
		got, ok := decode(line)
		if len(line) > limit || !ok || !got.Shortened || !got.Denied() || got.Denials[0].Rule != model.RulePower {
			t.Errorf("within %d bytes: %s", limit, line)
		}
	}
}
