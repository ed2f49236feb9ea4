//go:build unix

package topology

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardctl/guardctl/internal/model"
)

func TestIsWholeRuntime(t *testing.T) {
	warnsOfDaemon := func(argv []string) string { return map[bool]string{true: "a daemon"}[slices.Contains(argv, "--bg")] }
	profiles := []model.Profile{
		{Programs: []string{"native", "/native/versions/"}, Whole: model.NativeProgram, FirewallNotice: warnsOfDaemon},
		{Programs: []string{"script"}, Whole: model.ScriptProgram},
		{Programs: []string{"relauncher"}},
	}
	const elf = "\x7fELF\x02"
	for _, c := range []struct {
		file, content, link, option string
		whole                       bool
	}{
		{file: "native", content: elf, whole: true},
		{file: "native", content: elf, option: "--bg"},
		{file: "native/versions/2.1", content: elf, link: "alias", whole: true},
		{file: "version-manager", content: elf, link: "native"},
		{file: "native", content: "#!/usr/bin/env node\n"},
		{file: "script", content: "#!/usr/bin/env node\n", whole: true},
		{file: "script", content: "#!/opt/venv/bin/python3.13 -s\n", whole: true},
		{file: "script", content: "#!/bin/sh\nnode real.js\n"},
		{file: "script", content: "node real.js\n"},
		{file: "relauncher", content: "#!/bin/sh\n"},
		{file: "relauncher", content: elf},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, c.file)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(c.content), 0o755) != nil {
			t.Fatal("cannot write " + path)
		}
		if c.link != "" {
			link := filepath.Join(dir, c.link)
			if err := os.Symlink(path, link); err != nil {
				t.Fatal(err)
			}
			path = link
		}
		if got := IsWholeRuntime(path, []string{path, c.option}, profiles); got != c.whole {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
