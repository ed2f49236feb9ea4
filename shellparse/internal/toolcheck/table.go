package toolcheck

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

var record = flag.Bool("record", false, "rewrite the tables' results from the real tools")

// arrow stands between a row's command and its result.
const arrow = "  => "

// Describe writes a result as tables do: the status, then each thing that the output may be, with "…" and "?" for what is unknown.
func Describe(result engine.Result) string {
	text := strings.Replace(strconv.Itoa(int(result.Status)), "-1", "?", 1)
	for _, out := range result.Out.Alternatives() {
		text += fmt.Sprintf(" %q", engine.Display(out))
	}
	return text
}

// Rows returns a table's lines. A line that starts with "#" is a comment.
func Rows(tb testing.TB, file string) []string {
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")), "\n")
}

// Table checks each row of a file against the models and against the real tools. Commands find the files in their directory.
func Table(t *testing.T, file string, files map[string]string, tools ...string) {
	furnish := func(t *testing.T) string {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(dir+"/"+name, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	t.Run("real", func(t *testing.T) {
		if runtime.GOOS != topology.Linux {
			t.Skip("the table is of the GNU tools")
		}
		for _, tool := range tools {
			testenv.Need(t, tool)
		}
		checkRows(t, file, *record, func(command string) engine.Result { return Real(t, furnish(t), command) })
	})
	t.Run("model", func(t *testing.T) {
		dir := furnish(t)
		checkRows(t, file, false, func(command string) engine.Result {
			result, _ := Model(t, Recorded(t, topology.Linux), dir, command)
			return result
		})
	})
}

func checkRows(t *testing.T, file string, rewrite bool, run func(command string) engine.Result) {
	rows := Rows(t, file)
	for i, row := range rows {
		command, want, _ := strings.Cut(row, arrow)
		if row == "" || row[0] == '#' {
			continue
		}
		if got := Describe(run(command)); rewrite {
			rows[i] = command + arrow + got
		} else if got != want {
			t.Errorf("%s:%d: %s\n got %s\nwant %s", file, i+1, command, got, want)
		}
	}
	if rewrite {
		if err := os.WriteFile(file, []byte(strings.Join(rows, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// ModelTable checks rows that no real tool can confirm: those with unknown parts, or about World.
func ModelTable(t *testing.T, file, system string) {
	dir := t.TempDir()
	checkRows(t, file, false, func(command string) engine.Result {
		result, _ := Model(t, Recorded(t, system), dir, command)
		return result
	})
}
