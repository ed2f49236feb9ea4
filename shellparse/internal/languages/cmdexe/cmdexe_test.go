package cmdexe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

// examples are harmless batch files, each with its output.
func examples(tb testing.TB) (scripts, outputs []string) {
	data, err := os.ReadFile("testdata/examples.txt")
	if err != nil {
		tb.Fatal(err)
	}
	for example := range strings.SplitSeq(string(data), "----\n") {
		script, output, _ := strings.Cut(example, "====\n")
		scripts, outputs = append(scripts, script), append(outputs, output)
	}
	return scripts, outputs
}

func writeBatch(tb testing.TB, script string) (dir string) {
	dir = tb.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "example.bat"), []byte(strings.ReplaceAll("@echo off\n"+script, "\n", "\r\n")), 0o600); err != nil {
		tb.Fatal(err)
	}
	return dir
}

// recorder keeps what the analysis writes to a file.
type recorder struct {
	shellparse.Guarded
	text string
}

func (r *recorder) Disables(change shellparse.FileChange) string {
	if strings.HasSuffix(change.Path, "/out.txt") {
		r.text, _ = change.Content()
	}
	return ""
}

func analyze(t *testing.T, dir, command string) (output string, effects []model.Effect) {
	var written recorder
	request := model.Request{Dialect: model.Cmd, Text: command, Dir: dir}
	report := shellparse.Analyze(t.Context(), request, shellparse.Options{Processes: toolcheck.Recorded(t, topology.Windows), Guarded: &written})
	for _, failure := range report.Failures {
		if failure.Kind == model.FailCrash {
			t.Error(failure.Message)
		}
	}
	return written.text, report.Effects
}

func TestExamples(t *testing.T) {
	scripts, outputs := examples(t)
	for i, script := range scripts {
		if got, _ := analyze(t, writeBatch(t, script), "example.bat >out.txt"); trimLines(got) != outputs[i] {
			t.Errorf("%s\ngot\n%s\nwant\n%s", script, got, outputs[i])
		}
	}
}

func TestOtherArithmeticIsUnknown(t *testing.T) {
	for _, assignment := range []string{"N=(14-4)/3", "N=N/2", "N*=1+2", "N=2*-3", `"N=N<<1"`, "N-=1+2"} {
		if got, _ := analyze(t, writeBatch(t, "set N=4\nset /a "+assignment+"\necho %N%\n"), "example.bat >out.txt"); strings.ContainsAny(got, "0123456789") {
			t.Errorf("%s gives %s", assignment, got)
		}
	}
}

func trimLines(text string) (trimmed string) {
	for line := range strings.Lines(text) {
		trimmed += strings.TrimRight(line, " \r\n") + "\n"
	}
	return trimmed
}

func TestKillIsFoundAfterEndlessWork(t *testing.T) {
	for _, work := range []string{
		":a\nset /a N+=1\nopaque && goto a",
		"set S=x\n:a\nset S=%S%%S%\nopaque && goto a",
		":a\nshift\nopaque && goto a",
		"goto b\n:a\ncall :a x%1\ncall :a y%1\nexit /b\n:b\nopaque && call :a",
		"if not \"%1\"==\"\" (call example.bat x%1 & call example.bat y%1 & exit /b)\nopaque && call example.bat x",
		"for /l %%a in (1,1,9999) do for /l %%b in (1,1,9999) do for /l %%c in (1,0,2) do echo %%a",
		strings.Repeat("opaque && set S=%S%x\n", 200),
	} {
		_, effects := analyze(t, writeBatch(t, work+"\ntaskkill /F /PID 20\n"), "example.bat")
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
	f.Add(`wmic process where "name like 'n%' or not (handle > 3)" get name,processid /format:csv | findstr /r /c:"a*" | sort /r | more +1 | find /v /c ""`)
	f.Add(`start "" /b taskkill /f /t /fi "pid ge 3" /im n* & tasklist /v /fo list & netstat -anob -p tcp >x & wsl -d a -e b.exe & schtasks /create /tr "tskill 3"`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) {
		analyze(t, dir, script)
		analyze(t, writeBatch(t, script), "example.bat a b")
	})
}
