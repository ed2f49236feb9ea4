package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// Each of these scripts has a machine to itself: its files under etc/ and mnt/ are all of /etc and /mnt, and /opt is empty.
// It starts in /mnt/project, with the home directory at /mnt/home and guardctl in /mnt/bin.
func TestMachineScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/machine/*.txtar")
	testenv.Must(t, err)
	for _, script := range scripts {
		t.Run(filepath.Base(script), func(t *testing.T) { runOnMachine(t, script, false) })
	}
	t.Run("upgrade", func(t *testing.T) { runOnMachine(t, "testdata/machine/first_release.txtar", true) })
}

// runOnMachine gives the script one condition of its own, [upgrade].
func runOnMachine(t *testing.T, script string, upgrade bool) {
	if !testenv.InNamespaces(t) {
		return
	}
	if root, _ := os.Stat("/"); root.Sys().(*syscall.Stat_t).Uid != 0 {
		testenv.Unavailable(t, "needs the real root")
	}
	params := scriptParams(t)
	params.Files = []string{script}
	params.Setup = setUpMachine
	params.Condition = func(string) (bool, error) { return upgrade, nil }
	params.Cmds["bind"] = scriptBind
	params.Cmds["chown"] = scriptChown
	testscript.Run(t, params)
}

func setUpMachine(env *testscript.Env) error {
	for _, dir := range []string{"etc", "opt", "mnt/bin", "mnt/home", "mnt/project"} {
		if err := os.MkdirAll(filepath.Join(env.WorkDir, dir), 0o755); err != nil {
			return err
		}
	}
	for _, dir := range []string{"/etc", "/mnt", "/opt"} {
		if err := syscall.Mount(env.WorkDir+dir, dir, "", syscall.MS_BIND, ""); err != nil {
			return err
		}
	}
	env.Cd = "/mnt/project"
	env.Setenv("HOME", "/mnt/home")
	env.Setenv("PATH", "/mnt/bin")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	if err := os.Symlink("/bin/sh", "/mnt/bin/sh"); err != nil {
		return err
	}
	guardctl, err := exec.LookPath("guardctl")
	if err != nil {
		return err
	}
	if err := os.Link(guardctl, env.WorkDir+"/mnt/bin/guardctl"); err != nil {
		return err
	}
	return os.WriteFile("/mnt/bin/guardhook", []byte("#!/bin/sh\nexec /mnt/bin/guardctl hook \"$1\"\n"), 0o755)
}

// scriptBind is `bind SOURCE TARGET [ro]`.
func scriptBind(ts *testscript.TestScript, _ bool, args []string) {
	target := ts.MkAbs(args[1])
	ts.Check(syscall.Mount(ts.MkAbs(args[0]), target, "", syscall.MS_BIND|syscall.MS_REC, ""))
	ts.Defer(func() { _ = syscall.Unmount(target, syscall.MNT_DETACH) })
	if len(args) > 2 {
		ts.Check(syscall.Mount("", target, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	}
}

// scriptChown is `chown USER GROUP PATH`, with numbers. It does not follow a symlink.
func scriptChown(ts *testscript.TestScript, _ bool, args []string) {
	user, err := strconv.Atoi(args[0])
	ts.Check(err)
	group, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.Lchown(ts.MkAbs(args[2]), user, group))
}
