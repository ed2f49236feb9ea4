package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// The script has a machine to itself, as in TestMachineScripts, with opa, a /dev of its own, and /mnt/www served at $SERVER.
func TestFleet(t *testing.T) {
	testenv.Slow(t)
	opa := testenv.Need(t, "opa")
	if os.Getuid() != 0 {
		testenv.Unavailable(t, "needs root")
	}
	if !testenv.InNamespaces(t) {
		return
	}
	replaceDev(t)
	server := httptest.NewServer(http.FileServer(http.Dir("/mnt/www")))
	t.Cleanup(server.Close)

	params := scriptParams(t)
	params.Files = []string{"testdata/fleet.txtar"}
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("SERVER", server.URL)
		return errors.Join(setUpMachine(env), os.Symlink(opa, "/mnt/bin/opa"))
	}
	var log systemLog
	params.Cmds["listen"] = log.listen
	params.Cmds["received"] = log.received
	params.Cmds["fill"] = log.fill
	params.Cmds["as"] = scriptAs
	params.Cmds["chown"] = scriptChown
	testscript.Run(t, params)
}

// replaceDev hides the real /dev/log, and keeps /dev/null.
func replaceDev(t *testing.T) {
	null, err := os.Open(os.DevNull)
	testenv.Must(t, err)
	defer null.Close()
	testenv.Must(t, syscall.Mount("tmpfs", "/dev", "tmpfs", 0, "mode=755"))
	testenv.Must(t, os.WriteFile(os.DevNull, nil, 0o600))
	testenv.Must(t, syscall.Mount(fmt.Sprint("/proc/self/fd/", null.Fd()), os.DevNull, "", syscall.MS_BIND, ""))
}

// scriptAs is `as UID ARG...`: it runs guardctl as that user, whose home is /mnt/UID.
func scriptAs(ts *testscript.TestScript, negated bool, args []string) {
	id, err := strconv.Atoi(args[0])
	ts.Check(err)
	cmd := exec.Command("/mnt/bin/guardctl", args[1:]...)
	cmd.Dir = "/mnt"
	cmd.Env = []string{"HOME=/mnt/" + args[0], "PATH=/mnt/bin"}
	cmd.Stdout = ts.Stdout()
	cmd.Stderr = ts.Stderr()
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}}
	if err := cmd.Run(); (err != nil) != negated {
		ts.Fatalf("unexpected outcome: %v", err)
	}
}

// A systemLog stands in for syslog.
type systemLog struct {
	socket   int
	isStream bool
}

func logAddress() syscall.Sockaddr { return &syscall.SockaddrUnix{Name: "/dev/log"} }

// listen is `listen [stream]`.
func (l *systemLog) listen(ts *testscript.TestScript, _ bool, args []string) {
	l.isStream = len(args) > 0
	kind := syscall.SOCK_DGRAM
	if l.isStream {
		kind = syscall.SOCK_STREAM
	}
	_ = os.Remove("/dev/log")
	var err error
	l.socket, err = syscall.Socket(syscall.AF_UNIX, kind|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	ts.Check(err)
	ts.Check(syscall.Bind(l.socket, logAddress()))
	if l.isStream {
		ts.Check(syscall.Listen(l.socket, 1))
	}
}

// received prints the messages that are waiting, a line each.
func (l *systemLog) received(ts *testscript.TestScript, _ bool, _ []string) {
	out := ts.Stdout()
	from := l.socket
	if l.isStream {
		var err error
		from, _, err = syscall.Accept(l.socket)
		ts.Check(err)
	}
	buffer := make([]byte, 8<<10) // what rsyslog keeps
	for {
		n, _ := syscall.Read(from, buffer)
		if n <= 0 {
			return
		}
		fmt.Fprintf(out, "%s\n", buffer[:n])
	}
}

// fill sends until the log takes no more from anyone, as when its reader hangs.
func (l *systemLog) fill(ts *testscript.TestScript, _ bool, _ []string) {
	for {
		socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM|syscall.SOCK_NONBLOCK, 0)
		ts.Check(err)
		err = syscall.Sendto(socket, []byte("filler"), 0, logAddress())
		syscall.Close(socket)
		if err == syscall.EAGAIN {
			return
		}
		ts.Check(err)
	}
}
