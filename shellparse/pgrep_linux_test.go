package shellparse

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

var (
	processNames = []string{"node", "Node", "nodemon", "python3", "python3.12", "a.out", "tmux: server", "c++", "fifteen-letters", "fifteen-letters-and-more"}
	processArgs  = []string{"server.js", "--port", "3000", "vite", "-m", "a b", "/opt/node/bin", "x|y", "(z)"}
	patternParts = []string{
		"node", "NODE", "od", "python", "3", `3\.1`, ".", ".*", "^", "$", "|", "[n]", "[^n]", "[[:digit:]]+", "(on)?", "e{2}", `\b`, `\d`, `\w`, `\s`, `\<`,
		"server", "vite", " ", "-letters", "-and", `c\+\+`, "+", "*", "(", "a b", `\|`, "/",
	}
)

// TestPkillSelectsWhatPgrepDoes starts generated sets of processes, and compares the targets that
// the analyser gives a pkill with what the real pgrep prints for the same options. Nothing is signalled by name.
func TestPkillSelectsWhatPgrepDoes(t *testing.T) {
	pgrep, cat := testenv.Need(t, "pgrep"), testenv.Need(t, "cat")
	if !testenv.InNamespaces(t) {
		return
	}
	links := t.TempDir()
	for _, name := range processNames {
		if err := os.Symlink(cat, filepath.Join(links, name)); err != nil {
			t.Fatal(err)
		}
	}
	check(t, 40, func(t *rapid.T, dir string) {
		pids := startProcesses(t, links)
		for range 15 {
			args := drawPgrepArgs(t, pids)
			out, _ := exec.Command(pgrep, args...).Output()
			want := strings.Fields(string(out))

			request := model.Request{Text: "exec pkill " + engine.Join(args), Dir: dir}
			report := Analyze(t.Context(), request, Options{Processes: topology.Live(topology.Options{RuntimePID: 1})})
			var got []string
			for _, effect := range report.Effects {
				for _, target := range effect.Targets {
					got = append(got, strconv.Itoa(target.PID))
				}
			}
			if !slices.Equal(got, want) || len(report.Failures) > 0 {
				listing, _ := exec.Command(pgrep, "-a", ".").Output()
				t.Fatalf("%s\ngot %v, want %v %v\n%s", request.Text, got, want, report.Failures, listing)
			}
		}
	})
}

// startProcesses runs cat under other names. Each waits on its input, and ends when that is closed.
func startProcesses(t *rapid.T, links string) (pids []string) {
	for range rapid.IntRange(1, 8).Draw(t, "processes") {
		name := rapid.SampledFrom(processNames).Draw(t, "name")
		title := append([]string{name}, rapid.SliceOfN(rapid.SampledFrom(processArgs), 0, 3).Draw(t, "args")...)
		cmd := &exec.Cmd{Path: filepath.Join(links, name), Args: []string{strings.Join(title, " ")}}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: rapid.Bool().Draw(t, "session")}
		input, _ := cmd.StdinPipe()
		output, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			input.Close()
			_ = cmd.Wait()
		})
		_, _ = input.Write([]byte("x")) // its echo shows that the exec is complete
		_, _ = output.Read(make([]byte, 1))
		pids = append(pids, strconv.Itoa(cmd.Process.Pid))
	}
	return pids
}

func drawPgrepArgs(t *rapid.T, pids []string) (args []string) {
	someID := rapid.SampledFrom(append([]string{"0", "1", strings.Join(pids, ",")}, pids...))
	options := []string{"-f", "-f", "-x", "-i", "-n", "-o", "--inverse", "--full", "-P", "-g", "-s", "-u", "-U"}
	for _, option := range rapid.SliceOfNDistinct(rapid.SampledFrom(options), 0, 3, rapid.ID).Draw(t, "options") {
		switch args = append(args, option); option {
		case "-P", "-g", "-s":
			args = append(args, someID.Draw(t, "id"))
		case "-u", "-U":
			args = append(args, rapid.SampledFrom([]string{"root", "0", "4321"}).Draw(t, "user"))
		}
	}
	if parts := rapid.SliceOfN(rapid.SampledFrom(patternParts), 0, 3).Draw(t, "pattern"); len(parts) > 0 {
		args = append(args, "--", strings.Join(parts, ""))
	}
	return args
}
