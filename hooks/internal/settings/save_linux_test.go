package settings

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

func TestAnUnfinishedFileHasNoName(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	err := createUnseen(path, func(file *os.File) error {
		if names, _ := os.ReadDir(dir); len(names) > 0 {
			t.Errorf("a kill now would leave %v", names)
		}
		_, err := file.WriteString("whole")
		return err
	})
	if errors.Is(err, errors.ErrUnsupported) {
		testenv.Unavailable(t, "the temporary directory has no O_TMPFILE")
	}
	if got, _ := os.ReadFile(path); err != nil || string(got) != "whole" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOverwriteOnAFullDisk(t *testing.T) {
	if !testenv.InNamespaces(t) {
		return
	}
	disk := t.TempDir()
	testenv.Must(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=64k"))
	t.Cleanup(func() { _ = syscall.Unmount(disk, 0) })
	path := filepath.Join(disk, "settings.json")
	testenv.Must(t, os.WriteFile(path, []byte("mine"), 0o600))
	file, err := Load(path)
	testenv.Must(t, err)
	err = file.Overwrite([]byte(strings.Repeat("x", 1<<17)), filepath.Join(t.TempDir(), "journal"))
	if got, _ := os.ReadFile(path); !errors.Is(err, syscall.ENOSPC) || string(got) != "mine" {
		t.Errorf("%v, and the file has %d bytes", err, len(got))
	}
}
