// Watcher measures what the watcher costs, with ten sessions among 2,000 processes in private namespaces.
//
//	go run ./internal/dev/bench/watcher [-commands N] [-idle DURATION]
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

const (
	sessions  = 10
	processes = 2000
	watching  = "claude-code --watch"

	// settling is longer than the watcher keeps looking at a new process.
	settling = 6 * time.Second
)

func main() {
	commands := flag.Int("commands", 10000, "how many commands the sessions run, twice over")
	idle := flag.Duration("idle", 30*time.Second, "how long each idle spell lasts")
	flag.Parse()
	switch {
	case os.Args[0] == "claude":
		must(beAgent())
	case os.Getpid() == 1:
		must(measure(*commands, *idle))
	default:
		must(inNamespaces())
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func inNamespaces() error {
	home, err := os.MkdirTemp("", "guardctl-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", home+"/built/", "github.com/guardctl/guardctl/cmd/...")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	machine := exec.Command("/proc/self/exe", os.Args[1:]...)
	machine.Dir = home
	machine.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	machine.SysProcAttr = &syscall.SysProcAttr{
		Setsid:      true,
		Pdeathsig:   syscall.SIGKILL,
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	for _, step := range []*exec.Cmd{build, exec.Command("cp", "-R", home+"/built", home+"/bin"), machine} {
		step.Stdout = os.Stdout
		step.Stderr = os.Stderr
		if err := step.Run(); err != nil {
			return fmt.Errorf("%s: %w", step.Path, err)
		}
	}
	return nil
}

// beAgent has a helper and two servers, and runs a command for each line that it reads.
// The line has the hook's arguments, and the answer is how long the hook took.
func beAgent() error {
	helper := exec.Command("sleep", "86400")
	_, err := helper.StdinPipe()
	err = errors.Join(err, helper.Start(), task("sleep 86400").Start(), task("sleep 86400").Start())
	for lines := bufio.NewScanner(os.Stdin); err == nil && lines.Scan(); {
		hook := exec.Command(filepath.Join(os.Getenv("HOME"), "bin", "guardhook"), strings.Fields(lines.Text())...)
		hook.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"s%d","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls | wc"}}`, os.Getpid()))
		started := time.Now()
		err = hook.Run()
		elapsed := time.Since(started)
		err = errors.Join(err, task("ls | wc").Run())
		fmt.Println(elapsed.Nanoseconds())
	}
	return err
}

func task(command string) *exec.Cmd {
	shell := exec.Command("sh", "-c", command)
	shell.Env = append(os.Environ(), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return shell
}

type agent struct {
	orders io.Writer
	done   *bufio.Reader
}

func (a agent) run(hookArguments string) (nanoseconds float64, err error) {
	fmt.Fprintln(a.orders, hookArguments)
	_, err = fmt.Fscanln(a.done, &nanoseconds)
	return nanoseconds, err
}

// compareHooks alternates between the installed line and that of --no-watch.
func compareHooks(a agent) error {
	const rounds = 1000
	times := map[string][]float64{}
	for i := range 2 * rounds {
		arguments := []string{watching, "claude-code"}[i%2]
		elapsed, err := a.run(arguments)
		if err != nil {
			return err
		}
		times[arguments] = append(times[arguments], elapsed)
	}
	median := func(arguments string) float64 { return slices.Sorted(slices.Values(times[arguments]))[rounds/2] }
	fmt.Printf("\nA hook that sees to the watcher takes %.2f times as long as one that does not.\n", median(watching)/median("claude-code"))
	return nil
}

func furnish() (agents []agent, err error) {
	err = errors.Join(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), unix.Mount("proc", "/proc", "proc", 0, ""))
	for range sessions {
		cmd := exec.Command("/proc/self/exe")
		cmd.Args[0] = "claude"
		cmd.Stderr = os.Stderr
		orders, _ := cmd.StdinPipe()
		done, _ := cmd.StdoutPipe()
		err = errors.Join(err, cmd.Start())
		agents = append(agents, agent{orders, bufio.NewReader(done)})
	}
	for i := 4 * sessions; i < processes && err == nil; i++ {
		other := exec.Command("sleep", "86400")
		if err = other.Start(); err == nil {
			err = other.Process.Release()
		}
	}
	return agents, err
}

func measure(commands int, idle time.Duration) error {
	agents, err := furnish()
	if err != nil {
		return err
	}
	fmt.Println("| After commands | Watcher's CPU for each, ms | Idle, % of a core | Resident, MiB | Of that its own, MiB | Descriptors |\n|--:|--:|--:|--:|--:|--:|")
	total := 0
	for _, count := range []int{sessions, commands, commands} {
		before := cpuTime(summon.WatcherPID())
		for i := range count {
			if _, err := agents[i%sessions].run(watching); err != nil {
				return err
			}
		}
		total += count
		time.Sleep(settling)
		watcher := summon.WatcherPID()
		if watcher == 0 {
			return errors.New("no watcher is running")
		}
		busy := cpuTime(watcher)
		time.Sleep(idle)
		share := float64(cpuTime(watcher)-busy) / float64(idle)
		each := (busy - before).Seconds() / float64(count)
		descriptors := len(new(procfs.Reader).Numbers(watcher, "fd"))
		fmt.Printf("| %d | %.2f | %.3f | %.1f | %.1f | %d |\n", total, 1000*each, 100*share, mebibytes(watcher, "VmRSS:"), mebibytes(watcher, "RssAnon:"), descriptors)
	}
	return compareHooks(agents[0])
}

func cpuTime(pid int) time.Duration {
	const scheduled = 2 // the kind of clock, as clock_getcpuclockid has it
	var spent unix.Timespec
	if pid != 0 {
		_ = unix.ClockGettime(int32(^pid<<3|scheduled), &spent)
	}
	return time.Duration(spent.Nano())
}

func mebibytes(pid int, key string) (size float64) {
	_, rest, _ := strings.Cut(procfs.Text(procfs.Dir(pid)+"/status"), key)
	_, _ = fmt.Sscan(rest, &size)
	return size / 1024
}
