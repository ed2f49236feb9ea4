package main

import (
	"archive/zip"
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

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

const (
	checkout    = "../../.."
	testVersion = "v0.0.1-test"
)

func TestArchive(t *testing.T) {
	testenv.Need(t, "go")
	tar := testenv.Need(t, "tar") // the one in Windows unpacks zip files too
	build := func(source string) (dir, checksums string) {
		r := release{source: source, out: t.TempDir(), version: testVersion, targets: []string{runtime.GOOS + "/" + runtime.GOARCH}}
		testenv.Must(t, r.build())
		return r.out, string(read(t, r.out, "SHA256SUMS"))
	}
	out, checksums := build(checkout)
	sum, name, _ := strings.Cut(strings.TrimSpace(checksums), "  ")
	if got := fmt.Sprintf("%x", sha256.Sum256(read(t, out, name))); got != sum {
		t.Errorf("%s has the checksum %s, and is listed with %s", name, got, sum)
	}
	if _, again := build(copySource(t)); again != checksums {
		t.Errorf("a copy of the source gave %q, and the checkout %q", again, checksums)
	}

	if runtime.GOOS == "windows" {
		tar = filepath.Join(os.Getenv("SystemRoot"), "System32", "tar.exe") // Git's, often first on PATH, does not
	}
	command(t, out, nil, tar, "-xf", name)
	unpacked := filepath.Join(out, fmt.Sprintf("guardctl_%s_%s_%s", testVersion, runtime.GOOS, runtime.GOARCH))
	for name, want := range map[string]string{
		"completions/guardctl.bash": "__start_guardctl",
		"completions/_guardctl":     "#compdef guardctl",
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
	checkGuards(t, unpacked)
}

func TestGoInstallFromGit(t *testing.T) {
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
	checkGuards(t, bin)
}

// checkGuards installs the programs in dir into an empty home, and gives both a command to pass and one to refuse.
func checkGuards(t *testing.T, dir string) {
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
	if out, _ := run("", "guardctl", "--version"); !strings.Contains(out, testVersion) {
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

func TestZip(t *testing.T) {
	packed, err := packZip("top", []file{{"docs/a.md", 0o644, []byte("text")}})
	testenv.Must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	testenv.Must(t, err)
	if got, err := fs.ReadFile(archive, "top/docs/a.md"); string(got) != "text" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadInput(t *testing.T) {
	for want, r := range map[string]release{
		"cannot be a version": {source: checkout, version: "1 -X main.x=y"},
		"unknown target":      {source: checkout, targets: []string{"plan9/386"}},
		"not the top":         {source: "."},
	} {
		if err := r.build(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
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
