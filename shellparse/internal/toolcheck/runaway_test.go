package toolcheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

// A filter that would run or grow for ever must leave time to find the kill that follows it.
func TestRunawayFilters(t *testing.T) {
	var chain strings.Builder
	for i := range 60 {
		fmt.Fprintf(&chain, "function f%d() { return f%d() f%[2]d() } ", i, i+1)
	}
	for name, command := range map[string]string{
		"awk doubling":   `awk 'BEGIN { do s = s s "x"; while (1); print match(s, /y/), split(s, a, ""), gsub(/x/, s, s) }'`,
		"awk gsub":       `echo x | awk '{ while (1) gsub(/./, "&&") }'`,
		"awk nested":     `awk 'BEGIN { ` + strings.Repeat("while (1) ", 40) + `n++ }'`,
		"awk calls":      `awk '` + chain.String() + `BEGIN { f0() }'`,
		"awk arrays":     `awk 'BEGIN { while (1) { a[n++]; for (k in a) b[k, n] } }'`,
		"awk fields":     `awk 'BEGIN { while (1) { NF = 30000; printf "%999999s", $0 > n++ } }'`,
		"awk wide print": `awk 'BEGIN { s = sprintf("%999999s", ""); print s` + strings.Repeat(", s", 5000) + ` }'`,
		"awk shells":     `awk 'BEGIN { while (1) system("echo x") }'`,
		"sed doubling":   `echo x | sed ':a;s/.*/&&/;ba'`,
		"sed each":       `echo x | sed ':a;s/./&&/g;ba'`,
		"sed hold":       `echo x | sed 'G;H;D'`,
		"sed printing":   `echo x | sed ':a;p;G;h;ba'`,
		"jq product":     `jq -n --argjson a [1,2,3,4,5,6,7,8] '` + strings.Repeat("$a[] + ", 30) + `1'`,
		"jq sharing":     `jq -n '` + strings.Repeat("[., .] | ", 60) + `.'`,
		"grep -P":        `seq 60000 | grep -P '(?=1)(\d*)*(\d*)*x'`,
		"long pipeline":  `seq 9999999 | sort -rn | paste - - | column -t | tr 1 2`,
	} {
		t.Run(name, func(t *testing.T) {
			_, effects := toolcheck.Model(t, toolcheck.Recorded(t, topology.Linux), t.TempDir(), "x=$("+command+"); kill 20")
			if len(effects) != 1 || len(effects[0].Targets) != 1 {
				t.Errorf("got %+v", effects)
			}
		})
	}
}
