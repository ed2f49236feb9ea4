package agenttest

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// replaceEtc mounts a bare /etc in the test's mount namespace. The machine's own
// managed settings stay out of the test, and a managed installation stays in it.
func replaceEtc(t *testing.T, home string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("making a private /etc: %v", err)
		}
	}
	etc := t.TempDir()
	for name, content := range map[string]string{
		"passwd": fmt.Sprintf("root:x:0:0::%s:/bin/bash\n", home),
		"group":  "root:x:0:\n",
		"hosts":  "127.0.0.1 localhost\n",

		"ssl/certs/ca-certificates.crt": anyCertificate(),
	} {
		must(os.MkdirAll(filepath.Dir(filepath.Join(etc, name)), 0o755))
		must(os.WriteFile(filepath.Join(etc, name), []byte(content), 0o644))
	}
	alternatives := filepath.Join(etc, "alternatives")
	must(os.Mkdir(alternatives, 0o755))
	links, _ := filepath.Glob("/etc/alternatives/*")
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			must(os.Symlink(target, filepath.Join(alternatives, filepath.Base(link))))
		}
	}
	must(syscall.Mount(etc, "/etc", "", syscall.MS_BIND, ""))
	t.Cleanup(func() { _ = syscall.Unmount("/etc", syscall.MNT_DETACH) })
	replaceRun(t)
}

// anyCertificate serves Copilot, which does not start without a trust root.
func anyCertificate() string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

// replaceRun keeps the sockets of `guardctl exec` in the test's mount namespace.
func replaceRun(t *testing.T) {
	t.Helper()
	err := syscall.Mount("tmpfs", "/run", "tmpfs", 0, "mode=755")
	if err == nil {
		err = os.MkdirAll("/run/user/0", 0o700)
	}
	if err != nil {
		t.Fatalf("making a private /run: %v", err)
	}
}

// volatileDir is a directory in memory. It can be thrown away while a daemon that outlives its client still writes to it.
func volatileDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "mode=755"); err != nil {
		t.Fatalf("making a directory in memory: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}
