package boundary

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/guardctl/guardctl/internal/system/launcher"
	"github.com/guardctl/guardctl/internal/system/procfs"
)

// callingRuntime finds the process that called this one, past its short-lived wrappers.
func callingRuntime() (process, error) {
	p, ok := findProcess(os.Getpid())
	if !ok || !sameProc() {
		return p, &Error{"/proc does not show this PID namespace", "mount a fresh /proc, as `unshare --mount-proc` does"}
	}
	for {
		parent, ok := findProcess(p.PPID)
		if !ok { // it is hidden, or outside this namespace
			return p, nil
		}
		if p = parent; !p.isWrapper() {
			return p, nil
		}
	}
}

func sameProc() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
}

// isWrapper reports whether p lives only to run one command line.
func (p process) isWrapper() bool {
	switch p.Name {
	case "timeout", "time", "setsid", "xargs", "flock", "sudo", "doas", "su", "runuser":
		return true
	case "sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish":
		return p.OnlyForked || hasCommandOption(new(procfs.Reader).Argv(p.pid))
	}
	return launcher.Is(new(procfs.Reader).Argv(p.pid))
}

// hasCommandOption reports whether a shell's arguments give it -c, and so no script file or prompt.
func hasCommandOption(argv []string) bool {
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "--" || len(arg) < 2 || arg[0] != '-' && arg[0] != '+':
			return false
		case arg == "--rcfile" || arg == "--init-file":
			i++
		case arg[1] == '-':
		case strings.Contains(arg, "c"):
			return true
		case strings.ContainsAny(arg, "oO"):
			i++
		}
	}
	return false
}

// watch returns a descriptor that becomes readable when p ends.
func (p process) watch() (int, error) {
	fd, err := p.open()
	switch {
	case errors.Is(err, unix.ESRCH):
		return 0, &Error{"the calling process has ended", "keep it running until the command has finished"}
	case err != nil:
		return 0, &Error{fmt.Sprintf("cannot watch the calling process: pidfd_open: %v", err), "isolation needs Linux 5.3; the hook (`guardctl install`) works without it"}
	}
	return fd, nil
}
