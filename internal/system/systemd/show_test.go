package systemd

import (
	"os"
	"slices"
	"testing"
)

func TestParseWhatSystemctlPrinted(t *testing.T) {
	output, err := os.ReadFile("../../../testdata/recorded/systemctl-show.txt")
	if err != nil {
		t.Fatal(err)
	}
	units := parse(string(output))
	if len(units) != 6 {
		t.Fatalf("got %d units", len(units))
	}
	agent, slice, cron, missing, escaped, getty := units[0], units[1], units[2], units[3], units[4], units[5]
	const gettySlice = `system-serial\x2dgetty.slice`
	for what, holds := range map[string]bool{
		"the alias follows the name": slices.Equal(agent.Names, []string{"agent.service", "bot.service"}),
		"what the agent stops with":  slices.Contains(agent.StopsWith, "stack.target") && !slices.Contains(agent.StopsWith, "wanted.service"),
		"what it is bound to":        slices.Equal(agent.BindsTo, []string{"bound.service"}),
		"it runs, and can reload":    agent.Active && agent.CanReload && agent.CanStop && agent.MainPID > 1,
		"system.slice cannot stop":   !slice.CanStop && slice.IgnoreOnIsolate,
		"cron's KillMode":            cron.KillMode == "process",
		"a missing unit":             !missing.Active,
		"an escaped name":            slices.Equal(escaped.Names, []string{gettySlice}) && slices.Contains(getty.StopsWith, gettySlice),
	} {
		if !holds {
			t.Errorf("wrong: %s", what)
		}
	}
}

func TestACycleEnds(t *testing.T) {
	other := map[string]string{"a.service": "b.service", "b.service": "a.service"}
	manager := Manager(func(names []string) ([]Unit, error) {
		return []Unit{{Names: names, Active: true, CanStop: true, StopsWith: []string{other[names[0]]}}}, nil
	})
	for target, want := range map[string]bool{"b.service": true, "c.service": false} {
		if got, err := manager.Outcome(Stop, target, "a.service"); err != nil || got.Stops != want {
			t.Errorf("%s: got %+v, %v", target, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Id=a.service\nNames=\"a\\\\x2d\"\n\nId=b.service\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, unit := range parse(output) {
			if unit.Names[0] == "" {
				t.Error("a unit without a name")
			}
		}
	})
}
