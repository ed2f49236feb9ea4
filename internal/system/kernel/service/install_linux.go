package service

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/bpf"
	"github.com/guardctl/guardctl/internal/system/procfs"
	"github.com/guardctl/guardctl/internal/system/regularfile"
)

//go:embed guardctl.service
var unit []byte

const unitName = "guardctl.service"

// NewPlan says what Install would do.
func NewPlan() (Plan, error) {
	if isPackaged() {
		return Plan{
			Unit: kernel.PackagedUnit, Program: kernel.PackagedProgram, Files: []string{kernel.EnablingLink},
			Summary: "enable and start the package's " + kernel.PackagedUnit,
		}, nil
	}
	return Plan{
		Unit: kernel.UnitPath, Program: kernel.CopiedProgram, Files: []string{kernel.CopiedProgram, kernel.UnitPath, kernel.EnablingLink},
		Summary: fmt.Sprintf("copy this program to %s, write %s as follows, and enable and start it\n\n%s", kernel.CopiedProgram, kernel.UnitPath, unit),
	}, nil
}

// isPackaged reports whether this is the deb's or the rpm's program, whose upgrades the service should follow.
func isPackaged() bool {
	return regularfile.Same(procfs.Self+"/exe", kernel.PackagedProgram) && exists(kernel.PackagedUnit)
}

// placeUnit leaves systemd the one unit that runs this program. One in /etc hides the package's.
func placeUnit() error {
	if isPackaged() {
		return errors.Join(os.RemoveAll(kernel.UnitPath), os.RemoveAll(filepath.Dir(kernel.CopiedProgram)))
	}
	program, err := os.ReadFile(procfs.Self + "/exe")
	if err != nil {
		return err
	}
	if err := replace(kernel.CopiedProgram, program, 0o755); err != nil {
		return err
	}
	return replace(kernel.UnitPath, unit, 0o644)
}

// Install makes this program the service, starts it, and returns once it has proved itself.
func Install() error {
	if err := checkPlace(); err != nil {
		return err
	}
	if !hasSystemd() {
		return ErrNoSystemd
	}
	wasInstalled := exists(kernel.UnitPath) || exists(kernel.EnablingLink)
	if err := placeUnit(); err != nil {
		return err
	}
	_ = os.Remove(kernel.EnablingLink)                    // it may lead to the other unit
	if err := systemctl("enable", unitName); err != nil { // which also reloads
		return err
	}
	err := systemctl("restart", unitName)
	if err == nil {
		return nil
	}
	said, _ := exec.Command("journalctl", "--quiet", "--output=cat", "--since=-5min", "--grep=^guardctl: ", "--lines=1", "_SYSTEMD_UNIT="+unitName).Output()
	if !wasInstalled {
		_ = Uninstall() // or it would fail again at every boot
	}
	return fmt.Errorf("the service did not start: %s", cmp.Or(strings.TrimPrefix(strings.TrimSpace(string(said)), "guardctl: "), err.Error()))
}

// Traces lists what is there of the service, as far as this user can see.
func Traces() []string {
	all := []string{kernel.UnitPath, kernel.EnablingLink, filepath.Dir(kernel.CopiedProgram), bpf.PinDir, kernel.SocketDir}
	return slices.DeleteFunc(all, func(path string) bool { return !exists(path) })
}

// Uninstall stops the service, and removes all its traces. A package's unit is left to the package.
func Uninstall() error {
	if os.Geteuid() != 0 {
		return ErrNotRoot
	}
	hasUnit := hasSystemd() && (exists(kernel.UnitPath) || exists(kernel.PackagedUnit))
	if hasUnit {
		if err := systemctl("disable", "--now", unitName); err != nil {
			return err
		}
		_ = systemctl("reset-failed", unitName) // it may not have failed
	}
	if err := claimSocketDir(); err != nil {
		return fmt.Errorf("%w; stop that `guardctl service` first", err)
	}
	var failure error
	for _, path := range Traces() {
		failure = errors.Join(failure, os.RemoveAll(path))
	}
	if hasUnit {
		failure = errors.Join(failure, systemctl("daemon-reload"))
	}
	return failure
}

func hasSystemd() bool { return exists("/run/systemd/system") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// replace never leaves half a file, and works on a program that is running.
func replace(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".guardctl")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func systemctl(args ...string) error {
	output, err := exec.Command("systemctl", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("systemctl %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(output))
	}
	return nil
}
