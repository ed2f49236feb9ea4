package watchdog_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/guardctl/guardctl/internal/system/checkin"
)

func standIn(role string) func(args []string) error {
	switch role {
	case "runtime":
		return playRuntime
	case "launcher":
		return playLauncher
	case "hook":
		return func([]string) error { checkin.Send(); return nil }
	case "server":
		return func([]string) error { time.Sleep(5 * time.Minute); return nil }
	case "print":
		return func(args []string) error { return json.NewEncoder(os.Stdout).Encode(args) }
	}
	return platformStandIn(role)
}

// An order tells the stand-in runtime what to do next. The empty order asks only for a sign of life.
type order struct {
	Run        []string // a command, in a session of its own
	Stdin      string   // through a pipe that the runtime holds
	SameGroup  bool     // without that session
	Background bool
	Timeout    time.Duration // after which the runtime kills the command's group
	Exit       *int
}

type reply struct {
	PID    int     // of the runtime
	Fuse   uintptr // a word in its memory; the runtime crashes once that is overwritten
	Child  int
	Status int
	Output string
}

var fuse atomic.Int32

// playRuntime greets, and then answers each order on its standard input.
func playRuntime([]string) error {
	orders, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for r := (reply{}); ; {
		r.PID, r.Fuse = os.Getpid(), uintptr(unsafe.Pointer(&fuse))
		var o order
		if replies.Encode(r) != nil || orders.Decode(&o) != nil {
			return nil
		}
		if o.Exit != nil {
			os.Exit(*o.Exit)
		}
		var err error
		if r, err = obey(o); err != nil {
			return err
		}
		if err := checkHealth(); err != nil {
			return err
		}
	}
}

func checkHealth() error {
	if fuse.Load() != 0 {
		return errors.New("my memory was overwritten")
	}
	f, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	return f.Close()
}

func obey(o order) (reply, error) {
	if len(o.Run) == 0 {
		return reply{}, nil
	}
	var output strings.Builder
	cmd := exec.Command(o.Run[0], o.Run[1:]...)
	if !o.SameGroup {
		cmd.SysProcAttr = ownSession()
	}
	if o.Stdin != "" {
		cmd.Stdin = strings.NewReader(o.Stdin)
	}
	if !o.Background {
		cmd.Stdout, cmd.Stderr = &output, &output
	}
	if err := cmd.Start(); err != nil {
		return reply{}, err
	}
	if o.Background {
		go cmd.Wait() //nolint:errcheck // only to reap it
		return reply{Child: cmd.Process.Pid}, nil
	}
	if o.Timeout > 0 {
		defer time.AfterFunc(o.Timeout, func() { killGroup(cmd.Process) }).Stop()
	}
	_ = cmd.Wait()
	return reply{Child: cmd.Process.Pid, Status: cmd.ProcessState.ExitCode(), Output: output.String()}, nil
}

// playLauncher first uses up as many PIDs as its first argument says. Then it runs the rest,
// and like a Node relauncher turns a death by signal into status 1.
func playLauncher(args []string) error {
	for range must(strconv.Atoi(args[0])) {
		done := make(chan struct{})
		go func() {
			runtime.LockOSThread() // the thread ends with the goroutine
			close(done)
		}()
		<-done
	}
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Run() != nil {
		os.Exit(max(cmd.ProcessState.ExitCode(), 1))
	}
	return nil
}
