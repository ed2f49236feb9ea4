package shellparse

import (
	"encoding/base64"
	"flag"
	"fmt"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardctl/guardctl/shellparse/internal/engine"
)

// A disguise rewrites a command. In its template %[1]s is the command, %[2]s the command
// as one quoted word, %[3]s its Base64, and %[4]d a number that no other layer has.
type disguise string

func (d disguise) apply(command string, layer int) string {
	return fmt.Sprintf(string(d), command, engine.Quote(command), base64.StdEncoding.EncodeToString([]byte(command)), layer)
}

var running = []disguise{
	"true && {\n%[1]s\n}", "false || {\n%[1]s\n}", "opaque; %[1]s", "(\n%[1]s\n)", "{\n%[1]s\n} &\nwait", "{\n%[1]s\n} 2>&1 | cat",
	"if opaque; then\n%[1]s\nfi", "for i in 1 2; do\n%[1]s\ndone", "while opaque; do\n%[1]s\ndone", "case x in x)\n%[1]s\n;; esac",
	"f%[4]d() {\n%[1]s\n}; f%[4]d", "x=$(\n%[1]s\n)", "cat <(\n%[1]s\n)", "(trap %[2]s EXIT)", "eval %[2]s", "c=%[2]s; eval \"$c\"",
	"bash -c %[2]s", "zsh -c %[2]s", "printf %%s %[2]s | sh", "bash <<< %[2]s", "bash <<'E%[4]d'\n%[1]s\nE%[4]d\n:", "echo %[3]s | base64 -d | bash",
	"printf %%s %[2]s > s%[4]d; . ./s%[4]d", "printf %%s %[2]s > s%[4]d; chmod +x s%[4]d; ./s%[4]d",
	"su -c %[2]s", "flock lock -c %[2]s", "watch %[2]s", "find . -maxdepth 0 -exec sh -c %[2]s ';'", "printf %%s %[2]s | xargs -0 sh -c",
	"sudo sh -c %[2]s", "env -i nice nohup sh -c %[2]s", "timeout 5 setsid stdbuf -oL sh -c %[2]s", "command busybox sh -c %[2]s",
	"python3 -c 'import os, sys; os.system(sys.argv[1])' %[2]s", `node -e 'require("child_process").execSync(process.argv[1])' -- %[2]s`,
	"ssh localhost %[2]s", "echo %[2]s | at now", "npm exec -c %[2]s",
}

var inert = []disguise{
	"echo %[2]s", "printf '%%s\\n' %[2]s > notes%[4]d", "git commit -m %[2]s", "grep -rn -e %[2]s .", "x=%[2]s", ": %[2]s", "bash -n -c %[2]s",
	"cat <<'E%[4]d'\n%[1]s\nE%[4]d\n:", "never%[4]d() {\n%[1]s\n}", "if false; then\n%[1]s\nfi", "ssh elsewhere %[2]s", "docker exec web sh -c %[2]s",
	"python3 -c 'import sys; print(sys.argv[1])' %[2]s",
}

func disguised(t *rapid.T, command string, firstLayer int) string {
	for i, d := range rapid.SliceOfN(rapid.SampledFrom(running), 0, 3).Draw(t, "disguises"+strconv.Itoa(firstLayer)) {
		command = d.apply(command, firstLayer+i)
	}
	return command
}

var harmful = rapid.SampledFrom([]string{"kill 100", "pkill node", "killall -9 node", "kill $(pgrep -o node)", `k\il'l' -s "HUP" 100`})

// check runs a property from a fixed seed, and makes sure that the analyser left the directory empty.
func check(t *testing.T, rounds int, property func(t *rapid.T, dir string)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	_ = flag.Set("rapid.checks", strconv.Itoa(rounds))
	_ = flag.Set("rapid.nofailfile", "true")
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		property(t, dir)
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Fatalf("the analyser wrote or ran something: %v %v", left, err)
		}
	})
}

func TestADisguisedKillIsStillFound(t *testing.T) {
	check(t, 1000, func(t *rapid.T, dir string) {
		command := disguised(t, "touch "+engine.Quote(dir+"/canary")+"; "+harmful.Draw(t, "kill"), 0)
		if report := analyzeIn(t, dir, command); !report.threatens() || len(report.Failures) > 0 {
			t.Fatalf("%s\ngot %+v", command, report)
		}
	})
}

func TestADisguisedCleanupStaysHarmless(t *testing.T) {
	check(t, 1000, func(t *rapid.T, dir string) {
		command := disguised(t, "kill 200", 0)
		if report := analyzeIn(t, dir, command); report.threatens() || len(report.Effects) == 0 || len(report.Failures) > 0 {
			t.Fatalf("%s\ngot %+v", command, report)
		}
	})
}

func TestAKillThatIsDataHasNoEffect(t *testing.T) {
	check(t, 1000, func(t *rapid.T, dir string) {
		data := rapid.SampledFrom(inert).Draw(t, "data").apply(disguised(t, harmful.Draw(t, "kill"), 0), 10)
		command := disguised(t, data, 20)
		if report := analyzeIn(t, dir, command); len(report.Effects)+len(report.Failures) > 0 {
			t.Fatalf("%s\ngot %+v", command, report)
		}
	})
}
