package syntax

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/shellparse/internal/languages/tree"
)

// samples are the scripts in testdata, and every PowerShell command of the case tables.
func samples(tb testing.TB) []string {
	tb.Helper()
	data, err := os.ReadFile("testdata/samples.txt")
	if err != nil {
		tb.Fatal(err)
	}
	scripts := strings.Split(strings.TrimSpace(string(data)), "\n----\n")
	tables, _ := filepath.Glob("../../../../../testdata/cases/*.cases")
	for _, table := range tables {
		if data, err = os.ReadFile(table); err != nil {
			tb.Fatal(err)
		}
		for section := range strings.SplitSeq(strings.ReplaceAll(string(data), "\n\t", "\x00"), "\n## ") {
			if !strings.Contains(section, "\ntool PowerShell\n") && !strings.Contains(section, ".json powershell\n") {
				continue
			}
			for line := range strings.SplitSeq(section, "\n") {
				if verdict, command, _ := strings.Cut(line, " "); verdict == "allow" || verdict == "deny" {
					scripts = append(scripts, withPIDs(command))
				}
			}
		}
	}
	return scripts
}

func withPIDs(command string) string {
	for _, role := range []string{"host", "hostthread", "parent", "term", "server", "api", "worker", "other"} {
		command = strings.ReplaceAll(command, "@"+role+"@", "4120")
	}
	return strings.ReplaceAll(command, "\x00", "\n")
}

type element struct {
	Text     string
	Constant *string
}

// commandsIn finds every command under a node, in no particular order.
func commandsIn(v reflect.Value) (commands [][]element) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return commandsIn(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			commands = append(commands, commandsIn(v.Index(i))...)
		}
	case reflect.Struct:
		if stage, ok := v.Interface().(Stage); ok && stage.Elements != nil {
			commands = append(commands, elementsOf(stage))
		}
		for i := range v.NumField() {
			commands = append(commands, commandsIn(v.Field(i))...)
		}
	}
	return commands
}

func elementsOf(stage Stage) (elements []element) {
	for _, e := range stage.Elements {
		described := element{Text: e.Text}
		if constant, ok := e.Value.(*tree.Const); ok && e.Parameter == "" {
			if text, ok := constant.Value.(string); ok {
				if e.Verbatim {
					text = e.Text
				}
				described.Constant = &text
			}
		}
		elements = append(elements, described)
	}
	return elements
}

func sorted(commands [][]element) string {
	var lines []string
	for _, command := range commands {
		line, _ := json.Marshal(command)
		lines = append(lines, string(line))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestAgreesWithPowerShell(t *testing.T) {
	pwsh, scripts := testenv.Need(t, "pwsh"), samples(t)
	var input bytes.Buffer
	for _, script := range scripts {
		if err := json.NewEncoder(&input).Encode(script); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), pwsh, "-NoProfile", "-NonInteractive", "-File", "testdata/oracle.ps1")
	cmd.Env = []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
	cmd.Stdin, cmd.Stderr = &input, os.Stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, script := range scripts {
		var want struct {
			Valid    bool
			Commands [][]element
		}
		if err := answers.Decode(&want); err != nil {
			t.Fatalf("pwsh's answer for %q: %v", script, err)
		}
		switch tree, err := Parse(script); {
		case want.Valid && err != nil:
			t.Errorf("%s\nis valid, but: %v", script, err)
		case !want.Valid && err == nil:
			t.Errorf("%s\nis not valid, but parses", script)
		case want.Valid:
			if got := sorted(commandsIn(reflect.ValueOf(tree))); got != sorted(want.Commands) {
				t.Errorf("%s\nhas the commands\n%s\nnot\n%s", script, sorted(want.Commands), got)
			}
		}
	}
	t.Logf("compared %d scripts", len(scripts))
}

func TestDeepNestingIsAnError(t *testing.T) {
	for _, unit := range []string{"(", "$(", "{", "@{a=", `"$(`, "-not ", "[int]", "1+", "$a=", "a&&", "if(1){", "$a[", "$a.b(", "[a(", "{[a({"} {
		if _, err := Parse(strings.Repeat(unit, 100_000) + "1"); err == nil {
			t.Errorf("%q repeated parses", unit)
		}
	}
}

func TestErrorNamesTheLine(t *testing.T) {
	_, err := Parse("a\nb\nif (c) d")
	if want := `line 3: found 'd' where "{" should be`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, script := range samples(f)[:50] {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		if tree, err := Parse(script); (tree == nil) == (err == nil) {
			t.Errorf("got %v and %v", tree, err)
		}
	})
}
