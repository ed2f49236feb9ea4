package compat

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// prose names the fields that are written for a reader, and may be reworded.
var prose = []string{"reason", "message", "why"}

// startSleeper starts a process for commands to aim at, and returns its PID. It ends with the test.
func (m *machine) startSleeper(seconds string) string {
	m.t.Helper()
	cmd := m.Command("sleep", seconds)
	testenv.Must(m.t, cmd.Start())
	return strconv.Itoa(cmd.Process.Pid)
}

// ask has the hook judge a command, which is never run.
func (m *machine) ask(command string) result {
	m.t.Helper()
	request, err := json.Marshal(map[string]any{"version": 1, "text": command, "session": "s", "tool": "Bash"})
	testenv.Must(m.t, err)
	return m.run(string(request), "guardhook", "generic")
}

func TestLog(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			task := m.startSleeper("600")
			m.Write(filepath.Join(m.Project, "stop.sh"), "kill 1\n")
			m.ask("kill " + task)
			m.ask("TOKEN=hunter2 kill 1 " + task)
			m.ask("sh stop.sh")
			m.ask("kill 1; if (")
			m.ask("kill 1 # \x1b é " + strings.Repeat("long ", 5000))
			m.run("not JSON", "guardhook", "generic")
			m.guardctl("exec", "--isolate", "auto", "--", "true")
			m.guardctl("run", "--", "sh", "-c", `sh -c "kill $$"; kill -KILL $$`)

			file := filepath.Join(m.Home, ".local/state/guardctl/log.jsonl")
			written := m.read(file)
			m.expect("the release's log", written, `"kind":"decision"`, `"kind":"firewall"`, `"kind":"watchdog"`,
				`"verdict":"allow"`, `"failures"`, `"suggestion"`, `"shortened"`)
			denied := m.guardctl("log", "--json", "--denied").stdout
			testenv.Must(t, os.Rename(file, strings.Replace(file, ".jsonl", ".1.jsonl", 1)))
			m.ask("kill -9 1")
			written += m.read(file)

			m.upgrade()
			m.expectKept("log --json", written, m.guardctl("log", "--json").stdout)
			listing := m.Must("guardctl", "log")
			for line := range strings.Lines(written) {
				id := m.decode(line)[0].(map[string]any)["id"].(string)
				m.expect("log", listing, id)
				m.expectKept("explain --id", line, m.guardctl("explain", "--json", "--id", id).stdout)
				shown := m.guardctl("explain", "--id", id)
				if shown.status == 2 || shown.stdout == "" {
					t.Errorf("explain --id %s: %+v", id, shown)
				}
			}

			m.ask("kill -HUP 1")
			lines := strings.SplitAfter(m.guardctl("log", "--json", "--denied").stdout, "\n")
			old := strings.Count(denied, "\n")
			m.expectKept("log --denied", denied, strings.Join(lines[:min(old, len(lines))], ""))
			m.expect("the log's end", m.guardctl("log", "-n", "2").stdout, "kill -9 1", "kill -HUP 1")
		})
	})
}

const configuration = "\uFEFFversion = 1\r\n" + `wrappers = ["quietly"]
stop_commands = ["myagent gateway restart"]

[[protect]]
name = "sleep"
pattern = '601$'

[[protect]]
pid_file = "~/db.pid"
`

// showInput hands Rego's input to the test, in a denial.
const showInput = `package show_input

deny contains json.marshal(input) if input.effects[_].signal == "USR2"
`

func TestConfigurationAndPolicy(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			byPattern := m.startSleeper("601")
			byFile := m.startSleeper("602")
			task := m.startSleeper("603")
			m.Write(filepath.Join(m.Home, "db.pid"), byFile)
			m.Write(filepath.Join(m.Home, ".config/guardctl/config.toml"), configuration)
			m.Write("/etc/guardctl/config.toml", "[[protect]]\nport = 5432\n")
			m.Write("/etc/guardctl/policy/show_input.rego", showInput)
			examples := os.DirFS(filepath.Join(m.source, "docs/examples"))
			testenv.Must(t, os.CopyFS(filepath.Join(m.Home, ".config/guardctl/policy"), examples))
			byPort := m.startListener(5432)

			rules := map[string]string{
				"quietly kill 1":          "protected-process",
				"myagent gateway restart": "protected-process",
				"kill " + byPattern:       "protected-process",
				"kill " + byFile:          "protected-process",
				"kill " + byPort:          "protected-process",
				"kill -USR2 " + task:      "machine/show_input",
				"kill 1":                  "user/own_tasks_only",
			}
			replies := map[string]string{}
			for command, rule := range rules {
				replies[command] = m.ask(command).stdout
				m.expect("the release's reply to "+command, replies[command], `"rule":"`+rule+`"`)
			}
			probe := "echo " + task + " | xargs kill -USR2"
			input := m.regoInput(probe)

			m.upgrade()
			m.Must("guardctl", "policy", "check")
			m.Must("guardctl", "policy", "test")
			for command, before := range replies {
				m.expectKept(command, before, m.ask(command).stdout, append(prose, "id", "time")...)
			}
			m.expectKept("Rego's input", input, m.regoInput(probe), prose...)
			if reply := m.ask("kill " + task); reply.status != 0 {
				t.Errorf("a task cannot be stopped: %+v", reply)
			}
		})
	})
}

// startListener is startSleeper for a process that holds a port.
func (m *machine) startListener(port int) string {
	m.t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	testenv.Must(m.t, err)
	defer listener.Close()
	socket, err := listener.File()
	testenv.Must(m.t, err)
	defer socket.Close()
	cmd := m.Command("sleep", "600")
	cmd.ExtraFiles = []*os.File{socket}
	testenv.Must(m.t, cmd.Start())
	return strconv.Itoa(cmd.Process.Pid)
}

func (m *machine) regoInput(command string) string {
	m.t.Helper()
	var decision struct {
		Denials []struct{ Rule, Message string }
	}
	reply := m.ask(command).stdout
	testenv.Must(m.t, json.Unmarshal([]byte(reply), &decision))
	for _, denial := range decision.Denials {
		if denial.Rule == "machine/show_input" {
			return denial.Message
		}
	}
	m.t.Fatalf("the added policy was silent: %s", reply)
	return ""
}

func TestSnapshots(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		withMachine(t, r, "claude-code", func(m *machine) {
			server := m.startListener(3000)
			snapshot := filepath.Join(m.Project, "snapshot.json")
			tree := m.Must("guardctl", "tree", "--json", "--pid", "1")
			m.Write(snapshot, tree)
			commands := []string{
				"kill " + server, "kill 1 " + server, "pkill sleep", "pkill -f test.run", "fuser -k 3000/tcp",
				"lsof -ti:3000 | xargs kill -9", "pkill -u root -P 1 -x sleep", "reboot",
			}
			explain := func(command string) result {
				return m.guardctl("explain", "--json", "--snapshot", snapshot, "--", command)
			}
			before := map[string]result{}
			for _, command := range commands {
				before[command] = explain(command)
				m.expect(command, before[command].stdout, `"action"`)
			}

			m.upgrade()
			for _, command := range commands {
				after := explain(command)
				m.expectKept(command, before[command].stdout, after.stdout, append(prose, "time")...)
				if after.status != before[command].status {
					t.Errorf("%s: status %d became %d", command, before[command].status, after.status)
				}
			}
			m.expectFieldsKept("tree --json", tree, m.Must("guardctl", "tree", "--json", "--pid", "1"))
		})
	})
}
