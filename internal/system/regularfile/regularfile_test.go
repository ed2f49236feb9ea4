//go:build unix

package regularfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadRefusesWhatCouldHang(t *testing.T) {
	dir := t.TempDir()
	fifo, file := filepath.Join(dir, "fifo"), filepath.Join(dir, "file")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte("four"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{fifo, dir, "/dev/zero", file} {
		if data, err := Read(path, 3); err == nil || Missing(err) {
			t.Errorf("Read(%s) = %q, %v", path, data, err)
		}
	}
	if data, err := Read(file, 4); string(data) != "four" {
		t.Errorf("got %q, %v", data, err)
	}
	if _, err := Read(filepath.Join(file, "below"), 4); !Missing(err) {
		t.Errorf("below a file: %v", err)
	}
}
