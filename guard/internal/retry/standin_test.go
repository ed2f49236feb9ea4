//go:build linux || windows

package retry_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

// partVar makes this program play a part, under whatever name and arguments it was given.
const partVar = "RETRY_TEST_PART"

// portVar is the port that the part serves or uses.
const portVar = "RETRY_TEST_PORT"

func TestMain(m *testing.M) {
	address := "127.0.0.1:" + os.Getenv(portVar)
	switch os.Getenv(partVar) {
	case "":
		m.Run()
	case "runtime":
		runOrders()
	case "server":
		defer listen(address).Close()
		announce("server.pid")
		time.Sleep(time.Hour)
	case "restart": // the rest of a command, which succeeds only if the port was freed
		defer listen(address).Close()
		announce("restarted.pid")
	case "client":
		connection, err := net.Dial("tcp4", address)
		check(err)
		defer connection.Close()
		announce("client.pid")
		time.Sleep(time.Hour)
	}
}

// An order has the stand-in for a runtime start a command.
type order struct {
	Argv, Env []string
	Dir       string
}

// runOrders answers each order with the output of the command, when that has ended.
func runOrders() {
	orders := json.NewDecoder(os.Stdin)
	for {
		var o order
		if orders.Decode(&o) != nil {
			return
		}
		output, err := os.CreateTemp(o.Dir, "output")
		check(err)
		cmd := exec.Command(o.Argv[0], o.Argv[1:]...)
		cmd.Dir = o.Dir
		cmd.Env = append(o.Env, "CLAUDECODE=1", "CLAUDE_PID="+strconv.Itoa(os.Getpid()))
		cmd.Stdout = output
		cmd.Stderr = output
		setApart(cmd)
		err = cmd.Run()
		output.Close()
		text, _ := os.ReadFile(output.Name())
		check(json.NewEncoder(os.Stdout).Encode(fmt.Sprintf("%s(error: %v)", text, err)))
	}
}

// listen waits a little for the port, as long as a real server takes to start.
func listen(address string) net.Listener {
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		listener, err := net.Listen("tcp4", address)
		if err == nil || time.Now().After(deadline) {
			check(err)
			return listener
		}
	}
}

func announce(file string) {
	check(os.WriteFile(file+".new", fmt.Appendln(nil, os.Getpid()), 0o600))
	check(os.Rename(file+".new", file))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
