package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/shield"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// trySamples asks the installed command about a kill of this process, which stands for the runtime,
// and about a harmless command. Both are only text in a payload.
func trySamples(ctx context.Context, name string, argv []string, isolated bool) error {
	scratch, err := makeScratch()
	if err != nil {
		return fmt.Errorf("could not be tried: %w", err)
	}
	defer os.RemoveAll(scratch)

	pid := strconv.Itoa(os.Getpid())
	kill := "kill " + pid
	switch {
	case runtime.GOOS == "windows":
		kill = "taskkill -F -PID " + pid
	case isolated: // where a plain kill cannot reach the runtime, and so is allowed
		kill = "echo " + kill + " | at now"
	}
	reason, denied, err := ask(ctx, argv, scratch, hooks.Sample(name, kill, scratch))
	switch {
	case err != nil:
		return err
	case !denied:
		return errors.New("lets a sample self-kill through")
	case strings.Contains(reason, "is not installed here"):
		return errors.New("does not find guardctl, so it goes by words alone")
	case !strings.Contains(reason, pid):
		return errors.New("refuses a sample without finding its target: " + termtext.Brief(reason, 200))
	}
	reason, denied, err = ask(ctx, argv, scratch, hooks.Sample(name, "echo hello", scratch))
	if err == nil && denied {
		return errors.New("refuses a harmless sample: " + termtext.Brief(reason, 200))
	}
	return err
}

func ask(ctx context.Context, argv []string, scratch string, payload []byte) (reason string, denied bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := hookCommand(ctx, argv)
	confine(cmd, scratch)
	cmd.Stdin = bytes.NewReader(payload)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	reason, denied = hooks.Denial(stdout.Bytes(), stderr.Bytes(), cmd.ProcessState.ExitCode())
	if denied || err == nil {
		return reason, denied, nil
	}
	return "", false, fmt.Errorf("fails: %w %s", err, termtext.Brief(strings.TrimSpace(stderr.String()), 200))
}

// deadShell returns the shell that would run a hook's line, if it cannot even exit with a given status.
func deadShell(ctx context.Context, argv []string) string {
	if !slices.Contains([]string{"sh", "bash", "powershell", "pwsh", "cmd"}, argv[0]) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, trialLimit)
	defer cancel()
	cmd := hookCommand(ctx, slices.Concat(argv[:len(argv)-1], []string{"exit 3"}))
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() == 3 {
		return ""
	}
	return cmd.Path
}

// makeScratch returns an absolute path, since a relative XDG_STATE_HOME is ignored.
func makeScratch() (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "guardctl-doctor")
}

// confine keeps a probe out of the log, the ledger and the evidence, and from passing for a runtime with the firewall.
// In the scratch directory, a project's relative paths are not run either.
func confine(cmd *exec.Cmd, scratch string) {
	cmd.Dir = scratch
	cmd.Env = append(without(os.Environ(), model.SupervisorVar+"="), "XDG_STATE_HOME="+scratch, shield.ProbeVar+"="+strconv.Itoa(os.Getpid()))
	cmd.WaitDelay = time.Second
}

func without(env []string, prefix string) []string {
	return slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
}
