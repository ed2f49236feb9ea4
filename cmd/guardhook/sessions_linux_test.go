package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

const bystander = model.RuleSweptBystander

func TestEachKindOfMarkTellsSessionsApart(t *testing.T) {
	for runtime, marks := range map[string]string{
		"claude":  "CLAUDECODE=1 CLAUDE_PID=$$",
		"codex":   "CODEX_SESSION_ID=$SESSION",
		"gemini":  "GEMINI_CLI=1",
		"copilot": "COPILOT_CLI=1 COPILOT_AGENT_SESSION_ID=a-subagent-of-$SESSION",
		"own":     "GUARDCTL_RUNTIME_PID=$$",
	} {
		t.Run(runtime, func(t *testing.T) {
			atDesk(t, func(d desk) {
				a := d.start(runtime, "shop", "aaa", marks)
				b := d.start(runtime, "blog", "bbb", marks)
				a.expect("", "true")
				serverB := b.detach("server-b")
				serverA := a.detach("server-a")
				a.expect("", "pkill -f server-a")
				a.expect(bystander, "pkill -f server-b")
				a.expect("", fmt.Sprint("kill ", serverB))
				b.expect(bystander, "pkill -f server-")
				d.expectListed(serverB, "bbb live")

				b.exit()
				a.expect("", "pkill -f server-b")
				d.expectListed(serverB, "bbb ended")
				if r := d.guardctl("clean", "--yes"); r.status != 0 || lives(serverB) || !lives(serverA) {
					d.t.Errorf("clean: %v", r)
				}
			})
		})
	}
}

func TestAConversationMayChangeOrBeResumed(t *testing.T) {
	atDesk(t, func(d desk) {
		const marks = "CODEX_SESSION_ID=$SESSION"
		first := d.start("codex", "shop", "before", marks)
		other := d.claude("shop", "other")
		server := first.detach("server")
		first.session = "after"
		first.expect("", "pkill -f server")
		other.expect(bystander, "pkill -f server")
		d.expectListed(server, "after live")

		first.exit()
		d.expectListed(server, "after ended")
		resumed := exec.Command("bash", "-s", "resume", "before")
		resumed.Args[0] = "codex"
		_, err := resumed.StdinPipe()
		must(d.t, err)
		must(d.t, resumed.Start())
		d.expectListed(server, fmt.Sprint(resumed.Process.Pid, " live"))
		d.start("codex", "shop", "before", marks).expect("", "true")
		d.expectListed(server, "before live")
		other.expect(bystander, "pkill -f server")
	})
}

func TestRolloutsOfOneHarness(t *testing.T) {
	atDesk(t, func(d desk) {
		harness := d.start("harness", "shop", "one", "GUARDCTL_RUNTIME_PID=$$ GUARDCTL_SESSION=$SESSION")
		detached := harness.detach("detached")
		harness.run("GUARDCTL_SESSION=one sleep 601 >/dev/null & sleep 602 >/dev/null & until [[ $(pgrep -fc '^sleep 60[12]') == 2 ]]; do :; done")
		harness.expect("", "pkill -f 'detached|601'")
		harness.session = "two"
		harness.expect(bystander, "pkill -f detached")
		harness.expect(bystander, "pkill -f 601")
		harness.expect("", "pkill -f 602")

		harness.session = "one"
		harness.run(harness.hookLine(model.Request{EndsSession: true}))
		harness.session = "two"
		harness.expect("", "pkill -f 'detached|601'")
		d.expectListed(detached, "one ended")
	})
}

func TestConversationsOfOneGateway(t *testing.T) {
	atDesk(t, func(d desk) {
		gateway := d.start("hermes", "shop", "one", "GUARDCTL_RUNTIME_PID=$$ HERMES_SESSION_ID=$SESSION")
		gateway.run("exec -a hermes bash -s gateway")
		gateway.detach("server")
		gateway.expect("", "pkill -f server")
		gateway.session = "two"
		gateway.expect(bystander, "pkill -f '[s]erver'")
	})
}

func TestAReusedPIDIsNotTheOldRuntime(t *testing.T) {
	atDesk(t, func(d desk) {
		old := d.claude("shop", "old")
		server := old.detach("server")
		old.run("sleep 0.05")
		old.exit()
		var young *standIn
		for young == nil || young.process.Process.Pid != old.process.Process.Pid { // a thread may take it first
			must(d.t, os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(old.process.Process.Pid-1)), 0))
			young = d.claude("shop", "young")
		}
		young.expect("", "true")
		d.expectListed(server, "old ended")
	})
}

func TestCleanEndsOnlyLeftovers(t *testing.T) {
	atDesk(t, func(d desk) {
		config := filepath.Join(d.home, ".config/guardctl/config.toml")
		must(d.t, os.MkdirAll(filepath.Dir(config), 0o700))
		must(d.t, os.WriteFile(config, []byte("[[protect]]\nname = 'database'\n"), 0o600))
		ended := d.claude("shop", "ended")
		leftovers := []int{
			ended.detach("server"),
			ended.detach("deaf", "trap '' TERM;"),
			ended.detach("sleep", "unset CLAUDECODE CLAUDE_PID CLAUDE_CODE_SESSION_ID PATH; PATH=/bin:/usr/bin;"),
		}
		kept := map[int]string{
			ended.detach("database"):                                  "ended kept",
			ended.detach("wrapper", "(exec -a vim sleep 600) &"):      "ended kept",
			ended.detach("ssh-agent"):                                 "",
			ended.detach("tmux", "(exec -a pane sleep 600) &"):        "",
			ended.detach("from-a-pane", "export TMUX=/tmp/sock,9,0;"): "",
			d.claude("shop", "alive").detach("server"):                "alive live",
			d.start("zsh", "shop", "", "").detach("job"):              "",
		}
		ended.exit()
		for pid, want := range kept {
			if want != "" {
				d.expectListed(pid, want)
			}
		}

		for _, c := range []struct {
			status int
			says   string
			args   string
		}{
			{0, "deaf 600", "--dry-run"},
			{2, "add --yes", ""},
			{0, "no leftovers", "--yes --older-than 1d"},
			{2, "not a duration", "--yes --older-than soon"},
			{2, "is alive", "--yes --session ali"},
			{2, "no session", "--yes --session nobody"},
			{2, "no session", "--yes --session="},
		} {
			r := d.guardctl(append([]string{"clean"}, strings.Fields(c.args)...)...)
			if r.status != c.status || !strings.Contains(r.stdout+r.stderr, c.says) || !lives(leftovers[0]) {
				d.t.Errorf("clean %s: %v", c.args, r)
			}
		}
		if r := d.guardctl("clean", "--yes", "--session", "end"); !strings.Contains(r.stdout, "Ended 3 leftovers") || slices.ContainsFunc(leftovers, lives) {
			d.t.Errorf("%v\n%s", r, d.guardctl("ps").stdout)
		}
		for pid := range kept {
			if !lives(pid) {
				d.t.Errorf("PID %d was ended", pid)
			}
		}
		if log := d.guardctl("log", "--session", "ended").stdout; strings.Count(log, "was ended") != 3 {
			d.t.Errorf("the log has:\n%s", log)
		}
	})
}

func TestPSGivesMemoryAndPorts(t *testing.T) {
	atDesk(t, func(d desk) {
		agent := d.claude("shop", "mine")
		agent.expect("", "curl -H 'Authorization: Bearer hunter2hunter2' localhost")
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{Port: 5173})
		must(d.t, err)
		socket, err := listener.File()
		must(d.t, err)
		server := exec.Command("sleep", "600")
		server.Env = []string{fmt.Sprint("CLAUDE_PID=", agent.process.Process.Pid)}
		server.ExtraFiles = []*os.File{socket}
		must(d.t, server.Start())
		listener.Close()
		socket.Close()

		all := d.ps()
		if len(all) != 1 || len(all[0].Tasks) != 1 {
			d.t.Fatalf("got %+v", all)
		}
		session, task := all[0], all[0].Tasks[0]
		if session.Project != filepath.Join(d.home, "shop") || !slices.Equal(session.Layers, []string{"hook"}) ||
			strings.Contains(session.Commands[0].Text, "hunter2") || task.MemoryBytes == 0 || !slices.Equal(task.Ports, []int{5173}) {
			d.t.Errorf("got %+v", session)
		}
		if out := d.guardctl("ps").stdout; !strings.Contains(out, "mine  claude-code  live") || !strings.Contains(out, ":5173  sleep 600") {
			d.t.Errorf("got %s", out)
		}
	})
}

func TestTheLogKnowsSessionsAndProjects(t *testing.T) {
	atDesk(t, func(d desk) {
		a := d.claude("shop", "aaa")
		b := d.claude("blog", "bbb")
		a.expect(model.RulePower, "reboot # by a")
		b.expect(model.RulePower, "reboot # by b")
		if out := a.run(program(d.t, "guardctl") + " explain --last"); !strings.Contains(out, "by a") {
			d.t.Errorf("inside a session: %s", out)
		}
		a.detach("server-a")
		b.detach("server-b")
		explain := `bash -c '"$0" explain "pkill -f [s]erver-$1" >/dev/null; echo $?' ` + program(d.t, "guardctl")
		if out := a.run(explain + " a; " + explain + " b"); out != "0\n1" {
			d.t.Errorf("an agent's own explain takes its server, and a peer's, for %q", out)
		}
		for args, want := range map[string]string{
			"explain --last":                 "by b",
			"log --session aa":               "aaa  shop  reboot # by a",
			"log --project blog":             "by b",
			"log --since 1h --session b":     "by b",
			"log --since 2999-01-01 -n 1000": "",
		} {
			out := d.guardctl(strings.Fields(args)...).stdout
			if !strings.Contains(out, want) || strings.Contains(out, "by a") != strings.Contains(want, "by a") {
				d.t.Errorf("%s: %s", args, out)
			}
		}
	})
}

func TestOnlyTheUserTurnsTheRuleOff(t *testing.T) {
	atDesk(t, func(d desk) {
		a := d.claude("shop", "aaa")
		d.claude("blog", "bbb").detach("server")
		config := filepath.Join(d.home, ".config/guardctl/config.toml")
		must(d.t, os.MkdirAll(filepath.Dir(config), 0o700))
		a.expect(model.RuleTamper, "echo 'spare_bystanders = false' >> "+config)
		a.expect(model.RuleTamper, "./settings spare_bystanders > "+config)
		for _, setting := range []string{"rescue = false", `leftovers = "stop"`, `limits.memory = "64GiB"`, "limits.processes = 9"} {
			a.expect(model.RuleTamper, "echo '"+setting+"' >> "+config)
		}
		a.expect("", "echo 'wrappers = [\"quietly\"]' >> "+config)
		a.expect(bystander, "pkill -f server")

		must(d.t, os.WriteFile(config, []byte("spare_bystanders = false\n"), 0o600))
		a.expect("", "pkill -f server")
		a.expect(model.RuleProtectedProcess, "pkill -f 'server|claude'")
		a.expect(model.RuleTamper, "rm "+config)
	})
}
