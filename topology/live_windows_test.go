package topology_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

const serverVar = "GUARDCTL_TEST_SERVER"

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(standInVar) != "":
		standIn()
	case os.Getenv(serverVar) == "":
		m.Run()
	default:
		if err := serve(); err != nil {
			fmt.Println(err)
		}
	}
}

// serve is the child of TestWindowsTable. It listens until its input is closed.
func serve() error {
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer tcp.Close()
	// Package net sets an option on UDP sockets that Wine lacks.
	udp, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_DGRAM, syscall.IPPROTO_UDP)
	if err != nil {
		return err
	}
	port := tcp.Addr().(*net.TCPAddr).Port
	if err := syscall.Bind(udp, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		return err
	}
	bound, err := syscall.Getsockname(udp)
	if err != nil {
		return err
	}
	fmt.Println(port, bound.(*syscall.SockaddrInet4).Port)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func startServer(t *testing.T) (server *exec.Cmd, tcpPort, udpPort int) {
	self, _ := os.Executable()
	server = exec.Command(self, "serve", `two "quoted" words`)
	server.Env = append(os.Environ(), serverVar+"=1")
	input, _ := server.StdinPipe()
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		input.Close()
		_ = server.Wait()
	})
	if _, err := fmt.Fscan(output, &tcpPort, &udpPort); err != nil {
		rest, _ := io.ReadAll(output)
		t.Fatalf("the server gave no ports: %v\n%s", err, rest)
	}
	return server, tcpPort, udpPort
}

func TestWindowsTable(t *testing.T) {
	server, tcpPort, udpPort := startServer(t)
	client, err := net.Dial("tcp4", fmt.Sprint("127.0.0.1:", tcpPort))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	table := topology.Live(topology.Options{RuntimePID: os.Getpid()})
	runtime, child := table.Runtime(), table.Get(server.Process.Pid)
	if child == nil || !slices.Contains(table.All(), child) {
		t.Fatalf("the child is not in the table: %v", table.Err())
	}
	name := filepath.Base(server.Path)
	for what, holds := range map[string]bool{
		"parent":      child.Parent() == runtime,
		"role":        table.Role(child) == model.RoleTask,
		"name":        child.Name() == name && child.HasImage(strings.ToUpper(strings.TrimSuffix(name, ".exe"))),
		"arguments":   slices.Equal(child.Argv(), server.Args),
		"start":       !child.Started().Before(runtime.Started()) && time.Since(child.Started()).Abs() < time.Hour,
		"user":        child.User() != "" && child.User() == runtime.User(),
		"environment": child.Env()[serverVar] == "1",
		"TCP port":    slices.Equal(child.ListeningPorts(), []int{tcpPort}),
		"UDP port":    slices.ContainsFunc(child.Sockets(), func(s topology.Socket) bool { return s.Proto == "udp" && s.LocalPort == udpPort }),
		"client":      slices.ContainsFunc(runtime.Sockets(), func(s topology.Socket) bool { return s.State == "established" && s.RemotePort == tcpPort }),
	} {
		if !holds {
			t.Errorf("wrong %s: %+v with %+v, under %+v", what, table.Target(child), child.Sockets(), runtime.Sockets())
		}
	}
	if err := table.Err(); err != nil {
		t.Error(err)
	}
}
