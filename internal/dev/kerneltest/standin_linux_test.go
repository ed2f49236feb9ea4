package kerneltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/smallguest"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/system/kernel"
)

// roles are the programs that this binary also is, by the name that it is called by.
var roles = map[string]func(args []string) error{
	"agent":   playAgent,
	"routes":  playRoutes,
	"sudo":    playSudo,
	"client":  playClient,
	"measure": playMeasure,
	"systemd": playAgent,
	"claude":  playAgent,
}

func init() { runtime.LockOSThread() } // so that any other goroutine is on a thread that is not the leader

func TestMain(m *testing.M) {
	play := roles[filepath.Base(os.Args[0])]
	if play == nil || !smallguest.Inside() {
		os.Exit(m.Run())
	}
	if err := play(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An order is one thing for a stand-in runtime to do.
type order struct {
	Hook      string // a request for guardhook
	Run       string // a script, in which $P is the runtime's PID and $T a thread that it has only just started
	SameGroup bool   // the script gets no session of its own
	Exec      bool   // start again in place, from a thread that is not the leader
}

type outcome struct {
	PID    int // the runtime's
	Status int
	Output string
}

func playAgent([]string) error {
	orders := json.NewDecoder(os.Stdin)
	done := outcome{}
	for {
		done.PID = os.Getpid()
		if err := json.NewEncoder(os.Stdout).Encode(done); err != nil {
			return err
		}
		var o order
		if orders.Decode(&o) != nil {
			return nil
		}
		if o.Exec {
			failed := make(chan error)
			go func() { failed <- syscall.Exec("/bin/agent", os.Args, os.Environ()) }()
			return <-failed
		}
		done = o.carryOut()
	}
}

func (o order) carryOut() outcome {
	cmd := exec.Command("guardhook", "generic")
	cmd.Stdin = strings.NewReader(o.Hook)
	if o.Hook == "" {
		cmd = exec.Command("sh", "-c", o.Run)
		cmd.Env = append(os.Environ(), fmt.Sprint("P=", os.Getpid()), fmt.Sprint("T=", newThread()))
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !o.SameGroup}
	}
	output, _ := cmd.CombinedOutput()
	return outcome{Status: cmd.ProcessState.ExitCode(), Output: strings.TrimSpace(string(output))}
}

// newThread uses up the idle threads until it gets one that did not exist before.
func newThread() int {
	before, _ := os.ReadDir("/proc/self/task")
	old := map[string]bool{}
	for _, entry := range before {
		old[entry.Name()] = true
	}
	for {
		started := make(chan int)
		go func() {
			runtime.LockOSThread()
			started <- unix.Gettid()
			select {}
		}()
		if id := <-started; !old[strconv.Itoa(id)] {
			return id
		}
	}
}

// playSudo is installed set-uid.
func playSudo(args []string) error {
	path, err := exec.LookPath(args[0])
	if err != nil {
		return err
	}
	if err := syscall.Setresuid(0, 0, 0); err != nil {
		return err
	}
	return syscall.Exec(path, args, os.Environ())
}

// playClient talks to the service with no hook in between, and prints the answer.
func playClient(args []string) error {
	var answer any
	var err error
	switch args[0] {
	case "enrol": // RUNTIME [PID ROLE]...
		var protected []kernel.Process
		for rest := args[2:]; len(rest) > 0; rest = rest[2:] {
			protected = append(protected, kernel.Process{PID: number(rest[0]), Role: model.Role(rest[1])})
		}
		err = kernel.Enrol(number(args[1]), protected)
	case "status":
		answer, err = kernel.ReadStatus()
	case "refusals":
		answer, err = kernel.TakeRefusals()
	case "signals": // PID BIRTH
		answer = kernel.Signals(number(args[1]), int64(number(args[2])))
	}
	return errors.Join(err, json.NewEncoder(os.Stdout).Encode(answer))
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}
