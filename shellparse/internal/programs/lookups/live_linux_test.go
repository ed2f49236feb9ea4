package lookups_test

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
	"github.com/guardctl/guardctl/shellparse/internal/toolcheck"
	"github.com/guardctl/guardctl/topology"
)

// TestAgainstRealTools compares the models with the real programs, on stand-ins that end with the namespaces.
func TestAgainstRealTools(t *testing.T) {
	for _, tool := range []string{"bash", "busybox", "ps", "lsof", "ss", "netstat", "pstree", "top", "pwdx", "pidof", "pgrep"} {
		testenv.Need(t, tool)
	}
	if !testenv.InNamespaces(t) {
		return
	}
	dir := t.TempDir()
	fill := startStandIns(t, dir)
	if err := errors.Join(os.Mkdir(dir+"/applets", 0o755), os.Symlink(testenv.Need(t, "busybox"), dir+"/applets/ps")); err != nil {
		t.Fatal(err)
	}
	for _, row := range toolcheck.Rows(t, "testdata/live.txt") {
		if row == "" || row[0] == '#' {
			continue
		}
		command := fill.Replace(row)
		var got, want string
		for range 4 { // a clock or a share of the CPU may tick between the two
			result, _ := toolcheck.Model(t, topology.Live(topology.Options{RuntimePID: 1}), dir, command)
			if got, want = toolcheck.Describe(result), toolcheck.Describe(toolcheck.Real(t, dir, command)); got == want {
				break
			}
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", command, got, want)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// descriptor hands a socket over, so that the test itself does not hold it.
func descriptor(socket interface{ Close() error }) *os.File {
	defer socket.Close()
	return must(socket.(interface{ File() (*os.File, error) }).File())
}

// startStandIns starts "zz-api", which serves 8080, and "zz-web", which serves 3000, uses 8080 and has two children.
// All are shells that wait for a line that never comes.
func startStandIns(t *testing.T, dir string) *strings.Replacer {
	listener := must(net.Listen("tcp4", "127.0.0.1:8080"))
	client := must(net.DialTCP("tcp4", &net.TCPAddr{Port: 50111}, listener.Addr().(*net.TCPAddr)))
	accepted := must(listener.Accept())
	start := func(name, script string, files ...*os.File) string {
		program := filepath.Join(dir, name)
		if err := os.Symlink(testenv.Need(t, "bash"), program); err != nil {
			t.Fatal(err)
		}
		cmd := &exec.Cmd{Path: program, Args: []string{name, "-c", script}, Dir: dir, Env: []string{"MARK=" + name}, ExtraFiles: files}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		stdin, ready := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
		t.Cleanup(func() { stdin.Close() })
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		must(ready.Read(make([]byte, 1)))
		for _, file := range files {
			file.Close()
		}
		return strconv.Itoa(cmd.Process.Pid)
	}
	api := start("zz-api", "echo; read", descriptor(listener), descriptor(accepted),
		descriptor(must(net.ListenPacket("udp4", ":8080"))), must(os.Create(filepath.Join(dir, "held.log"))))
	time.Sleep(20 * time.Millisecond) // start times differ
	web := start("zz-web", "for i in 1 2; do (exec 3>&- 4>&-; read) <&0 & done; echo; read", descriptor(must(net.Listen("tcp4", ":3000"))), descriptor(client))
	time.Sleep(100 * time.Millisecond) // the children close their sockets
	return strings.NewReplacer("@api@", api, "@web@", web, "@both@", api+","+web, "@mine@", "grep -E 'PI[D]|z[z]-'")
}
