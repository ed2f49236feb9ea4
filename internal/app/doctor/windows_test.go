//go:build windows

package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestWhichShellRunsAHook(t *testing.T) {
	for _, c := range []struct{ shell, files, want string }{
		{"sh", `Git\cmd\git.exe Git\bin\bash.exe wsl\bash.exe`, `Git\bin\bash.exe`},
		{"sh", `programs\Git\bin\bash.exe`, `programs\Git\bin\bash.exe`},
		{"sh", `chosen\bash.exe programs\Git\bin\bash.exe`, `chosen\bash.exe`},
		{"sh", `wsl\bash.exe shells\powershell.exe`, `shells\powershell.exe`},
		{"powershell", `shells\powershell.exe shells\pwsh.exe`, `shells\pwsh.exe`},
	} {
		root := t.TempDir()
		for file := range strings.FieldsSeq(c.files) {
			testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755))
			testenv.Must(t, os.WriteFile(filepath.Join(root, file), nil, 0o755))
		}
		t.Setenv("PATH", root+`\wsl;`+root+`\Git\cmd;`+root+`\shells`)
		t.Setenv("ProgramFiles", root+`\programs`)
		t.Setenv("ProgramFiles(x86)", "")
		t.Setenv("CLAUDE_CODE_GIT_BASH_PATH", root+`\chosen\bash.exe`)
		if got := hookCommand(t.Context(), []string{c.shell, "-c", "line"}).Path; got != filepath.Join(root, c.want) {
			t.Errorf("%s with %s: got %s", c.shell, c.files, got)
		}
	}
}

func TestCmdGetsTheLineAsItIs(t *testing.T) {
	out, err := hookCommand(t.Context(), []string{"cmd", "/c", `echo "a b"&& echo c`}).Output()
	if err != nil || string(out) != "\"a b\"\r\nc\r\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestWeaknessInAnAccessList(t *testing.T) {
	for list, want := range map[string]string{
		"O:BAD:(A;;FA;;;BA)(A;;FA;;;SY)(A;;0x1200a9;;;BU)": "",
		"O:BAD:(A;;FA;;;BA)(A;OICIIO;GA;;;CO)":             "", // for what is made in it later
		"O:BAD:(D;;FA;;;BU)(A;;FA;;;BA)":                   "",
		"O:BAD:(A;;0x1301bf;;;AU)":                         "is writable by ",
		"O:BUD:(A;;FA;;;BA)":                               "belongs to ",
	} {
		descriptor, err := windows.SecurityDescriptorFromString(list)
		testenv.Must(t, err)
		if got := weaknessIn(descriptor, takeOver); (got == "") != (want == "") || !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", list, got, want)
		}
	}
}

func TestAProgramOfTheUsersIsReplaceable(t *testing.T) {
	program := filepath.Join(t.TempDir(), "guardctl.exe")
	testenv.Must(t, os.WriteFile(program, nil, 0o755))
	if err := CheckManaged(filepath.ToSlash(program)); err == nil || !strings.HasPrefix(err.Error(), "a user can replace ") {
		t.Errorf("got %v", err)
	}
}
