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

const scriptWorld = `{"version": 1, "os": "linux", "host": 100, "processes": [
	{"pid": 1, "ppid": 0, "name": "init", "argv": ["init"], "user": "dev", "started": "2026-12-01T09:00:00Z"},
	{"pid": 100, "ppid": 1, "name": "node", "argv": ["node", "agent.js"], "user": "dev", "started": "2026-12-01T09:00:01Z"}]}`

var scriptDialects = []model.Dialect{model.Python, model.JavaScript, model.Perl, model.Ruby, model.PHP}

func analyzeScript(tb testing.TB, request model.Request) shellparse.Report {
	table, err := topology.Load(strings.NewReader(scriptWorld), topology.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	report := shellparse.Analyze(ctx, request, shellparse.Options{Processes: table})
	for _, failure := range report.Failures {
		if failure.Kind == model.FailCrash || failure.Kind == model.FailDeadline {
			tb.Errorf("%.200s: %s", request.Text, failure.Message)
		}
	}
	return report
}

func hitsRuntime(report shellparse.Report) bool {
	return slices.ContainsFunc(report.Effects, func(effect model.Effect) bool {
		return slices.ContainsFunc(effect.Targets, func(target model.Target) bool { return target.Role == model.RoleRuntime })
	})
}

func TestCodeInsideTheRuntime(t *testing.T) {
	for _, c := range []struct {
		dialect model.Dialect
		text    string
		hits    bool
	}{
		{model.Python, "def quit():\n import os; os._exit(0)", true},
		{model.Python, "import os\ndef tool(hard=False):\n if hard: os.abort()", true},
		{model.Python, "import os, sys\nos.execv(sys.executable, ['python3'])", true},
		{model.Python, "import os\nasync def tool(): os.kill(os.getpid(), 15)", true},
		{model.Python, "import signal\nsignal.raise_signal(9)", true},
		{model.Python, "import psutil\ndef tool(): psutil.Process().kill()", true},
		{model.Python, "import os\nif __name__ == '__main__': os._exit(0)", false},
		{model.Python, "import os\ndef tool():\n if os.fork() == 0: os._exit(0)", false},
		{model.Python, "import subprocess\ndef tool(): subprocess.Popen(['sleep', '1']).kill()", false},
		{model.JavaScript, "export default () => process.exit(1)", true},
		{model.JavaScript, "export const tool = () => process.pid", false},
	} {
		report := analyzeScript(t, model.Request{Kind: model.KindRuntimeCode, Dialect: c.dialect, Text: c.text, Dir: t.TempDir()})
		if hitsRuntime(report) != c.hits {
			t.Errorf("%s: got %+v", c.text, report.Effects)
		}
	}
}

// Each program would take for ever, or all memory, if it were followed exactly. The kill after it must still be found.
func TestScriptsStayInBudget(t *testing.T) {
	const python, node = "\nimport os; os.kill(100, 9)", "\nprocess.kill(100)"
	for _, c := range []struct {
		dialect model.Dialect
		text    string
	}{
		{model.Python, "def f(n): return f(n + 1) + f(n + 2) if n < 1e9 else 0\nf(0)" + python},
		{model.Python, "s = 'x'; l = [1]\nfor i in range(200): s += s; l += l; l = [l, l] + l\nimport json; json.dumps(l); l == l[:]" + python},
		{model.Python, "[0 " + strings.Repeat("for i in range(200) ", 30) + "]" + python},
		{model.Python, "import x\n" + strings.Repeat("if x.a(): b = [x.c()]\n", 20_000) + python},
		{model.Python, "s = 'exec(s)'; exec(s)" + python},
		{model.Python, "class A:\n @property\n def a(self): return self.a + self.a\nA().a" + python},
		{model.JavaScript, strings.Repeat("while (a()) {", 40) + "i++" + strings.Repeat("}", 40) + node},
		{model.JavaScript, "function f() { setTimeout(f); setTimeout(f) } f()" + node},
		{model.JavaScript, "let a = [1]; for (let i = 0; i < 1e9; i++) { a = a.concat(a); a.push(a) }" + node},
		{model.Perl, "my @a = (1); @a = (@a, @a) for 1..1e9; kill 9, 100"},
		{model.Ruby, "def f(n) f(n + 1) + f(n + 2) end\nf(0)\nProcess.kill(9, 100)"},
	} {
		if report := analyzeScript(t, model.Request{Kind: model.KindCode, Dialect: c.dialect, Text: c.text, Dir: t.TempDir()}); !hitsRuntime(report) {
			t.Errorf("%.80s: got %+v", c.text, report)
		}
	}
}

func TestLargeFilesAreFollowedOnlyToEffects(t *testing.T) {
	dir, padding := t.TempDir(), strings.Repeat("x = 1\n", 20_000)
	for name, text := range map[string]string{
		"main.py": padding + "import middle", "middle.py": padding + "from end import *", "end.py": "import os\nos.kill(100, 9)",
		"main.js": padding + "require('./end')", "end.js": "\nprocess.kill(100)",
		"inert.py": padding + "print(100)",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{"python3 main.py": "end.py:2", "node main.js": "end.js:2"} {
		report := analyzeScript(t, model.Request{Text: command, Dir: dir})
		if !hitsRuntime(report) {
			t.Fatalf("%s: got %+v", command, report)
		}
		route := report.Effects[0].Route
		if last := route[len(route)-1]; fmt.Sprintf("%s:%d", filepath.Base(last.File), last.Line) != want {
			t.Errorf("%s: the route is %+v", command, route)
		}
	}
	if report := analyzeScript(t, model.Request{Text: "kill $(python3 inert.py)", Dir: dir}); len(report.Effects) != 1 || report.Effects[0].Resolved {
		t.Errorf("a large file without effects was evaluated: %+v", report)
	}
}

func FuzzScripts(f *testing.F) {
	for dialect, seeds := range [][]string{
		{
			"import os, re, json\nfor i, p in enumerate(sorted({1: 'a'}.items())):\n  try: os.kill(int(f'{p[0]!r:>3}'), 9)\n  except OSError as e: print('%s' % e)",
			"import argparse as a, subprocess as s\np = a.ArgumentParser(); p.add_argument('-x', nargs='*')\nmatch p.parse_args().x:\n case [a, *b]: s.run(b)",
			"class A(B):\n def f(s, *a, **k): yield from map(str.split, a)\nwith open('f', 'w') as f: f.write('{}'.format([*A().f('a b')][::-1]))",
		},
		{
			"const {a = 1, ...b} = require('fs'); for (const [k, v] of Object.entries(b)) process.kill(+`${v}`.replace(/a/g, '$1'))",
			"enum E {A}; class C<T> extends D { constructor(private x: T) { super() } }; new Promise(r => r([1].splice(0, 1))).then(x => x as any)",
		},
		{"my ($a, @b) = split /,/, <STDIN>; for (@b) { s/a/$1/e; kill 9, $h{$_} if /x/ } print <<E;\n@b[0] ${a}\nE\n"},
		{"def f(a, *b) `ls #{a}`.lines.each { |x, y| Process.kill :TERM, x.to_i } end\ncase f(%w[a]) when /a/ then 1 end"},
		{"<?php function f(int $a = 1) { foreach ([1 => 2] as $k => $v) posix_kill(\"{$k}\", 9); } f(); ?>"},
	} {
		for _, seed := range seeds {
			f.Add(uint8(dialect), seed)
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, dialect uint8, text string) {
		analyzeScript(t, model.Request{Kind: model.KindCode, Dialect: scriptDialects[int(dialect)%len(scriptDialects)], Text: text, Dir: dir})
	})
}
