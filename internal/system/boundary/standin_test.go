package boundary

import (
	"strings"
	"testing"
)

func FuzzParseStandIn(f *testing.F) {
	f.Add("/usr/bin/guardctl", "/bin/bash")
	f.Add("/home/o'brien/my tools/$guardctl", "/bin/'\\''")
	f.Add("'", "''")
	f.Fuzz(func(t *testing.T, guardctl, shell string) {
		ParseStandIn([]byte(guardctl))
		if strings.Contains(guardctl+shell, "\x00") {
			return
		}
		want := StandIn{guardctl, PIDNS, shell}
		if got, ok := ParseStandIn(want.Script()); !ok || got != want {
			t.Errorf("%q was read back as %q, %v", want, got, ok)
		}
		if _, ok := ParseStandIn(append([]byte("exec bash\n"), want.Script()...)); ok {
			t.Error("an edited stand-in was accepted")
		}
	})
}
