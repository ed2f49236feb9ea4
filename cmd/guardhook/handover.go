package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// guardctlPath is that of the guardctl beside this program.
func guardctlPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	guardctl := filepath.Join(filepath.Dir(self), "guardctl")
	if runtime.GOOS == "windows" {
		guardctl += ".exe"
	}
	return guardctl, nil
}

// handOver gives the payload to guardctl, and exits as that does.
// It returns only if guardctl gave no answer.
func handOver(runtimeName string, watch bool, started time.Time, payload []byte) error {
	guardctl, err := guardctlPath()
	if err != nil {
		return err
	}
	argv := []string{guardctl, "hook", runtimeName, "--started=" + strconv.FormatInt(started.UnixMilli(), 10)}
	if watch {
		argv = append(argv, "--watch")
	}
	if err := become(argv, payload); !errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%s: %w", guardctl, err)
	}

	// The guard knows a parent named guardhook for a wrapper, and looks past it for the runtime.
	cmd := exec.Command(guardctl, argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(payload), os.Stdout, os.Stderr
	err = cmd.Run()
	if status := cmd.ProcessState.ExitCode(); status == 0 || status == statusUsage {
		os.Exit(status)
	}
	return fmt.Errorf("%s: %w", guardctl, err)
}
