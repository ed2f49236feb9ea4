package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"guardctl": main})
}

// In a script, the test process is the parent of each command, and so the runtime: $RUNTIME.
func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = "testdata/script"
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
			env.Setenv("XDG_STATE_HOME", filepath.Join(home, "state"))
			env.Setenv("RUNTIME", strconv.Itoa(os.Getpid()))
			env.Setenv("SNAPSHOT", filepath.Join(root, "guard", "testdata", "linux.json"))
			env.Setenv("EXAMPLES", filepath.Join(root, "docs", "examples"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": scriptStatus,
			"expand": scriptExpand,
			"await":  scriptAwait,

			"only-guardctl-on-path": scriptBarePath,
		},
	}
}

// scriptStatus is `status N PROGRAM ARG...`: exec, expecting that exit status.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// scriptExpand is `expand FILE...`: it fills in $RUNTIME, and $WORK with forward slashes.
func scriptExpand(ts *testscript.TestScript, _ bool, files []string) {
	replacer := strings.NewReplacer("$RUNTIME", ts.Getenv("RUNTIME"), "$WORK", filepath.ToSlash(ts.Getenv("WORK")))
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(replacer.Replace(ts.ReadFile(file))), 0o600))
	}
}

// scriptAwait is `await FILE TEXT`: it waits for a background command to write the text.
func scriptAwait(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if data, _ := os.ReadFile(ts.MkAbs(args[0])); strings.Contains(string(data), args[1]) {
			return
		}
	}
	ts.Fatalf("%s never had %q", args[0], args[1])
}

// scriptBarePath hides the machine's own agent runtimes: it leaves guardctl, and the sh that hooks start with.
func scriptBarePath(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.Mkdir(ts.MkAbs("bin"), 0o700))
	for _, name := range []string{"guardctl", "sh"} {
		path, err := exec.LookPath(name)
		ts.Check(err)
		ts.Check(os.Symlink(path, ts.MkAbs("bin/"+name)))
	}
	ts.Setenv("PATH", ts.MkAbs("bin"))
}
