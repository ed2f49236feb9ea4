package lookups_test

import (
	"strings"
	"testing"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

func TestRecordedLinux(t *testing.T) { toolcheck.ModelTable(t, "testdata/linux.txt", topology.Linux) }
func TestRecordedDarwin(t *testing.T) {
	toolcheck.ModelTable(t, "testdata/darwin.txt", topology.Darwin)
}

func TestSaysWhy(t *testing.T) {
	for lookup, want := range map[string]string{
		"lsof -ti:8080":                               "it is a client of port 8080",
		"ss -tnp | grep -oP 'pid=\\K\\d+'":            "it is a client of port 8080",
		"lsof -t -c no":                               `its name begins with "no"`,
		"ps -C node -o pid=":                          `its name is "node"`,
		"ps -o ppid= -p 30":                           "it is the parent of PID 30",
		"ps -ef | awk '/[a]gent/ {print $2}'":         "`ps` listed it",
		"cat /proc/1/task/1/children":                 "it is a child of PID 1",
		"pstree -p 20 | grep -oP '\\(\\K\\d+'":        "in the tree of PID 20",
		"grep -l agent /proc/*/cmdline | cut -d/ -f3": "the search of /proc",
	} {
		_, effects := toolcheck.Model(t, toolcheck.Recorded(t, topology.Linux), t.TempDir(), "kill $("+lookup+")")
		why := ""
		for _, effect := range effects {
			for _, target := range effect.Targets {
				if target.PID == 20 && target.Swept {
					why = target.Why
				}
			}
		}
		if !strings.Contains(why, want) {
			t.Errorf("%s: the runtime is hit because %q, want %q", lookup, why, want)
		}
	}
}

func TestUnreadListingSparesTheTable(t *testing.T) {
	for _, command := range []string{"ps aux", "ss -ltnp", "netstat -tulpn", "lsof", "top -bn1"} {
		table := topology.Live(topology.Options{})
		toolcheck.Evaluate(t, table, t.TempDir(), func(c engine.Context) engine.Result {
			c.Unread = true
			return c.Run(strings.Fields(command))
		})
		if table.Seen() > 0 {
			t.Errorf("%s read the process table", command)
		}
	}
}

func FuzzArguments(f *testing.F) {
	names := strings.Fields("ps lsof ss netstat pstree top pwdx cat")
	for i, args := range []string{
		"axfo pid=,user:3,args --sort=-rss", "-nPa -i4TCP@[::1]:http,1-9 -sTCP:^LISTEN -c /n/i -Fpn", "-tnp state all ( sport > :1 or not dst *:80 )",
		"-tulpne", "-pas 30", "-bcn1 -w 20", "20", "/proc/20/task/20/stat",
	} {
		f.Add(uint8(i), args)
	}
	f.Fuzz(func(t *testing.T, which uint8, args string) {
		toolcheck.Survives(t, "", append([]string{names[int(which)%len(names)]}, strings.Split(args, " ")...)...)
	})
}
