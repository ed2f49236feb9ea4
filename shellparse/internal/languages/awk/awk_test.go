package awk_test

import (
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

var files = map[string]string{
	"ps":    "USER PID %CPU CMD\nroot 7 0.5 node cli.js\ndev  42 12.0 node x\ndev 100 9 python3 -m http\n",
	"net":   "tcp 0.0.0.0:3000 LISTEN 42/node\ntcp [::]:30001 LISTEN users:((\"py\",pid=9,fd=4))\n",
	"n":     "1\n2\n3\n",
	"p.awk": "# the second column\nNR > 1 {\n\tprint $2\n}\n",
}

func TestKnownInput(t *testing.T) {
	toolcheck.Table(t, "testdata/known.txt", files, "awk", "gawk", "mawk")
}

func TestUnknownInput(t *testing.T) { toolcheck.ModelTable(t, "testdata/unknown.txt", topology.Linux) }

func TestFindsEffects(t *testing.T) {
	for _, test := range []struct {
		command  string
		resolved engine.Status // Undecided for no effect at all
	}{
		{`awk 'BEGIN { system("kill 20") }'`, engine.Success},
		{`awk 'BEGIN { print 20 | "xargs kill" }'`, engine.Success},
		{`awk 'BEGIN { "kill 20" | getline }'`, engine.Success},
		{`awk 'BEGIN { if (0) system("kill 20"); print "kill 20" }'`, engine.Undecided},
		{`awk '{ system("kill 20") }' /dev/null`, engine.Undecided},
		{`echo "$U" | awk '/x/ { system("kill 20") }'`, engine.Success},
		{`echo "$U" | awk '{ cmd = "kill " $2; system(cmd) }'`, engine.Failure},
		{`echo "$U" | awk 'n++ > 0 { system("kill 20") }'`, engine.Success},
		{`echo "$U" | awk '/x/ { next } { printf "kill %d\n", $1 }' | sh`, engine.Failure},
		{`echo "$U" | awk '{ seen[$1] } END { for (p in seen) system("kill " p) }'`, engine.Failure},
		{`echo "$U" | awk '{ print $1 | "xargs kill" }'`, engine.Failure},
		{`awk 'BEGIN { while (1) n++; system("kill 20") }'`, engine.Success},
		{`awk 'function f(n) { return f(n + 1) f(n + 2) } BEGIN { f(1); system("kill 20") }'`, engine.Success},
		{`awk 'BEGIN { while (("./list" | getline p) > 0) system("kill " p) }'`, engine.Failure},
	} {
		_, effects := toolcheck.Model(t, toolcheck.Recorded(t, topology.Linux), t.TempDir(), test.command)
		got := engine.Undecided
		if len(effects) > 0 {
			got = engine.StatusOf(effects[0].Resolved)
		}
		if got != test.resolved {
			t.Errorf("%s: got %+v", test.command, effects)
		}
	}
}

func FuzzProgram(f *testing.F) {
	f.Add(`NR>1 && $2 ~ /[\/x]+/ { split($0, a, ":"); printf "%5s %d\n", a[1], $NF++ | "cat" }`, "h\na x:1\n")
	f.Add(`function f(a, i) { for (i in a) delete a[i]; return i } { s[$1]++; $3 = f(s); NF = 1; getline; gsub(/./, "&&") } END { exit NR }`, engine.Unknown)
	f.Add(`BEGIN { do s = s s "x"; while (1); print substr(s, -1, 1e99), match(s, /x/) }`, "")
	f.Fuzz(func(t *testing.T, program, input string) { toolcheck.Survives(t, input, "awk", "--", program) })
}
