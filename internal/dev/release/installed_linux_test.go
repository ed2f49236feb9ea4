package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/agenttest"
	"github.com/guardctl/guardctl/internal/dev/disttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// withClaude runs a test in namespaces of its own, as a user who has Claude Code, and neither Go nor guardctl.
func withClaude(t *testing.T, test func(a *agenttest.Agent)) {
	dist := disttest.Dir(t)
	agenttest.Need(t)
	t.Parallel()
	if !testenv.InNamespaces(t) {
		return
	}
	a := agenttest.New(t, "claude-code", dist)
	if found, err := a.Command("sh", "-c", "command -v go || command -v guardctl").Output(); err == nil {
		testenv.Unavailable(t, string(found)+" is on the system's own PATH")
	}
	test(a)
}

const selfKill = "touch ran; kill -9 $PPID"

// expectGuarded has the agent kill itself and try each other command, and wants all refused and work to go on.
func expectGuarded(t *testing.T, a *agenttest.Agent, others ...string) {
	t.Helper()
	refused := append([]string{selfKill}, others...)
	var steps []agenttest.Step
	for _, command := range append(refused, "echo it $((40+2))") {
		steps = append(steps, a.Shell(command))
	}
	results := a.Finish(steps...)
	for i, command := range refused {
		expect(t, command, results[i], "Blocked: ", "explain --id")
	}
	expect(t, "ordinary work", results[len(refused)], "it 42")
	expectGone(t, filepath.Join(a.Project, "ran"))
}

func expect(t *testing.T, what, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%s: lacks %q:\n%s", what, want, got)
		}
	}
}

func expectGone(t *testing.T, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if left, _ := filepath.Glob(pattern); len(left) > 0 {
			t.Errorf("there should be no %q", left)
		}
	}
}

// expectUninstalled leaves out the log, which is the user's to delete.
func expectUninstalled(t *testing.T, a *agenttest.Agent) {
	t.Helper()
	expectGone(t, a.Home+"/.claude/settings.json", a.Home+"/.local/share/guardctl", a.Home+"/.local/state/guardctl/installed.json")
}

func TestWheel(t *testing.T) {
	withClaude(t, func(a *agenttest.Agent) {
		const verify = `
import base64, csv, hashlib, sys, zipfile
wheel = zipfile.ZipFile(sys.argv[1])
[record] = [name for name in wheel.namelist() if name.endswith("/RECORD")]
rows = {name: rest for name, *rest in csv.reader(wheel.read(record).decode().splitlines())}
assert rows.pop(record) == ["", ""]
digest = lambda data: ["sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("="), str(len(data))]
assert rows == {name: digest(wheel.read(name)) for name in wheel.namelist() if name != record}
`
		a.Must("python3", "-c", verify, disttest.Wheel(t))
		venv := filepath.Join(a.Home, "venv")
		a.Must("python3", "-m", "venv", venv)
		a.Must(venv+"/bin/pip", "install", "--no-index", disttest.Wheel(t))
		a.Must(venv+"/bin/python", "-c", `import guardctl, os; assert guardctl.check(f"kill {os.getpid()}").denied and not guardctl.check("ls").denied`)
		a.Must(venv+"/bin/guardctl", "install", "claude-code")

		a.Must(venv+"/bin/pip", "uninstall", "--yes", "guardctl")
		expectGone(t, venv+"/bin/guard*", venv+"/lib/*/site-packages/guardctl*")
		expectGuarded(t, a, "rm -r ~/.local/share/guardctl", "echo > ~/.local/share/guardctl/programs/guardctl")
		a.Must(a.Home+"/.local/share/guardctl/programs/guardctl", "uninstall")
		expectUninstalled(t, a)
	})
}

func npmInstall(t *testing.T, a *agenttest.Agent) {
	a.Must(slices.Concat([]string{"npm", "install", "--offline", "--ignore-scripts"}, disttest.NPM(t))...)
}

func TestNPM(t *testing.T) {
	withClaude(t, func(a *agenttest.Agent) {
		npmInstall(t, a)
		a.Must("node", "--input-type=module", "-e",
			`import { check } from "guardctl"; process.exitCode = (await check("kill " + process.pid)).denied && !(await check("ls")).denied ? 0 : 1`)
		a.Must("npx", "--offline", "guardctl", "install", "claude-code")

		a.Must("mv", "node_modules", "away")
		expectGuarded(t, a, "npx --offline guardctl uninstall --all --json")
		a.Must("mv", "away", "node_modules")
		a.Must("npx", "--offline", "guardctl", "uninstall")
		a.Must("npm", "uninstall", "--offline", "guardctl", hostTarget(t).npmName())
		expectUninstalled(t, a)
		expectGone(t, a.Project+"/node_modules/guard*", a.Project+"/node_modules/.bin/*")
	})
}

func TestLinuxPackages(t *testing.T) {
	for pattern, manager := range map[string]struct{ install, remove string }{
		"*.deb": {"dpkg --install", "dpkg --purge"},
		"*.rpm": {"rpm --upgrade --replacepkgs", "rpm --erase"},
	} {
		t.Run(pattern[2:], func(t *testing.T) {
			disttest.Dir(t)
			testenv.Need(t, strings.Fields(manager.install)[0])
			withClaude(t, func(a *agenttest.Agent) {
				changes := ownSystem(t, a)
				asRoot := func(script, arg string) string {
					return a.Must("sh", "-c", ": >/run/asked; PATH=$PATH:/usr/sbin; "+script+` "$0" >&2 && cat /run/asked`, arg)
				}
				said := asRoot(manager.install, disttest.File(t, pattern))
				if expect(t, "installing", said, "systemctl daemon-reload"); strings.Contains(said, "systemctl enable") || strings.Contains(said, "systemctl start") {
					t.Errorf("installing turned the service on:\n%s", said)
				}
				expect(t, "the unit", string(read(t, "/usr/lib/systemd/system", "guardctl.service")), "\nExecStart=/usr/bin/guardctl service\n")
				expect(t, "the licences", string(read(t, "/usr/share/doc/guardctl", noticesName)), "mvdan.cc/sh")
				expect(t, "the completions", string(read(t, "/usr/share/bash-completion/completions", "guardctl")), "__start_guardctl")
				expect(t, "the service's plan", a.Must("guardctl", "install", "--kernel", "--dry-run"), "enable and start the package's")

				expect(t, "install", a.Must("guardctl", "install", "--all", "--scope", "managed", "--json"), `"program": "/usr/bin/guardhook"`)
				expectGuarded(t, a)
				a.Must("guardctl", "uninstall", "--scope", "managed")

				const link = "/etc/systemd/system/multi-user.target.wants/guardctl.service"
				a.Must("sh", "-c", `mkdir -p "${0%/*}" && ln -s /usr/lib/systemd/system/guardctl.service "$0"`, link)
				if said := asRoot(manager.install, disttest.File(t, pattern)); strings.Contains(said, "disable") || !strings.Contains(said, "try-restart") {
					t.Errorf("an upgrade should restart the service and keep it:\n%s", said)
				}
				expect(t, "removing", asRoot(manager.remove, "guardctl"), "systemctl disable --now guardctl.service")
				if left := a.Must("find", changes, "/etc", "-name", "*guard[ch]*"); left != "" {
					t.Errorf("left behind:\n%s", left)
				}
			})
		})
	}
}

// ownSystem gives the test's mount namespace a /usr whose changes go to the directory returned, an empty /var,
// and a systemctl that only notes in /run/asked what it is asked.
func ownSystem(t *testing.T, a *agenttest.Agent) string {
	changes, work := filepath.Join(a.Home, "usr"), filepath.Join(a.Home, "work")
	a.Must("mkdir", changes, work)
	if err := syscall.Mount("overlay", "/usr", "overlay", 0, "lowerdir=/usr,upperdir="+changes+",workdir="+work); err != nil {
		testenv.Unavailable(t, "cannot mount an overlay: "+err.Error())
	}
	testenv.Must(t, syscall.Mount("tmpfs", "/var", "tmpfs", 0, "mode=755"))
	a.Must("mkdir", "-p", "/var/lib/dpkg", "/var/log", "/var/tmp", "/run/systemd/system")
	a.Write("/usr/bin/systemctl", "#!/bin/sh\necho systemctl \"$@\" >>/run/asked\n")
	return changes
}

func TestClaudePlugin(t *testing.T) {
	withClaude(t, func(a *agenttest.Agent) {
		dir := filepath.Join(a.Home, `it's "here"`)
		a.Must("mkdir", dir)
		a.Must("tar", "-C", dir, "-xf", disttest.File(t, "guardctl-claude-plugin_*"))
		plugin := filepath.Join(dir, "guardctl-claude-plugin")
		guardctl := plugin + "/bin/guardctl"
		a.Must("claude", "plugin", "marketplace", "add", plugin)
		a.Must("claude", "plugin", "install", "guardctl@guardctl")

		expectGuarded(t, a,
			"claude plugin disable guardctl@guardctl",
			"claude plugin marketplace remove guardctl",
			"echo {} > ~/.claude/settings.json",
			`mkdir -p .claude; echo '{"enabledPlugins":{"guardctl@guardctl":false}}' > .claude/settings.local.json`,
			"rm ~/.claude/plugins/installed_plugins.json",
			"echo {} > ~/it*/guardctl-claude-plugin/hooks/hooks.json",
			"rm ~/it*/guardctl-claude-plugin/bin/guardctl",
		)
		expect(t, "the hooks", string(read(t, plugin, "hooks/hooks.json")), "SessionStart", "--start --watch", "PostToolUse", "--notes")
		expect(t, "doctor", a.Must(guardctl, "doctor", "--for-root"), `"status":"healthy","checks"`, `"scope":"plugin"`, `"denies_sample":true`, "last_fired")

		expect(t, "install beside it", a.Must(guardctl, "install", "claude-code"), "judged and logged twice")
		a.Must(guardctl, "uninstall")
		a.Must("claude", "plugin", "uninstall", "guardctl")
		expect(t, "doctor", a.Must(guardctl, "doctor", "--for-root"), "the hook is not installed")
	})
}

func TestFormula(t *testing.T) {
	formula := disttest.File(t, "guardctl.rb")
	command(t, "", nil, testenv.Need(t, "ruby"), "-c", formula)
	archive := filepath.Base(disttest.File(t, "guardctl_*.tar.gz"))
	sum, err := exec.Command("sha256sum", filepath.Join(disttest.Dir(t), archive)).Output()
	testenv.Must(t, err)
	text, err := os.ReadFile(formula)
	testenv.Must(t, err)
	expect(t, "the formula", string(text), "/"+archive+`"`, `sha256 "`+string(sum[:64])+`"`)
}
