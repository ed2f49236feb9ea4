package summon

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Command is the subcommand of guardctl that is the watcher.
const Command = "watch"

// firstLook bounds the wait for a new watcher. It must have seen the runtime's helpers before the first command may end the runtime.
const firstLook = time.Second

// Watcher makes sure that the watcher runs, and is no older than the guardctl at a path. No verdict depends on it, so it cannot fail.
func Watcher(guardctl string) {
	if isWanted(guardctl) && !startsOutside() {
		_ = Start(guardctl, os.Environ()) // `doctor` reports a session that has none
	}
}

// DetachFlag makes the watcher's command call Watcher and exit.
const DetachFlag = "detach"

// WatcherApart is Watcher for a process that stays below a runtime. As its child, the watcher would end with the runtime's tree.
func WatcherApart(guardctl string) {
	if isWanted(guardctl) && !startsOutside() {
		_ = exec.Command(guardctl, Command, "--"+DetachFlag).Run()
	}
}

func isWanted(guardctl string) bool {
	holder, isHeld := Holder()
	return !isHeld || holder.IsOutdatedBy(guardctl)
}

// Start starts a watcher that has nothing of this process's: no terminal, directory, descriptor or mark.
// Of env it gets only where the user's files are. It returns when that one is watching, or has found another at the post.
func Start(guardctl string, env []string) error {
	ready, tell, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	process, err := startDetached(func() *exec.Cmd {
		cmd := exec.Command(guardctl, Command)
		cmd.Env = slices.DeleteFunc(append([]string{}, env...), func(pair string) bool { return !isPassedOn(pair) })
		cmd.Dir = filepath.VolumeName(guardctl) + string(filepath.Separator)
		cmd.Stdout = tell
		return cmd
	})
	tell.Close()
	if err != nil {
		return err
	}
	go process.Wait() //nolint:errcheck // a caller that lives long must not keep a zombie
	closed := make(chan struct{})
	go func() {
		_, _ = ready.Read(make([]byte, 1))
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(firstLook):
	}
	return nil
}

// isPassedOn knows the variables that say where the user's files and service manager are, and what Windows needs to start a program.
func isPassedOn(pair string) bool {
	const names = " HOME XDG_STATE_HOME XDG_CONFIG_HOME XDG_RUNTIME_DIR TZ APPDATA LOCALAPPDATA USERPROFILE SYSTEMROOT SYSTEMDRIVE "
	name, _, _ := strings.Cut(pair, "=")
	return name != "" && strings.Contains(names, " "+strings.ToUpper(name)+" ")
}
