package watchdog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/secrets"
)

// A command is a program to start.
type command struct {
	name string // for messages
	path string
	argv []string
	text string // as the user would type it, but with secrets masked
	sys  syscall.SysProcAttr
}

func programCommand(argv []string) (command, error) {
	path, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) { // the user's own PATH is taken at its word, as a shell takes it
		err = errors.Unwrap(err)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return command{}, fmt.Errorf("cannot start %q: %w", maskArgv(argv[:1]), err)
	}
	return adapt(command{name: filepath.Base(argv[0]), path: path, argv: argv, text: maskArgv(argv)})
}

func maskArgv(argv []string) string { return strings.Join(new(secrets.Masker).Argv(argv), " ") }

func maskText(text string) string { return new(secrets.Masker).Text(text) }

// agentEnv is this process's environment, with the PIDs that watch the agent added to those of any outer run.
func agentEnv(helpers ...int) []string {
	pids := strings.FieldsFunc(os.Getenv(model.SupervisorVar), func(r rune) bool { return r == ',' })
	for _, pid := range append([]int{os.Getpid()}, helpers...) {
		pids = append(pids, strconv.Itoa(pid))
	}
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == model.SupervisorVar || runtime.GOOS == "windows" && strings.EqualFold(name, model.SupervisorVar)
	})
	return append(env, model.SupervisorVar+"="+strings.Join(pids, ","))
}
