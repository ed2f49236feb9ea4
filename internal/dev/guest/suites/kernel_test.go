//go:build guest

package suites

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/guest/standin/wire"
)

// TestKernelService has what the small guests cannot: the real unit, sudo, ssh, Podman and Docker.
func TestKernelService(t *testing.T) {
	t.Cleanup(func() { _, _ = try("guardctl uninstall --kernel") })
	mentions(t, sh(t, "guardctl install --kernel"), "and on (")
	t.Log(sh(t, "systemd-analyze security guardctl | tail -n 1; grep -E 'CapEff|VmRSS' /proc/$(systemctl show -P MainPID guardctl)/status"))

	t.Run("ssh session", testServiceOverSSH)
	t.Run("container", testServiceInContainer)

	sh(t, "guardctl uninstall --kernel")
	if left := sh(t, "find /etc/systemd/system /run /sys/fs/bpf /usr/local/libexec -maxdepth 2 -name 'guardctl*' 2>/dev/null; systemctl list-units --all --no-legend 'guardctl*'"); left != "" {
		t.Errorf("uninstall left %s", left)
	}
}

func testServiceOverSSH(t *testing.T) {
	a := start(t, "ssh")
	for _, command := range []string{"sudo true", "ssh localhost true", "sleep 600 & sudo kill $!"} {
		works(a, command)
	}
	t.Run("podman", func(t *testing.T) { testServiceWithPodman(&agent{t: t, pid: a.pid}) })

	kill := fmt.Sprint("sudo kill -9 ", a.pid)
	reply := a.ask(wire.Request{Run: kill})
	mentions(t, reply.Output, "not permitted")
	mentions(t, reply.Notes, "The kernel refused")
	mentions(t, sh(t, asDev+"guardctl log --denied"), "aimed SIGKILL at standin")
	mentions(t, sh(t, asDev+"guardctl ps"), "kernel")

	for _, command := range []string{"sudo systemctl stop guardctl", "sudo pkill guardctl"} {
		if reply := a.ask(wire.Request{Judge: command}); !reply.Denied {
			t.Errorf("the hook allows %s: %+v", command, reply)
		}
	}

	sh(t, "systemctl stop guardctl")
	report, _ := try(asDev + "guardctl doctor")
	mentions(t, report, "the kernel service is not running")
	sh(t, "systemctl start guardctl && systemctl kill -s KILL guardctl")
	await(t, "systemd to start it again", func() bool {
		restarts, _ := try("systemctl is-active -q guardctl && systemctl show -P NRestarts guardctl")
		return restarts == "1"
	})
	mentions(t, a.ask(wire.Request{Run: kill}).Output, "not permitted")
	report, _ = try(asDev + "guardctl doctor")
	mentions(t, report, "your sessions covered: 1")

	killer := sh(t, fmt.Sprint("echo $$; kill -9 ", a.pid, "; true"))
	await(t, "`why` to name the sender", func() bool {
		report, _ = try(asDev + "guardctl why")
		return strings.Contains(report, "SIGKILL")
	})
	mentions(t, report, killer)
}

func testServiceWithPodman(a *agent) {
	const flags = " --network none -v /usr:/usr:ro "
	works(a, "podman image exists img || podman import -q /srv/guest/img.tar img")
	works(a, "podman run -d --replace --name job"+flags+"localhost/img sleep 600")
	works(a, "podman rm -f -t 1 job")
	kill := fmt.Sprint("podman run --rm --pid host", flags, "localhost/img kill -9 ", a.pid)
	mentions(a.t, a.ask(wire.Request{Run: kill}).Output, "not permitted")
}

// works wants no refusal on the way either.
func works(a *agent, command string) {
	a.t.Helper()
	if reply := a.tool(command); reply.Status != 0 || reply.Notes != "" {
		a.t.Errorf("%s: %+v", command, reply)
	}
}

func testServiceInContainer(t *testing.T) {
	a := startIn(t, inDocker("", "-v /run/guardctl:/run/guardctl --init img standin"))
	a.tool("true")
	reply := a.ask(wire.Request{Run: "kill -9 $CLAUDE_PID"})
	mentions(t, reply.Output, "not permitted")
	mentions(t, reply.Notes, fmt.Sprintf("(PID %d, runtime)", reply.PID))

	sh(t, "systemctl restart guardctl")
	mentions(t, a.ask(wire.Request{Run: "kill -9 $CLAUDE_PID"}).Notes, "The kernel refused")
	if !a.survives(time.Second) {
		t.Error("the runtime was killed")
	}
}

func mentions(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("no %q in:\n%s", want, text)
	}
}
