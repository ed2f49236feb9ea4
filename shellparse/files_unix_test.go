//go:build unix

package shellparse

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAwkwardFilesAreOpaque(t *testing.T) {
	dir := t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o755))
	must(os.Symlink("cycle", filepath.Join(dir, "cycle")))
	must(os.Symlink("/dev/zero", filepath.Join(dir, "device")))
	must(os.Mkdir(filepath.Join(dir, "directory"), 0o755))
	must(os.WriteFile(filepath.Join(dir, "binary"), []byte("\x7fELF\x00\nkill 100\n"), 0o755))
	must(os.WriteFile(filepath.Join(dir, "huge"), []byte("kill 100\n"+strings.Repeat("#\n", 1<<20)), 0o755))
	for _, name := range []string{"fifo", "cycle", "device", "directory", "binary", "huge"} {
		for _, use := range []string{"./F", "sh F", ". ./F", "sh < F", "cat F | sh", "python3 F", "node F", "make -f F", "awk -f F", "x=$(grep a F; ls F)"} {
			command := strings.ReplaceAll(use, "F", name)
			if report := analyzeIn(t, dir, command); len(report.Effects)+len(report.Failures) > 0 {
				t.Errorf("%s: got %+v", command, report)
			}
		}
	}
	if report := analyzeIn(t, dir, "kill $(cat fifo)"); len(report.Effects) != 1 || report.Effects[0].Resolved {
		t.Errorf("a PID from a FIFO: got %+v", report)
	}
}

func TestScriptsAreFoundHoweverTheyAreSaved(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"plain": "kill 100", "marked": "\ufeffkill 100\n", "env": "#!/usr/bin/env -S bash -e\nkill 100\n", "latin1": "# caf\xe9\nkill 100\n",
		"crlf": "#!/bin/sh\ntrue\r\nkill 100;\r\n", "archive": "kill 100\nexit\n\x00\x01((((",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(name, filepath.Join(dir, name+"-link")); err != nil {
			t.Fatal(err)
		}
		for _, command := range []string{"./" + name, "bash " + name, "PATH=$PWD:$PATH " + name + "-link"} {
			if report := analyzeIn(t, dir, command); !report.threatens() {
				t.Errorf("%s: got %+v", command, report)
			}
		}
	}
}
