package decisionlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestMaskedHidesSecretsAndKeepsEveryTarget(t *testing.T) {
	const expanded = "pkill -f hunter2"
	route := []model.Step{{Via: expanded}}
	target := model.Target{Argv: []string{"node", "--token", "hunter3"}, Why: expanded}
	effect := model.Effect{
		Words: expanded, Selector: model.Selector{Value: expanded}, Route: route,
		Targets: slices.Repeat([]model.Target{target}, 2*maxTargets),
	}
	d := model.Decision{
		Request:  model.Request{Text: "echo hunter2 | sudo -S " + expanded},
		Effects:  []model.Effect{effect},
		Gaps:     []model.Gap{{Message: expanded, Route: route}},
		Denials:  []model.Denial{{Message: expanded}},
		Failures: []model.Failure{{Message: expanded}},
	}
	before := fmt.Sprint(d)
	got := Masked(d)
	if text := fmt.Sprint(got); strings.Contains(text, "hunter") || len(got.Effects[0].Targets) != 2*maxTargets {
		t.Errorf("got %.2000s", text)
	}
	if fmt.Sprint(d) != before {
		t.Error("the original was changed")
	}
}
