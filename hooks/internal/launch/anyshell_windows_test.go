package launch

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const guardVar = "GUARDCTL_TEST_BE_A_GUARD"

// TestMain, with guardVar set, is a guard that refuses what mentions "bad", dies of "crash" and answers "hello".
func TestMain(m *testing.M) {
	if os.Getenv(guardVar) == "" {
		os.Exit(m.Run())
	}
	payload, _ := io.ReadAll(os.Stdin)
	switch {
	case bytes.Contains(payload, []byte("bad")):
		fmt.Fprintln(os.Stderr, "refused by", strings.Join(os.Args[1:], " "))
		os.Exit(2)
	case bytes.Contains(payload, []byte("crash")):
		os.Exit(1)
	case bytes.Contains(payload, []byte("hello")):
		fmt.Println(strings.Join(os.Args[1:], " "))
	}
}

func TestCommandInCmd(t *testing.T) {
	self, err := os.Executable()
	testenv.Must(t, err)
	program, err := os.ReadFile(self)
	testenv.Must(t, err)
	guardIn := func(name string) string {
		path := filepath.Join(t.TempDir(), name, "guardctl.exe")
		testenv.Must(t, os.Mkdir(filepath.Dir(path), 0o755))
		testenv.Must(t, os.WriteFile(path, program, 0o755))
		return filepath.ToSlash(path)
	}
	plain, awkward := guardIn("plain"), guardIn("O'Brien (x86) & 100% ^é")
	const gone, refused = "C:/no such/guardhook.exe", "refused by hook droid"

	// Python puts quotes round the command, and Droid does not.
	// The refusal by word is left out, since Wine's findstr has no word boundaries.
	for _, start := range []string{`cmd /c "%s"`, `cmd /d /s /c %s`} {
		for _, c := range []struct {
			program, path, command string
			status                 int
			stderr                 string
		}{
			{plain, "", "bad", 2, refused},
			{awkward, "", "kill 7", 0, ""},
			{awkward, "", "bad", 2, refused},
			{awkward, "", "crash", 2, ""},
			{gone, filepath.Dir(plain), "bad", 2, refused},
			{gone, "", "ls", 0, ""},
		} {
			line := Command{Runtime: "droid", AnyShell: true}.Line(Front{Program: c.program, KillWords: []string{"kill", "stop-process"}})
			status, stdout, stderr := runInCmd(fmt.Sprintf(start, line), c.path, c.command)
			if status != c.status || stdout != "" || stderr != c.stderr {
				t.Errorf("%s: %q with %s: status %d, %q, %q", start, c.command, c.program, status, stdout, stderr)
			}
		}
		for _, c := range []struct{ program, path, command, stdout string }{
			{awkward, filepath.Dir(plain), "hello", "hook droid --notes"},
			{gone, filepath.Dir(plain), "hello", "hook droid --notes"},
			{awkward, "", "bad", ""},
			{gone, "", "kill 7", ""},
		} {
			line := Command{Runtime: "droid", Occasion: Notes, AnyShell: true}.Line(Front{Program: c.program})
			if status, stdout, stderr := runInCmd(fmt.Sprintf(start, line), c.path, c.command); status != 0 || stdout != c.stdout || stderr != "" {
				t.Errorf("%s: notes, %+v: status %d, %q, %q", start, c, status, stdout, stderr)
			}
		}
	}
}

func runInCmd(line, path, command string) (status int, stdout, stderr string) {
	cmd := exec.Command(os.Getenv("ComSpec"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	cmd.Env = append(os.Environ(), guardVar+"=1", "PATH="+filepath.Dir(os.Getenv("ComSpec"))+";"+path)
	cmd.Stdin = strings.NewReader(`{"command":"` + command + `"}`)
	var errOut bytes.Buffer
	cmd.Stderr = &errOut
	out, _ := cmd.Output()
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(string(out)), strings.TrimSpace(errOut.String())
}
