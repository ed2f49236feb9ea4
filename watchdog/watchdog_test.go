package watchdog

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
)

func TestBackOffDoublesUpToALimit(t *testing.T) {
	for restarts, want := range map[int]time.Duration{0: firstPause, 1: time.Second, 5: 16 * time.Second, 6: longestPause, 1 << 30: longestPause} {
		if got := backOff(restarts); got != want {
			t.Errorf("after %d restarts: got %v, want %v", restarts, got, want)
		}
	}
}

func TestProfilesWarnOnlyWhereThereIsAFirewall(t *testing.T) {
	warns := model.Profile{FirewallNotice: func(argv []string) string { return argv[0] + " escapes" }}
	o := Options{Command: []string{"agent"}, Profiles: []model.Profile{{}, warns}}
	if got := notices(o); slices.Contains(got, "agent escapes") != (runtime.GOOS == "linux") {
		t.Errorf("got %q", got)
	}
	o.NoFirewall = true
	if got := notices(o); len(got) > 0 {
		t.Errorf("without a firewall, got %q", got)
	}
}
