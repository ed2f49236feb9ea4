package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

var (
	commandsInHelp = regexp.MustCompile(`(?s)\nCommands:\n(.*?)\n\n`)
	flagInHelp     = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[\w-]+)( \S+)?  .*?(\(default "[^"]*"\))?$`)
)

// interfaceOf lists a command with its flags and their defaults, then the same of each command below it.
func (m *machine) interfaceOf(command ...string) []string {
	help := m.Must(slices.Concat([]string{"guardctl"}, command, []string{"--help"})...)
	name := strings.Join(command, " ")
	entries := []string{name}
	for _, flag := range flagInHelp.FindAllStringSubmatch(help, -1) {
		entry := name + " " + flag[1]
		if flag[2] != "" {
			entry += " VALUE"
		}
		entries = append(entries, entry, entry+" "+flag[3])
	}
	if section := commandsInHelp.FindStringSubmatch(help); section != nil {
		for line := range strings.Lines(section[1]) {
			entries = append(entries, m.interfaceOf(slices.Concat(command, strings.Fields(line)[:1])...)...)
		}
	}
	return entries
}

func TestCommandsAndFlags(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			released := m.interfaceOf()
			m.expect("the release's help", strings.Join(released, "\n"), "policy test", "log -n, --lines VALUE", `(default "pidns")`)
			m.upgrade()
			current := m.interfaceOf()
			for _, entry := range released {
				if !slices.Contains(current, entry) {
					t.Errorf("gone: guardctl %s", entry)
				}
			}
		})
	})
}

// statuses has each way to end that the manual names. The only signals are those of a shell to itself.
var statuses = []struct {
	want int
	args []string
}{
	{0, []string{"--version"}},
	{2, []string{"no-such-command"}},
	{0, []string{"completion", "bash"}},
	{0, []string{"install", "claude-code", "--dry-run"}},
	{0, []string{"install", "claude-code", "--print"}},
	{2, []string{"install", "no-such-runtime"}},
	{2, []string{"install", "pi", "--scope", "managed"}},
	{0, []string{"uninstall", "claude-code"}},
	{2, []string{"uninstall", "--scope", "no-such-scope"}},
	{1, []string{"doctor"}},
	{0, []string{"explain", "--", "ls"}},
	{1, []string{"explain", "--pid", "1", "--cwd", "/", "--shell", "zsh", "--runtime", "codex", "--", "kill 1"}},
	{2, []string{"explain", "--id", "NOSUCHID"}},
	{2, []string{"explain", "--snapshot", "README", "--", "ls"}},
	{0, []string{"log", "--denied", "-n", "1"}},
	{2, []string{"log", "--lines", "many"}},
	{0, []string{"tree"}},
	{2, []string{"tree", "--pid", "99999"}},
	{0, []string{"policy", "show", "protected-process"}},
	{2, []string{"policy", "show", "no-such-rule"}},
	{1, []string{"policy", "check", "broken.rego"}},
	{1, []string{"policy", "test", "failing_test.rego"}},
	{2, []string{"hook", "no-such-runtime"}},
	{2, []string{"hook", "generic"}},
	{7, []string{"run", "--", "sh", "-c", "exit 7"}},
	{137, []string{"run", "--no-firewall", "--", "sh", "-c", "kill -KILL $$"}},
	{3, []string{"run", "--restart", "1", "--resume", "exit 3", "--", "sh", "-c", "kill -KILL $$"}},
	{125, []string{"run", "--", "no-such-program"}},
	{7, []string{"exec", "--ephemeral", "--isolate", "pidns", "--", "sh", "-c", "exit 7"}},
	{125, []string{"exec", "--isolate", "no-such-mechanism", "--", "true"}},
}

func TestExitStatuses(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			m.Write(filepath.Join(m.Project, "broken.rego"), "package broken\ndeny contains\n")
			m.Write(filepath.Join(m.Project, "failing_test.rego"), "package failing\ntest_it if false\n")
			for _, programs := range []string{m.released, m.current} {
				m.use(programs)
				for _, row := range statuses {
					if got := m.guardctl(row.args...); got.status != row.want {
						t.Errorf("%s %q: want status %d, got %+v", filepath.Base(programs), row.args, row.want, got)
					}
				}
			}
		})
	})
}

// The payloads are those that the release was tested with.
func TestHookReplies(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			payloads, err := os.ReadDir(filepath.Join(m.source, "testdata/payloads"))
			testenv.Must(t, err)
			for _, file := range payloads {
				runtime, _, _ := strings.Cut(file.Name(), ".")
				recorded := m.read(filepath.Join(m.source, "testdata/payloads", file.Name()))
				for _, payload := range []string{recorded, strings.ReplaceAll(recorded, "touch marker", "kill 1")} {
					m.use(m.released)
					before := m.run(payload, "guardhook", runtime)
					m.upgrade()
					after := m.run(payload, "guardhook", runtime)
					m.expectKept(file.Name(), before.stdout, after.stdout, "reason", "permissionDecisionReason", "user_message", "agent_message")
					denied := strings.Contains(after.stdout+after.stderr, "Blocked")
					if after.status != before.status || denied != strings.Contains(payload, "kill 1") {
						t.Errorf("%s: %+v became %+v", file.Name(), before, after)
					}
				}
			}
		})
	})
}
