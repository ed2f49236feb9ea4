package powershell_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/shellparse/internal/languages/powershell"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

// examples are harmless scripts of one line, each followed by its output with " / " between the lines.
func examples(tb testing.TB) (scripts, outputs []string) {
	data, err := os.ReadFile("testdata/examples.txt")
	if err != nil {
		tb.Fatal(err)
	}
	for example := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
		script, output, _ := strings.Cut(example, "\n")
		scripts, outputs = append(scripts, script), append(outputs, output)
	}
	return scripts, outputs
}

func oneLine(output string) string {
	return strings.ReplaceAll(strings.TrimSpace(strings.ReplaceAll(output, "\r", "")), "\n", " / ")
}

func evaluate(tb testing.TB, system, dir, script string) (engine.Result, []model.Effect) {
	return toolcheck.Evaluate(tb, toolcheck.Recorded(tb, system), filepath.ToSlash(dir), func(c engine.Context) engine.Result {
		return powershell.Evaluate(c.Captured(), engine.Source{Dialect: model.PowerShell, Text: script})
	})
}

func TestExamples(t *testing.T) {
	scripts, outputs := examples(t)
	for i, script := range scripts {
		if result, _ := evaluate(t, topology.Linux, t.TempDir(), script); oneLine(result.Out.Flat()) != outputs[i] {
			t.Errorf("%s\n got %s\nwant %s", script, engine.Display(oneLine(result.Out.Flat())), outputs[i])
		}
	}
}

func TestExamplesInRealPowerShell(t *testing.T) {
	scripts, outputs := examples(t)
	var all strings.Builder
	for _, script := range scripts {
		fmt.Fprintf(&all, "& { %s } | %% { if ($null -ne $_) { \"$_\" } }; '----'\n", script)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "pwsh"), "-NoProfile", "-NonInteractive", "-Command", all.String())
	cmd.Env = []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
	cmd.Dir = t.TempDir()
	printed, err := cmd.CombinedOutput()
	got := strings.Split(string(printed), "----")
	if err != nil || len(got) != len(scripts)+1 {
		t.Fatalf("%v\n%s", err, printed)
	}
	for i, script := range scripts {
		if oneLine(got[i]) != outputs[i] {
			t.Errorf("%s\n got %s\nwant %s", script, oneLine(got[i]), outputs[i])
		}
	}
}

func TestWhatIsNotModelledIsUnknown(t *testing.T) {
	for _, script := range []string{
		`[math]::Max(1, 2)`, `6 -band 3`, `$true -xor $true`, `5 -is [int]`, `(@{ a = 1 } + @{ b = 2 }).b`, `$l = 1, 2; $l[0] = 9; $l[0]`,
		`(New-TimeSpan -Hours 2).TotalMinutes`, `([datetime]'2026-01-02' - [datetime]'2026-01-01').TotalHours`, `[timespan]::FromHours(1)`,
		`(1, 1 | Group-Object).Count`, `1, 2 | Get-Random`, `$a = 1; Get-Variable a -ValueOnly`, `Start-Job { 1 } | Receive-Job -Wait`,
		`('a;b', '1;2' | ConvertFrom-Csv -Delimiter ';').b`,
		`('a b' | ConvertFrom-String -PropertyNames X, Y).Y`, `[string]::Format('{0}', 1)`, `'ab'.ToCharArray()`, `'{0:x}' -f 10`,
		`$l = [Collections.ArrayList](1, 2); $l.Clear(); $l.Count`, `('b', 'a' | Sort-Object Length, { $_ })[0]`,
	} {
		result, _ := evaluate(t, topology.Linux, t.TempDir(), `"$(`+script+`)"`)
		// Each alternative is printed on a line of its own.
		if out, known := result.Out.Exact(); known && strings.Count(out, "\n") < 2 {
			t.Errorf("%s prints %q", script, out)
		}
	}
}

// Each script would take PowerShell for ever, or all its memory.
func TestKillIsFoundAfterEndlessWork(t *testing.T) {
	for _, work := range []string{
		`$i = 0; while ($i -ge 0) { $i++ }`,
		`$s = 'x'; foreach ($i in 1..999) { $s += $s }`,
		`$l = 1, 2; foreach ($i in 1..999) { $l = $l, $l }; "$l"`,
		`$l = 1, 2; foreach ($i in 1..999) { $l += $l }`,
		`function f($n) { f ($n + 1); f ($n + 2) }; f 0`,
		`$b = { 1, 2 | % $b }; & $b`,
		`$s = 'iex $s; iex $s'; iex $s`,
		`1..9999 | % { 1..9999 | % { 1..9999 | ? { $_ } } }`,
		`$c = [Collections.ArrayList]::new(); $c.Add((, $c)); $c.Add((, $c)); $c.x.y; $c.Trim(); "$c"`,
		strings.Repeat(`while ($env:U) { $n++; `, 12) + strings.Repeat(`}`, 12),
		strings.Repeat(`if ($env:U) { $l += 1 }; `, 2000),
	} {
		_, effects := evaluate(t, topology.Windows, t.TempDir(), "if ($env:U) { "+work+" }; Stop-Process -Id 20")
		if len(effects) != 1 || len(effects[0].Targets) != 1 {
			t.Errorf("%.80s: the effects are %+v", work, effects)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	scripts, _ := examples(f)
	for _, script := range scripts {
		f.Add(script)
	}
	f.Add(`gcim Win32_Process -Filter "name like 'n%' or not (handle > 3)" | icim -Name Terminate; Get-NetTCPConnection -LocalPort 8080 | % { kill $_.OwningProcess }`)
	f.Add(`$p = start node 'a b' -PassThru; Start-Job { ps node | sort Id | group Name | % { $_.Group.Kill() } } | rcjb; icm { $args } -Args $env:U`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) { evaluate(t, topology.Windows, dir, script) })
}
