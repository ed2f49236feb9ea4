package watchdog_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A screen is a session on a pseudo-terminal.
type screen struct {
	*session
	master, tty *os.File
	unread, all string
}

// openShell starts an interactive dash, which has job control and never repairs a terminal by itself.
func openShell(t *testing.T) *screen {
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{session: newSession(t, needSystem(t, "dash"), "-i"), master: master, tty: tty}
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = tty, tty, tty
	s.cmd.SysProcAttr.Setctty, s.cmd.Env = true, append(s.cmd.Env, "PS1=prompt> ")
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		master.Close()
		tty.Close()
		_ = s.cmd.Process.Kill()
		_ = s.cmd.Wait()
	})
	s.expect("prompt> ")
	return s
}

func (s *screen) press(keys string) { must(s.master.WriteString(keys)) }

// expect reads up to a match of pattern, and returns its last group.
func (s *screen) expect(pattern string) string {
	s.tb.Helper()
	re, buffer := regexp.MustCompile(pattern), make([]byte, 4096)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if at := re.FindStringSubmatchIndex(s.unread); at != nil {
			group := s.unread[at[len(at)-2]:at[len(at)-1]]
			s.unread = s.unread[at[1]:]
			return group
		}
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(s.master.Fd()), Events: unix.POLLIN}}, 100); ready > 0 {
			text := string(buffer[:must(s.master.Read(buffer))])
			s.unread, s.all = s.unread+text, s.all+text
		}
	}
	s.tb.Fatalf("no %q on the screen:\n%q", pattern, s.all)
	return ""
}

func (s *screen) expectPID() int { return must(strconv.Atoi(s.expect(`ready (\d+)\s`))) }

func (s *screen) expectStatus(want int) {
	s.tb.Helper()
	s.expect("prompt> ")
	s.press("echo status=$?.\n")
	if got := s.expect(`status=(\d+)\.`); got != strconv.Itoa(want) {
		s.tb.Errorf("status %s, want %d:\n%q", got, want, s.all)
	}
	s.expect("prompt> ")
}

func (s *screen) wantUnnoticed() {
	s.tb.Helper()
	if strings.Contains(s.all, "guardctl:") || strings.Contains(s.all, "\x1b") {
		s.tb.Errorf("the watchdog showed itself:\n%q", s.all)
	}
}

func (s *screen) modes() unix.Termios {
	return *must(unix.IoctlGetTermios(int(s.tty.Fd()), unix.TCGETS))
}

func TestTerminalSignalsArriveOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := openShell(t)
		s.press("guardctl run " + flags + " -- stand-in counter\n")
		watchdog := process(s.expectPID()).PPID()
		for i := 1; i <= 10; i++ {
			s.press("\x03")
			s.expect(fmt.Sprintf("SIGINT #%d ", i))
		}
		if err := pty.Setsize(s.master, &pty.Winsize{Rows: 30, Cols: 111}); err != nil {
			t.Fatal(err)
		}
		s.expect("SIGWINCH #1 at 111 columns")
		kill(t, watchdog, syscall.SIGUSR1)
		s.expect("SIGUSR1 #1")
		s.press("\x04")
		s.expectStatus(0)
		if strings.Contains(s.all, "SIGINT #11") || strings.Contains(s.all, "SIGWINCH #2") {
			t.Errorf("a signal came twice:\n%s", s.all)
		}
		s.wantUnnoticed()
	})
}

func TestCtrlCEndsAgentAndScript(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := openShell(t)
		s.write("agent", "#!/bin/sh\nsetsid sh -c 'echo ready $$; exec sleep 300' &\nexec sleep 300")
		s.press(needSystem(t, "bash") + " -c 'guardctl run --restart 3 " + flags + " -- ./agent; exit 9'\n")
		daemon := s.expectPID()
		s.press("\x03")
		s.expectStatus(130)
		s.wantUnnoticed()
		if !running(daemon) {
			t.Error("Ctrl+C ended a daemon")
		}
	})
}

func TestJobControl(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := openShell(t)
		s.press("guardctl run " + flags + " -- stand-in counter\n")
		agent := s.expectPID()
		resume := func(word string) {
			s.press("fg\n")
			s.expect(`run .*\n`)
			s.press(word + "\n")
			s.expect("read " + word)
		}
		s.press("\x1a")
		s.expectStatus(128 + int(syscall.SIGTSTP))
		resume("one")

		kill(t, agent, syscall.SIGSTOP) // as an agent in raw mode does to itself on Ctrl+Z
		s.expectStatus(128 + int(syscall.SIGSTOP))
		s.press("bg; until jobs >jobs; grep -q 'tty input' jobs; do sleep 0.02; done\n")
		s.expectStatus(0)
		resume("two")

		s.press("\x04")
		s.expectStatus(0)
		s.wantUnnoticed()
	})
}

func TestSuspendedJobBlocksNoDaemon(t *testing.T) {
	if !isolated(t) {
		return
	}
	s := openShell(t)
	s.write("daemon", "#!/bin/sh\necho ready $$; until [ -e go ]; do sleep 0.02; done; sleep 300 & stand-in killer pidfd $!; echo signalled $?")
	s.press("guardctl run -- sh -c 'setsid ./daemon & exec sleep 300'\n")
	s.expectPID()
	s.press("\x1a")
	s.expect("prompt> ")
	s.write("go", "")
	s.expect("signalled 0")
}

func TestTerminalIsRestored(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		const fullScreen = `stty raw -echo; printf '\033[?1049h\033[?25l\033[?1003h\033[?2004h'; echo ready $$; read never`
		// With -m the agent takes the terminal for a process group of its own.
		for _, shell := range []string{"dash", "dash -m"} {
			s := openShell(t)
			before := s.modes()
			s.write("agent", fullScreen)
			s.press("guardctl run " + flags + " -- " + shell + " agent\n")
			agent := s.expectPID()
			if s.modes() == before {
				t.Fatal("the agent did not change the modes")
			}
			kill(t, agent, syscall.SIGKILL)
			restoring := s.expect(`(?s)(.*)guardctl: dash .* was killed by SIGKILL\r\n`)
			for _, mode := range []string{"?1049l", "?25h", "?1003l", "?2004l"} {
				if !strings.Contains(restoring, "\x1b["+mode) {
					t.Errorf("%s: no %s in %q", shell, mode, restoring)
				}
			}
			s.expectStatus(137)
			if got := s.modes(); got != before {
				t.Errorf("%s: modes %+v, want %+v", shell, got, before)
			}
		}
	})
}

func TestBackgroundJobLeavesTheTerminalAlone(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := openShell(t)
		s.press("guardctl run " + flags + " -- sh -c 'kill -9 $$' & wait $!\n")
		s.expect("was killed by SIGKILL")
		s.expectStatus(137)
		if strings.Contains(s.all, "\x1b") {
			t.Errorf("%q", s.all)
		}
	})
}

func TestClosedTerminalIsNotRestarted(t *testing.T) {
	bothWays(t, func(t *testing.T, flags string) {
		s := openShell(t)
		s.press("exec guardctl run --restart 3 " + flags + " -- sh -c 'echo ready $$; exec sleep 300'\n")
		s.expectPID()
		s.master.Close()
		s.wantStatus(128 + int(syscall.SIGHUP))
		if events := s.events(); events != "" {
			t.Errorf("logged %q", events)
		}
	})
}
