package compat

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// checkout is the top of this repository.
const checkout = "../../.."

// scratchVar hands the unpacked and built releases to the tests' runs inside namespaces.
const scratchVar = "GUARDCTL_TEST_RELEASES"

func TestMain(m *testing.M) {
	if os.Getenv(scratchVar) == "" {
		scratch, err := os.MkdirTemp("", "guardctl-compat")
		if err == nil {
			err = os.Setenv(scratchVar, scratch)
		}
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(scratch)
	}
	m.Run()
}

// A release is a commit.
type release string

func forEachRelease(t *testing.T, test func(t *testing.T, r release)) {
	t.Helper()
	testenv.Slow(t)
	t.Parallel()
	list, err := os.ReadFile("releases.txt")
	testenv.Must(t, err)
	for _, commit := range strings.Fields(string(list)) {
		t.Run(commit[:7], func(t *testing.T) { test(t, release(commit)) })
	}
}

// source returns the directory of the release's files.
func (r release) source(t *testing.T) string {
	t.Helper()
	return makeOnce(t, string(r)+"-source", func(dir string) {
		archive := filepath.Join(t.TempDir(), "source.tar")
		git := exec.Command(testenv.Need(t, "git"), "-C", checkout, "archive", "--output", archive, string(r))
		out, err := git.CombinedOutput()
		if err != nil {
			testenv.Unavailable(t, "the history lacks a release (try git fetch --unshallow): "+string(out))
		}
		output(t, dir, nil, "tar", "-xf", archive)
	})
}

// programs returns the directory of the release's guardctl and guardhook.
func (r release) programs(t *testing.T) string {
	t.Helper()
	return build(t, string(r)+"-bin", r.source(t))
}

func currentPrograms(t *testing.T) string {
	t.Helper()
	return build(t, "current-bin", checkout)
}

func build(t *testing.T, name, source string) string {
	t.Helper()
	return makeOnce(t, name, func(dir string) {
		output(t, source, []string{"CGO_ENABLED=0"}, "go", "build", "-ldflags=-s -w", "-o", dir, "./cmd/guardctl", "./cmd/guardhook")
	})
}

var making sync.Mutex

// makeOnce returns a directory that all tests share. The first to ask fills it.
func makeOnce(t *testing.T, name string, fill func(dir string)) string {
	t.Helper()
	making.Lock()
	defer making.Unlock()
	dir := filepath.Join(os.Getenv(scratchVar), name)
	_, err := os.Stat(dir)
	if err == nil {
		return dir
	}
	unfinished := dir + ".part"
	testenv.Must(t, os.MkdirAll(unfinished, 0o755))
	fill(unfinished)
	testenv.Must(t, os.Rename(unfinished, dir))
	return dir
}

// output runs a tool that has to succeed.
func output(t *testing.T, dir string, env []string, tool string, args ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Need(t, tool), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("%s: %v\n%s", cmd, err, exit.Stderr)
	}
	testenv.Must(t, err)
	return string(out)
}
