package inspect

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/shellstate"
	"github.com/guardctl/guardctl/shellparse"
	"github.com/guardctl/guardctl/topology"
)

// A resumedShell is the zero value unless a command runs in a shell that exists already.
type resumedShell struct {
	*shellparse.Persistent
	keep func() error // stores what the analysis found the command to change
}

// resumeShell finds the shell that persists, and completes the request with that shell's dialect and directory.
func (in *Inspector) resumeShell(request *model.Request, table *topology.Table) (resumedShell, []string) {
	if request.ShellPID == 0 || request.Kind != model.KindShell {
		return resumedShell{}, nil
	}
	process := table.PersistentShell()
	if process == nil {
		request.Dialect = cmp.Or(request.Dialect, model.Bash)
		return resumedShell{}, []string{fmt.Sprintf("shell_pid %d is not in the process table, so the command was judged for a new shell", request.ShellPID)}
	}
	request.Dialect = cmp.Or(request.Dialect, process.ShellDialect(), model.Bash)
	shell := &shellparse.Persistent{Process: process, Interactive: process.IsInteractiveShell()}
	if process == table.Runtime() && process.ShellDialect() == "" {
		shell.Embedded = true
		return resumedShell{Persistent: shell}, nil
	}

	key := stateKey(*request, process)
	record := in.shells.Load(key)
	seen := shellstate.Seen{RequestDir: request.Dir, ProcessDir: process.Cwd()}
	shell.Before = record.State
	shell.Before.Dirs = directories(record, seen, table.Recorded())
	if len(shell.Before.Dirs) > 0 {
		request.Dir = shell.Before.Dirs[0]
	}

	command := *request
	keep := func() error {
		changes := cmp.Or(shell.Changes, &model.ShellState{Dirs: shell.Before.Dirs, Incomplete: !parsesWhole(command.Dialect)})
		// The command may never run, or its cd may fail. A POSIX shell's own directory shows that by the next call.
		stayed := filepath.ToSlash(seen.ProcessDir)
		if model.IsPOSIX(command.Dialect) && slices.Contains(shell.Before.Dirs, stayed) && !slices.Contains(changes.Dirs, stayed) {
			changes.Dirs = append(changes.Dirs, stayed)
		}
		env := command.Env
		if env == nil {
			env = process.Env()
		}
		return in.shells.Update(key, seen, shellstate.Masked(*changes, command.Text, env, shellparse.Unknown))
	}
	return resumedShell{shell, keep}, nil
}

// parsesWhole reports whether a shell runs nothing of a command that does not parse.
func parsesWhole(d model.Dialect) bool { return d == model.PowerShell }

func stateKey(request model.Request, shell *topology.Process) shellstate.Key {
	// A runtime may make a session's tmux pane only after the first call, so its state goes by the server.
	if parent := shell.Parent(); request.Runtime != "" && parent != nil && parent.Program() == "tmux" {
		shell = parent
	}
	language := request.Dialect
	if model.IsPOSIX(language) {
		language = model.Sh
	}
	return shellstate.Key{PID: shell.PID(), Birth: shell.Birth(), Session: request.Session, Language: language}
}

// directories lists where the shell may be, the likeliest first. What has been seen to change since
// the last command counts for more than what that command was expected to do.
func directories(record shellstate.Record, now shellstate.Seen, recorded bool) []string {
	dir := cmp.Or(now.RequestDir, now.ProcessDir)
	carried := slices.DeleteFunc(slices.Clone(record.State.Dirs), func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil && !recorded
	})
	switch {
	case len(record.State.Dirs) == 0:
	case now.RequestDir != "" && now.RequestDir != record.Seen.RequestDir:
	case now.ProcessDir != "" && now.ProcessDir != record.Seen.ProcessDir:
		dir = now.ProcessDir
	case len(carried) > 0:
		return carried
	}
	if !filepath.IsAbs(dir) {
		return nil
	}
	return []string{filepath.ToSlash(filepath.Clean(dir))}
}
