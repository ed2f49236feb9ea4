package isolation_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/dev/testenv"
)

// A console is an interactive bash on a real terminal, where the command x is `guardctl exec`.
type console struct {
	setting
	master *os.File
	fd     int
	unread string
}

const prompt = "PROMPT>"

func (s setting) console() *console {
	bash := exec.CommandContext(s.Context(), testenv.Need(s, "bash"), "--norc", "--noediting", "-i")
	bash.Env = append(os.Environ(), "PS1="+prompt, "HISTFILE=")
	master, err := pty.StartWithSize(bash, &pty.Winsize{Rows: 24, Cols: 80})
	testenv.Must(s, err)
	s.Cleanup(func() { master.Close() })
	c := &console{setting: s, master: master, fd: int(master.Fd())}
	c.expect(prompt)
	c.send(`alias x="` + s.prefix() + "\"\n")
	c.expect(prompt)
	return c
}

func (c *console) send(keys string) {
	_, err := c.master.WriteString(keys)
	testenv.Must(c, err)
}

// expect reads up to and including each text in turn.
func (c *console) expect(texts ...string) {
	c.Helper()
	buffer := make([]byte, 4096)
	for _, text := range texts {
		for deadline := time.Now().Add(patience); !strings.Contains(c.unread, text); {
			if time.Now().After(deadline) {
				c.Fatalf("the terminal never showed %q after %q", text, c.unread)
			}
			if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(c.fd), Events: unix.POLLIN}}, 100); ready > 0 {
				n, err := c.master.Read(buffer)
				testenv.Must(c, err)
				c.unread += string(buffer[:n])
			}
		}
		_, c.unread, _ = strings.Cut(c.unread, text)
	}
}

func (c *console) raw() bool {
	modes, err := unix.IoctlGetTermios(c.fd, unix.TCGETS)
	testenv.Must(c, err)
	return modes.Lflag&unix.ICANON == 0
}

// Output that is expected is computed, as in `echo $((1+1))`, so that the echo of the line does not match it.
var dialogues = map[string]func(c *console){
	"is a controlling terminal": func(c *console) {
		c.send("x sh -c 'test -t 0 && test -t 1 && test -t 2 && stty size >/dev/tty'\n")
		c.expect("24 80\r\n", prompt)
	},
	"input and end of file": func(c *console) {
		c.send("x tr a-z A-Z\n")
		eventually(c, "the command has the terminal", c.raw)
		c.send("later\n\x04")
		c.expect("LATER\r\n", prompt)
		c.send("x tr a-z A-Z\nahead\n\x04")
		c.expect("AHEAD\r\n", prompt)
	},
	"all output arrives before the prompt": func(c *console) {
		c.send("x seq 20000\n")
		c.expect("\r\n19999\r\n20000\r\n" + prompt)
	},
	"ctrl+c": func(c *console) {
		for _, tail := range []string{"", " | cat"} {
			child := newSleeper()
			c.send("x sh -c '" + string(child) + "; true'" + tail + "\n")
			eventually(c, "the child runs", child.running)
			c.send("\x03")
			c.expect(prompt)
			c.send("echo status $?\n")
			c.expect("status 130", prompt)
			eventually(c, "the child has gone", child.gone)
		}
	},
	"ctrl+z and fg": func(c *console) {
		c.send("x sh -c 'echo $((1+1)); read a; echo got $a'\n")
		c.expect("2\r\n")
		eventually(c, "the command has the terminal", c.raw)
		c.send("\x1a")
		c.expect("Stopped", prompt)
		c.send("fg\n")
		eventually(c, "the command has the terminal again", c.raw)
		c.send("this\n")
		c.expect("got this", prompt)
	},
	"a background job stops to read": func(c *console) {
		c.send("set -b; x sh -c 'read a; echo got $a' &\n")
		c.expect("Stopped")
		c.send("fg\n")
		eventually(c, "the command has the terminal", c.raw)
		c.send("this\n")
		c.expect("got this", prompt)
	},
	"resize": func(c *console) {
		c.send(`x sh -c 'trap "stty size; exit" WINCH; echo $((1+1)); while sleep 0.05; do :; done'` + "\n")
		c.expect("2\r\n")
		testenv.Must(c, pty.Setsize(c.master, &pty.Winsize{Rows: 50, Cols: 132}))
		c.expect("50 132", prompt)
	},
	"a pipeline's reader keeps the terminal": func(c *console) {
		c.send("x sh -c 'echo $((1+1)) >&2; exec yes' | { read a </dev/tty; echo got $a; }\n")
		c.expect("\n2\r\n")
		c.send("this\n")
		c.expect("got this", prompt)
	},
	"a prompt inside a pipeline": func(c *console) {
		c.send("echo | x sh -c 'read a </dev/tty; echo got $a' | tr a-z A-Z\n")
		eventually(c, "the command has the terminal", c.raw)
		c.send("this\n")
		c.expect("GOT THIS", prompt)
	},
	"an inner shell has job control": func(c *console) {
		c.send("x bash --norc --noediting -ic 'sleep 0 & wait; echo flags $-'\n")
		c.expect("flags him", prompt)
	},
	"a server left behind still writes": func(c *console) {
		testenv.Must(c, syscall.Mkfifo("go", 0o600))
		c.send("x sh -c '(cat go; echo $((6*7))) &'\n")
		c.expect(prompt)
		testenv.Must(c, os.WriteFile("go", nil, 0))
		c.expect("42\r\n")
	},
	"a hang-up ends the command": func(c *console) {
		command := newSleeper()
		c.send("x " + string(command) + "\n")
		eventually(c, "the command runs", command.running)
		c.master.Close()
		eventually(c, "the command has gone", command.gone)
	},
}

func TestTerminal(t *testing.T) {
	eachSetting(t, func(s setting) {
		for name, dialogue := range dialogues {
			s.Run(name, func(t *testing.T) { dialogue(setting{t, s.Boundary}.console()) })
		}
	})
}

// No shell is there to restore the modes for it.
func TestTerminalModesAreRestored(t *testing.T) {
	eachSetting(t, func(s setting) {
		for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			command := newSleeper()
			master, err := pty.Start(exec.CommandContext(s.Context(), "sh", "-c", s.prefix()+string(command)+"; read line"))
			testenv.Must(s, err)
			c := console{setting: s, master: master, fd: int(master.Fd())}
			eventually(s, "the command has the terminal", c.raw)
			client := findProcesses(strings.ReplaceAll(s.prefix(), "'", "") + string(command))
			testenv.Must(s, syscall.Kill(client[0], sig))
			eventually(s, "the modes are back", func() bool { return !c.raw() })
			master.Close()
		}
	})
}
