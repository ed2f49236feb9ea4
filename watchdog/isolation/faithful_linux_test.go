package isolation_test

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// Each line is run twice by bash, with $X empty and with $X the words of `guardctl exec`.
var faithful = []string{
	`echo in | $X cat`,
	`$X sh -c 'echo out; echo err >&2' 2>/dev/null`,
	`$X sh -c 'exit 42'; echo $?`,
	`$X printf '[%s]' '' 'a b' $'\xff\n' --help --`,
	`env -i A=$'\xfe=\n' 'odd name=1' EMPTY= $X /usr/bin/env`,
	`env -i $X env`,
	`head -c 100000 /dev/zero | tr '\0' a >big; $X echo $(cat big) $(cat big) $(cat big) | wc -c`,
	`$X sh -c 'cat <&3; echo four >&4; cat /dev/fd/200' 3< <(echo three) 4>&1 200< <(echo high)`,
	`$X ls /proc/self/fd 7</dev/null`,
	`for fd in {10..400}; do eval "exec $fd</dev/null"; done; $X ls /proc/self/fd | wc -l`,
	`printf 'a\nb\n' >lines; { $X sh -c 'read a'; cat; } <lines`,
	`$X yes | head -1; echo ${PIPESTATUS[0]}`,
	`mkdir -p 'a dir'; cd 'a dir'; $X pwd -P`,
	`cd /proc; $X sh -c 'cat $$/comm'`,
	`mkdir removed; cd removed; rmdir ../removed; $X stat -c %h .`,
	`echo 'echo no interpreter: $1' >bare; chmod +x bare; $X ./bare arg; PATH=.:$PATH $X bare`,
	`umask 027; $X sh -c umask`,
	`$X cat /proc/self/limits`,
	`ulimit -Sn 100; ulimit -Ss 4000; ulimit -f 999; umask 077; $X sh -c 'cat /proc/self/limits; umask'`,
	`ulimit -Sn 100; $X sh -c 'cat <&3; exit 3' 3< <(echo three); echo $?`,
	`exec 300< <(echo high); ulimit -n 64; $X cat /dev/fd/300`,
	`nice -n 3 $X nice`,
	`taskset 1 $X grep Cpus_allowed_list /proc/self/status`,
	`$X grep -E '^(Sig(Ign|Blk)|Cap(Eff|Prm|Inh|Amb)|Uid|Gid):' /proc/self/status`,
	`trap '' HUP INT; $X grep SigIgn /proc/self/status`,
}

func TestFaithful(t *testing.T) {
	eachSetting(t, func(s setting) {
		s.output(s.shell("true")) // the boundary is not founded with any line's own settings
		for _, line := range faithful {
			want := s.output(exec.Command("bash", "-c", strings.ReplaceAll(line, "$X ", "")))
			got := s.output(exec.Command("bash", "-c", strings.ReplaceAll(line, "$X ", s.prefix())))
			if got != want {
				s.Errorf("%s\n got: %q\nwant: %q", line, got, want)
			}
		}
	})
}

func TestFirstCallerLeavesNoTrace(t *testing.T) {
	eachSetting(t, func(s setting) {
		// The output would never end if the keeper held descriptor 5.
		s.output(exec.Command("bash", "-c", "trap '' HUP; umask 777; ulimit -n 64; SECRET=1 nice "+s.prefix()+"true 5>&1"))
		const show = "umask; nice; echo $SECRET; cat /proc/self/limits; grep SigIgn /proc/self/status"
		if got, want := s.output(s.shell(show)), s.output(exec.Command("sh", "-c", show)); got != want {
			s.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}

func TestDeathBySignal(t *testing.T) {
	eachSetting(t, func(s setting) {
		for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGSEGV, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGUSR1} {
			cmd := s.shell(fmt.Sprintf("ulimit -c 0; kill -%d $$", sig))
			out, _ := cmd.CombinedOutput()
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != sig || len(out) > 0 {
				s.Errorf("%v: ended with %v and output %q", sig, cmd.ProcessState, out)
			}
		}
	})
}

func TestSignalsAreForwarded(t *testing.T) {
	eachSetting(t, func(s setting) {
		for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM,
			syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGWINCH, syscall.SIGABRT, 40} {
			cmd := s.shell(fmt.Sprintf("trap 'kill $!; exit 7' %d; sleep 300 & echo ready; wait", sig))
			s.start(cmd)
			if sig > 32 {
				time.Sleep(time.Second / 2) // real-time signals are registered last
			}
			testenv.Must(s, cmd.Process.Signal(sig))
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 7 {
				s.Errorf("%v: ended with %v, want the trap's status", sig, cmd.ProcessState)
			}
		}
	})
}

func TestSuspendWithoutTerminal(t *testing.T) {
	eachSetting(t, func(s setting) {
		command := newSleeper()
		cmd := s.shell("echo ready; exec " + string(command))
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		s.start(cmd)
		eventually(s, "the command runs", command.running)
		pid := findProcesses(string(command))[0]
		testenv.Must(s, cmd.Process.Signal(syscall.SIGTSTP))
		eventually(s, "both stop", func() bool { return stopped(pid) && stopped(cmd.Process.Pid) })
		testenv.Must(s, cmd.Process.Signal(syscall.SIGCONT))
		eventually(s, "the command goes on", func() bool { return !stopped(pid) })
	})
}

func stopped(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return strings.Contains(string(status), "State:\tT")
}

func TestClosedOutputEndsThePipe(t *testing.T) {
	eachSetting(t, func(s setting) {
		rest(s, s.start(s.shell("echo ready; exec sleep 300 >&-")))
	})
}

func TestCommandsRankAheadForTheOOMKiller(t *testing.T) {
	eachSetting(t, func(s setting) {
		const score = "cat /proc/self/oom_score_adj"
		outside, _ := strconv.Atoi(s.output(exec.Command("sh", "-c", score)))
		for range 2 {
			if got, want := s.output(s.shell(score)), strconv.Itoa(min(outside+500, 1000)); got != want {
				s.Errorf("oom_score_adj is %s, want %s", got, want)
			}
		}
	})
}
