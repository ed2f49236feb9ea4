//go:build unix

package launch

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// A transport is one way in which a runtime gives a command its payload.
type transport struct {
	name, shell string
	script      string // with LINE, PAYLOAD and FILE, which holds the payload
}

var transports = []transport{
	{"sh", "sh", "LINE"},
	{"bash", "bash", "LINE"},
	{"zsh", "zsh", "LINE"},
	{"here-document", "zsh", "LINE <<'EOF'\nPAYLOAD\nEOF"},
	{"pwsh", "pwsh", "LINE; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"},
	{"here-string", "pwsh", "@'\nPAYLOAD\n'@ | & LINE"},
	{"file", "pwsh", "$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath 'FILE' -Raw | & { $input | LINE }"},
}

func (tr transport) run(t *testing.T, line, path, command string) (status int, stdout, stderr string) {
	t.Helper()
	payload := `{"cwd":"/src/kill","command":"` + command + `"}`
	file := filepath.Join(t.TempDir(), "payload.json")
	testenv.Must(t, os.WriteFile(file, []byte(payload), 0o600))
	script := strings.NewReplacer("LINE", line, "PAYLOAD", payload, "FILE", file).Replace(tr.script)
	cmd := exec.Command(testenv.Need(t, tr.shell), "-c", script)
	if strings.Count(tr.script, "PAYLOAD")+strings.Count(tr.script, "FILE") == 0 {
		cmd.Stdin = strings.NewReader(payload)
	}
	var out, errOut bytes.Buffer
	cmd.Env = []string{"PATH=" + path, "HOME=" + t.TempDir()}
	cmd.Stdout = &out
	cmd.Stderr = &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(out.String()), strings.TrimSpace(errOut.String())
}

func TestCommandForAnyShell(t *testing.T) {
	command := Command{Runtime: "grok", AnyShell: true}
	for _, tr := range transports {
		t.Run(tr.name, func(t *testing.T) {
			t.Parallel()
			_, _, absent := places(t)
			dir := filepath.Join(t.TempDir(), "O'Brien (x86) & $HOME; 100% `a` <# ‘é’")
			testenv.Must(t, os.Mkdir(dir, 0o755))
			testenv.Must(t, os.WriteFile(filepath.Join(dir, "guardctl"), []byte(fakeGuard), 0o755))
			installed := place{Front{Program: filepath.Join(dir, "guardctl"), KillWords: killWords}, absent.path}
			for _, c := range []struct {
				place   place
				command string
				status  int
				stderr  string
			}{
				{installed, "kill 7", 0, "a warning"},
				{installed, "bad", 2, "refused by hook grok"},
				{place{absent.front, dir + ":" + absent.path}, "crash", 2, ""},
				{absent, "skill", 0, ""},
				{absent, "kill 7", 2, missing},
			} {
				status, stdout, stderr := tr.run(t, command.Line(c.place.front), c.place.path, c.command)
				if status != c.status || stdout != "" || stderr != c.stderr {
					t.Errorf("%q with %s: status %d, %q, %q", c.command, c.place.front.Program, status, stdout, stderr)
				}
			}
		})
	}
}

func TestEveryFormIsRecognised(t *testing.T) {
	current := Command{Runtime: "cursor", AnyShell: true, Piped: true}
	for _, program := range []string{"C:/Program Files/it's $HOME/guardhook.exe", "/a\nb/guardctl"} {
		front := Front{Program: program, KillWords: killWords}
		line := current.Line(front)
		if !current.Owns(line) || !current.Works(line) || regexp.MustCompile(`\$[{\w]`).MatchString(line) {
			t.Errorf("not recognised, or open to expansion: %s", line)
		}
		if current.Works(strings.Replace(line, "exit 2", "exit 0", 1)) {
			t.Error("an edited command passes")
		}
		if earlier := (Command{Runtime: "cursor"}).Line(front); !current.Owns(earlier) || !current.Works(earlier) {
			t.Errorf("not recognised: %s", earlier)
		}
		if earlier := (Command{Runtime: "cursor", PowerShell: true}).Line(front); !current.Owns(earlier) || current.Works(earlier) {
			t.Errorf("it cannot follow a pipe, and must be replaced: %s", earlier)
		}
	}
}
