//go:build unix

package launch

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/text/shellword"
)

var killWords = []string{"kill", "pkill", "stop-process"}

// fakeGuard refuses what mentions "bad", dies of what mentions "crash", and warns of all else.
// Like the first release, it cannot serve.
const fakeGuard = `#!/bin/sh
[ "$1" = serve ] && exit 2
case $(cat) in
*bad*) echo "refused by $*" >&2; exit 2 ;;
*crash*) exit 1 ;;
*) echo "a warning" >&2 ;;
esac
`

// A place is where the settings have ended up.
type place struct {
	front Front
	path  string
}

func places(t *testing.T) (installed, onPath, absent place) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), `it's "$HOME" ‘a’ `+"`b` \\c; é")
	tools := t.TempDir()
	for _, err := range []error{
		os.Mkdir(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "guardctl"), []byte(fakeGuard), 0o755),
		os.Symlink(testenv.Need(t, "grep"), filepath.Join(tools, "grep")),
		os.Symlink(testenv.Need(t, "cat"), filepath.Join(tools, "cat")),
		os.Symlink(testenv.Need(t, "dirname"), filepath.Join(tools, "dirname")), // for pwsh's own launcher
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	gone := Front{Program: "/no/such/guardhook", KillWords: killWords}
	return place{Front{Program: filepath.Join(dir, "guardctl"), KillWords: killWords}, tools}, place{gone, dir + ":" + tools}, place{gone, tools}
}

// A caller returns the reason for which a command is refused in a place, or nothing.
type caller func(p place, command string) string

func checkContract(t *testing.T, runtime string, call caller, installed, onPath, absent place) {
	t.Helper()
	refused := "refused by hook " + runtime
	for _, c := range []struct {
		place         place
		command, want string
	}{
		{installed, "good; kill 7", ""},
		{installed, "bad", refused},
		{onPath, "bad", refused},
		{absent, "bad skill killer kill_switch \\n", ""},
		{absent, "kill 7", missing},
		{absent, "echo \"a\"\nPKILL", missing},
		{absent, "a|Stop-Process", missing},
	} {
		if got := call(c.place, c.command); got != c.want {
			t.Errorf("%q with %s and PATH %s: got %q, want %q", c.command, c.place.front.Program, c.place.path, got, c.want)
		}
	}
}

func runLine(t *testing.T, shell []string, line, path, command string) (status int, stdout, stderr string) {
	t.Helper()
	payload, _ := json.Marshal(map[string]any{"cwd": "/src/kill", "tool_input": map[string]string{"command": command, "description": "kill it"}})
	cmd := exec.Command(shell[0], append(shell[1:], line)...)
	var out, errOut bytes.Buffer
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = []string{"PATH=" + path, "HOME=" + t.TempDir()}, bytes.NewReader(payload), &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(out.String()), strings.TrimSpace(errOut.String())
}

func TestCommandInRealShells(t *testing.T) {
	for name, flags := range map[string][]string{"sh": {"-c"}, "bash": {"-c"}, "zsh": {"-c"}, "pwsh": {"-NoProfile", "-NonInteractive", "-Command"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell := append([]string{testenv.Need(t, name)}, flags...)
			command := Command{Runtime: "codex", PowerShell: name == "pwsh"}
			call := func(p place, text string) string {
				line := command.Line(p.front)
				if !command.Owns(line) || !command.Works(line) || strings.Contains(line, "$HOME") && !command.PowerShell {
					t.Errorf("not recognised, or open to expansion: %s", line)
				}
				status, stdout, stderr := runLine(t, shell, line, p.path, text)
				if status == 0 && stdout == "" {
					return ""
				}
				if status != 2 {
					t.Errorf("%q: status %d", text, status)
				}
				return stderr
			}
			installed, onPath, absent := places(t)
			if command.PowerShell { // which reads a backslash in a path as a separator everywhere
				dir := filepath.Dir(installed.front.Program)
				plain := strings.ReplaceAll(dir, `\`, "")
				if err := os.Rename(dir, plain); err != nil {
					t.Fatal(err)
				}
				installed.front.Program, onPath.path = filepath.Join(plain, "guardctl"), plain+":"+absent.path
			}
			checkContract(t, "codex", call, installed, onPath, absent)
			if status, _, _ := runLine(t, shell, command.Line(installed.front), installed.path, "crash"); status != 2 {
				t.Errorf("a crash gives status %d, which lets the command run", status)
			}
		})
	}
}

func TestFallbackInJSON(t *testing.T) {
	command := Command{Runtime: "cursor", Denial: `{"no":"%s"}`, NoObjection: `{"yes":1}`}
	_, _, absent := places(t)
	for text, want := range map[string]string{"ls": `{"yes":1}`, "kill 7": `{"no":"` + missing + `"}`} {
		if status, got, _ := runLine(t, []string{testenv.Need(t, "sh"), "-c"}, command.Line(absent.front), absent.path, text); status != 0 || got != want {
			t.Errorf("%q: status %d, %q", text, status, got)
		}
	}
}

func TestPluginContracts(t *testing.T) {
	for _, c := range []struct{ runtime, source, file, interpreter, locate, driver string }{
		{"code-puppy", "register_callbacks.py", "plugin.py", "python3", "-cimport sys; print(sys.executable)", "call_code_puppy.py"},
		{"opencode", "opencode.js", "plugin.mjs", "node", "--eval=console.log(process.execPath)", "call_opencode.mjs"},
	} {
		for _, tool := range []string{"shell", "srv_run"} {
			t.Run(c.runtime+"/"+tool, func(t *testing.T) {
				t.Parallel()
				// A version manager's shim would not work with the tests' PATH.
				interpreter, err := exec.Command(testenv.Need(t, c.interpreter), c.locate).Output()
				if err != nil {
					t.Fatal(err)
				}
				call := func(p place, command string) string {
					plugin := filepath.Join(t.TempDir(), c.file)
					if err := os.WriteFile(plugin, Plugin(c.source).Source(c.runtime, p.front, ""), 0o600); err != nil {
						t.Fatal(err)
					}
					cmd := exec.Command(strings.TrimSpace(string(interpreter)), filepath.Join("testdata", c.driver), plugin, tool, command)
					var stderr bytes.Buffer
					cmd.Env, cmd.Stderr = []string{"PATH=" + p.path, "PYTHONDONTWRITEBYTECODE=1"}, &stderr
					out, err := cmd.Output()
					if err != nil {
						t.Fatalf("%v\n%s", err, &stderr)
					}
					return string(out)
				}
				installed, onPath, absent := places(t)
				checkContract(t, c.runtime, call, installed, onPath, absent)
				if got := call(installed, "crash"); !strings.Contains(got, "guardctl failed (exit status 1)") {
					t.Errorf("a crash gives %q", got)
				}
			})
		}
	}
}

func TestWhoseCommandItIs(t *testing.T) {
	command := Command{Runtime: "claude-code"}
	for line, want := range map[string]bool{
		"guardctl hook claude-code":                                           true,
		`"/a b/guardctl.exe" hook claude-code || exit 2`:                      true,
		"exec /bin/guardhook claude-code":                                     true,
		"guardctl hook claude-code || true":                                   false,
		"guardctl hook codex":                                                 false,
		"echo guardctl hook claude-code":                                      false,
		"if [ -x mine ]; then mine; fi":                                       false,
		command.Line(Front{Program: "/bin/guardctl-2", KillWords: killWords}): true,
	} {
		if command.Owns(line) != want || command.Works(line) != want {
			t.Errorf("%s: Owns %v, Works %v", line, command.Owns(line), command.Works(line))
		}
	}
	if command.Works(command.Line(Front{Program: "/bin/true", KillWords: killWords})) {
		t.Error("another program passes for the guard")
	}
}

func FuzzQuoting(f *testing.F) {
	f.Add(`it's "$a" ‘b’ \`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, rest := shellword.Cut(shellword.QuoteProgram(text) + " x"); got != text || rest != " x" {
			t.Errorf("POSIX: %q came back as %q, %q", text, got, rest)
		}
		if got, rest := shellword.CutPowerShell(shellword.QuotePowerShell(text) + " x"); got != text || rest != " x" {
			t.Errorf("PowerShell: %q came back as %q, %q", text, got, rest)
		}
		if (Command{Runtime: "pi"}).Works(posixStart+text) && !strings.Contains(text, "guardctl") || ReadPlugin([]byte(text)).Argv != nil {
			t.Errorf("%q passes for a launcher", text)
		}
	})
}
