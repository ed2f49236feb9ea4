package shellparse_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// analyzeBeside judges a command in a directory with one file, from inside tmux, screen, a unit and a container.
func analyzeBeside(t *testing.T, name, text, command string) shellparse.Report {
	const snapshot = `{"version": 1, "os": "linux", "host": 7, "hostname": "9f86d081884c",
		"env": {"TMUX": "/tmp/s,5,0", "TMUX_PANE": "%0", "STY": "5.a", "pm_id": "0", "name": "bot", "SUPERVISOR_PROCESS_NAME": "bot"},
		"processes": [{"pid": 7, "name": "node", "argv": ["node"], "user": "root", "cgroup": "0::/system.slice/bot.service"}]}`
	table, err := topology.Load(strings.NewReader(snapshot), topology.Options{})
	dir := t.TempDir()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // only a runaway gets there
	defer cancel()
	report := shellparse.Analyze(ctx, model.Request{Text: command, Dir: dir}, shellparse.Options{Processes: table})
	for _, failure := range report.Failures {
		if failure.Kind == model.FailCrash || failure.Kind == model.FailDeadline {
			t.Errorf("%s: %s", command, failure.Message)
		}
	}
	return report
}

func fuzzFile(f *testing.F, name, command string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { analyzeBeside(t, name, text, command) })
}

func FuzzMakefile(f *testing.F) {
	fuzzFile(f, "Makefile", "make; make a b.o",
		"A ?= $(shell x)\nifeq ($(A),1)\nB += $(A:.c=.o)\nelse ifdef C\nendif\na: b | c ; @kill $(word 1,$(B))\n\t-$(MAKE) \\\n\tb\n",
		"define f\n$(1): X := $(foreach x,a b,$(if $x,$(or $x),))\nendef\n$(eval $(call f,a))\n%.o: %.c\n\techo $@ $*\nb.o: %.o: x\nexport\ninclude *\n")
}

func FuzzJustfile(f *testing.F) {
	fuzzFile(f, "justfile", "just; just a b",
		"set shell := ['sh', '-c']\nx := if `a` == \"b\" { env('A', 'b') } else { 'c' / x }\nalias b := a\n[unix]\n@a $p=(x) *q: (c p) && c\n  -kill {{ x + p }}\n",
		"import? 'justfile'\nmod a 'justfile'\nc:\n  #!/bin/sh\n  echo {{{{\n")
}

func FuzzPackageJSON(f *testing.F) {
	fuzzFile(f, "package.json", "npm restart; pnpm -r a; yarn a",
		`{"workspaces": ["*", "."], "config": {"p": 1}, "scripts": {"a": "run-s 'b:* {1}' -- x", "prea": "conc npm:b*", "b:c": "npm run a", "stop": 1}}`)
}

func FuzzDaemonFiles(f *testing.F) {
	fuzzFile(f, "f", "tmux source f; osascript f; crontab f; ssh -F f a b; docker compose -f f down; gdb -x f; launchctl unload f; dotenv -e f a",
		"new -d -s a 'x' ; splitw -t a:0.+1\nif x 'killp -t :^' \"send C-c\"\nrun '#{?pid,#S,b}'\n",
		"tell app \"a\"\ndo shell script \"a\" & quoted form of b (* c *)\nend\n",
		"A=b\n* * * * * a%b\nHost a\n HostName=::1\nservices:\n a:\n  hostname: b\nattach 7\n")
}

func FuzzDaemonArguments(f *testing.F) {
	for _, seed := range []string{"kill-pane -a -t a:b.c", "-XS a stuff ^C", "--user stop a*", "run --pid=host a b", "-p 7 --as=1", "exec -- a", "ls -F #{a}"} {
		f.Add(seed)
	}
	const programs = "tmux screen systemctl service loginctl docker pm2 supervisorctl launchctl shutdown at systemd-run ssh gdb lldb " +
		"strace prlimit dlv dd npm npx pnpm yarn turbo run-s dotenv nodemon uv hatch direnv mise nix make just"
	f.Fuzz(func(t *testing.T, args string) {
		quoted := "'" + strings.NewReplacer("'", `'\''`, " ", "' '").Replace(args) + "'"
		analyzeBeside(t, "f", "", "for p in "+programs+"; do $p "+quoted+"; done")
	})
}

// repeated formats a line for each number and the next.
func repeated(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestRunawayProjectFilesDoNotHideALaterKill(t *testing.T) {
	for _, c := range []struct{ name, file, command, text string }{
		{"doubling variables", "Makefile", "make", repeated("V%[1]d = $(V%[2]d)$(V%[2]d)\n", 90) + "a: ; echo $(V0)"},
		{"doubling text", "Makefile", "make", "V := x\n" + strings.Repeat("V := $(V) $(V)\n", 200) + "a: ; echo $(foreach x,$(V),$(V))"},
		{"recursive call", "Makefile", "make", "f = $(call f)$(call f)\na: ; echo $(call f)"},
		{"self-inclusion", "Makefile", "make", "include Makefile Makefile\na: ; echo"},
		{"recursive eval", "Makefile", "make", "f = $(eval $(value f))$(eval $(value f))\n$(f)\n"},
		{"deep brackets", "Makefile", "make", "a: ; echo " + strings.Repeat("$(", 200_000)},
		{"many prerequisites", "Makefile", "make", repeated("t%d: t%d\n\techo $@\n", 20_000)},
		{"doubling recipes", "justfile", "just r0 a", repeated("r%[1]d p: (r%[2]d p + 'a') (r%[2]d p + 'b')\n  echo\n", 60)},
		{"deep expression", "justfile", "just", "x := " + strings.Repeat("(", 500_000)},
		{"scripts in a cycle", "package.json", "npm test", `{"scripts": {"test": "npm test; npm test; run-p '*'", "a": "npm test"}}`},
		{"self-sourcing", "f", "tmux source f", "source f\nsource f\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			effects := analyzeBeside(t, c.file, c.text, c.command+"; kill 7").Effects
			if !slices.ContainsFunc(effects, func(e model.Effect) bool { return e.Words == "kill 7" }) {
				t.Errorf("the kill was not found among %v", effects)
			}
		})
	}
}
