package main

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/disttest"
	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const (
	checkout    = "../../.."
	testVersion = "v0.0.1-test"
)

func TestMain(m *testing.M) {
	defer disttest.Remove()
	m.Run()
}

func TestVersions(t *testing.T) {
	for _, want := range []version{
		{"v1.2.3", "1.2.3", "1.2.3"},
		{"1.2", "1.2.0", "1.2.0"},
		{"v1.2.3-dirty", "1.2.3-dirty", "1.2.3+dirty"},
		{"v1.2.3-4-g0abc123", "1.2.4-0.4.g0abc123", "1.2.4.dev4+g0abc123"},
		{"v1.2.3-4-g0abc123-dirty", "1.2.4-0.4.g0abc123.dirty", "1.2.4.dev4+g0abc123.dirty"},
		{"v2.0.0-rc.1", "2.0.0-rc.1", "2.0.0rc1"},
		{"v2.0.0-beta2-7-gabc1234", "2.0.0-beta.2.7.gabc1234", "2.0.0b2.post7+gabc1234"},
		{"v1.0.0+Build.007", "1.0.0-build.7", "1.0.0+build.7"},
		{"0123456", "0.0.0-g0123456", "0.0.0+g0123456"},
		{"cc2d00c-dirty", "0.0.0-gcc2d00c.dirty", "0.0.0+gcc2d00c.dirty"},
		{"nightly-3-gabc1234", "0.0.0-nightly.3.gabc1234", "0.0.0+nightly.3.gabc1234"},
	} {
		if got, err := parseVersion(want.given); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"cannot be a version": {"1 -X main.x=y"},
		"unknown target":      {"v1.0.0", "linux/amd64", "plan9/386"},
	} {
		if _, err := newRelease(args[0], args[1:]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// unpack returns the directory in the host's archive.
func unpack(t *testing.T) string {
	dir := t.TempDir()
	command(t, dir, nil, testenv.Need(t, "tar"), "--strip-components=1", "-xf", disttest.File(t, "guardctl_*.tar.gz"))
	return dir
}

func releasedVersion(t *testing.T) string {
	return strings.Split(filepath.Base(disttest.File(t, "guardctl_*.tar.gz")), "_")[1]
}

func TestArchive(t *testing.T) {
	unpacked := unpack(t)
	for name, want := range map[string]string{
		"completions/guardctl.bash": "__start_guardctl",
		"completions/_guardctl":     "#compdef guardctl",
		"docs/install.md":           "guardctl install",
		"LICENSE":                   "Apache License",
		"THIRD_PARTY_LICENSES":      "mvdan.cc/sh",
	} {
		if !bytes.Contains(read(t, unpacked, name), []byte(want)) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
	if program, err := elf.Open(filepath.Join(unpacked, "guardctl")); err == nil {
		defer program.Close()
		if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("guardctl is not static")
		}
	}
	checkGuards(t, unpacked, releasedVersion(t))
}

func TestChecksums(t *testing.T) {
	dist := disttest.Dir(t)
	entries, err := os.ReadDir(dist)
	testenv.Must(t, err)
	want := ""
	for _, entry := range entries {
		if entry.Name() != "SHA256SUMS" {
			want += fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, dist, entry.Name())), entry.Name())
		}
	}
	if got := string(read(t, dist, "SHA256SUMS")); got != want {
		t.Errorf("listed:\n%s\nthere:\n%s", got, want)
	}
}

func TestReproducible(t *testing.T) {
	want := string(read(t, disttest.Dir(t), "SHA256SUMS"))
	source := copySource(t)
	command(t, source, []string{"TZ=Asia/Tokyo"}, "bash", ".ci/dist.sh", "-version", releasedVersion(t), runtime.GOOS+"/"+runtime.GOARCH)
	if got := string(read(t, source, "dist/SHA256SUMS")); got != want {
		t.Errorf("a copy of the source gave\n%s\nand the checkout\n%s", got, want)
	}
}

func TestGoInstallFromGit(t *testing.T) {
	testenv.Slow(t)
	git, goTool := testenv.Need(t, "git"), testenv.Need(t, "go")
	repository, bin, home := copySource(t), t.TempDir(), t.TempDir()
	settings := strings.Split(command(t, "", nil, goTool, "env", "GOMODCACHE", "GOPROXY"), "\n")
	gitConfig := "[user]\nname = test\nemail = test@example.com\n[url \"" + fileURL(repository) + "\"]\ninsteadOf = https://github.com/guardctl/guardctl\n"
	testenv.Must(t, os.WriteFile(filepath.Join(home, "gitconfig"), []byte(gitConfig), 0o600))
	env := []string{
		"GIT_CONFIG_GLOBAL=" + filepath.Join(home, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		// A module cache of its own, filled from the real one, keeps the made-up version out of that.
		"GOMODCACHE=" + t.TempDir(), "GOPROXY=" + fileURL(settings[0]) + "/cache/download," + settings[1],
		"GONOPROXY=github.com/guardctl", "GOSUMDB=off", "GOBIN=" + bin, "CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath",
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Source"}, {"tag", testVersion}} {
		command(t, repository, env, git, args...)
	}
	command(t, home, env, goTool, "install", "github.com/guardctl/guardctl/cmd/...@"+testVersion)
	checkGuards(t, bin, testVersion)
}

// checkGuards installs the programs in dir into an empty home, and gives both a command to pass and one to refuse.
func checkGuards(t *testing.T, dir, version string) {
	home := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot")}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		env = append(env, name+"="+home)
	}
	run := func(input string, argv ...string) (string, int) {
		cmd := exec.Command(filepath.Join(dir, argv[0]), argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = home, env, strings.NewReader(input)
		out, _ := cmd.CombinedOutput()
		return string(out), cmd.ProcessState.ExitCode()
	}
	if out, _ := run("", "guardctl", "--version"); !strings.Contains(out, version) {
		t.Errorf("--version printed %q", out)
	}
	if out, status := run("", "guardctl", "install", "claude-code"); status != 0 || !bytes.Contains(read(t, home, ".claude/settings.json"), []byte("guardhook")) {
		t.Errorf("install gave status %d, or did not choose guardhook:\n%s", status, out)
	}
	const payload = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%q}}`
	selfKill := fmt.Sprint("kill ", os.Getpid())
	if runtime.GOOS == "windows" {
		selfKill = fmt.Sprint("taskkill //F //PID ", os.Getpid())
	}
	for _, hook := range [][]string{{"guardhook", "claude-code"}, {"guardctl", "hook", "claude-code"}} {
		if out, status := run(fmt.Sprintf(payload, "git status"), hook...); status != 0 || out != "" {
			t.Errorf("%s: an ordinary command gave status %d and %q", hook, status, out)
		}
		if out, status := run(fmt.Sprintf(payload, selfKill), hook...); status != 2 || !strings.Contains(out, "explain --id") {
			t.Errorf("%s: a self-kill gave status %d and %q", hook, status, out)
		}
	}
}

// copySource copies the checkout as it is now, committed or not.
func copySource(t *testing.T) string {
	dir := t.TempDir()
	testenv.Must(t, fs.WalkDir(os.DirFS(checkout), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".git" || name == "dist" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, name), 0o755)
		case name == ".git" || !entry.Type().IsRegular():
			return nil
		}
		return os.WriteFile(filepath.Join(dir, name), read(t, checkout, name), 0o644)
	}))
	return dir
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func command(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	testenv.Must(t, err)
	return content
}

func hostTarget(t *testing.T) target {
	targets, err := findTargets([]string{runtime.GOOS + "/" + runtime.GOARCH})
	testenv.Must(t, err)
	return targets[0]
}
