package topology

import (
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
)

// PersistentShell returns the shell in which commands run, or nil if there is none or it has gone.
// Where a tmux server was named instead, it is the bash of a pane that the server is about to open.
func (t *Table) PersistentShell() *Process {
	shell := t.Get(t.options.ShellPID)
	if shell == nil || shell.State() == "Z" {
		return nil
	}
	if programName(shell) == "tmux" {
		return t.plannedPane(shell)
	}
	t.byPID[panePID] = shell // an earlier command may have kept it
	return shell
}

// panePID stands for a shell that persists, until it has a PID of its own. No other planned process has it.
const panePID = firstPlannedPID

func (t *Table) plannedPane(server *Process) *Process {
	if pane := t.byPID[panePID]; pane != nil && pane.planned {
		return pane
	}
	pane := &Process{
		table: t, parent: server, planned: true, loaded: allParts, role: model.RoleCompanion,
		record: record{
			PID: panePID, PGID: panePID, SID: panePID,
			Name: "bash", Argv: []string{"/bin/bash"}, Files: []OpenFile{{FD: 0, Path: "/dev/tty"}},
		},
	}
	t.byPID[panePID] = pane
	return pane
}

// startedByShell reports whether a process with these ancestors came from a command in the persistent shell.
func (t *Table) startedByShell(ancestors []*Process) bool {
	shell := t.PersistentShell()
	return shell != nil && slices.Contains(ancestors, shell) && t.Role(shell) == model.RoleCompanion
}

// ShellDialect returns the language that p reads, or nothing if it is no shell.
func (p *Process) ShellDialect() model.Dialect {
	switch name := programName(p); {
	case name == "pwsh" || name == "powershell":
		return model.PowerShell
	case name == "cmd":
		return model.Cmd
	case name == "zsh":
		return model.Zsh
	case name == "sh" || name == "dash" || name == "ash":
		return model.Sh
	case isShell(name):
		return model.Bash
	}
	return ""
}

// IsInteractiveShell reports whether p is a POSIX shell that was told to be interactive, or that reads a terminal.
func (p *Process) IsInteractiveShell() bool {
	if !slices.Contains([]string{"bash", "zsh", "sh", "dash", "ash", "ksh", "mksh"}, programName(p)) || len(p.Argv()) == 0 {
		return false
	}
	told := false
	for args := p.Argv()[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case slices.Contains([]string{"--rcfile", "--init-file", "-o", "+o", "-O", "+O"}, arg) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "--"):
			told = told || arg == "--interactive"
		case strings.HasPrefix(arg, "-"):
			told = told || strings.Contains(arg, "i")
		case !strings.HasPrefix(arg, "+"): // a script, or the text of -c
			return told
		}
	}
	return told || p.readsTerminal()
}

func (p *Process) readsTerminal() bool {
	for _, file := range p.Files() {
		if file.FD == 0 {
			return strings.HasPrefix(file.Path, "/dev/pts/") || strings.HasPrefix(file.Path, "/dev/tty")
		}
	}
	return p.TTY() != "" && p.Group() == p.PID() // where descriptors are not known
}

// PlanJob adds a child of p that an earlier command was to start, under the PID that was made up for it then.
// It returns nil for any other PID.
func (p *Process) PlanJob(pid int) *Process {
	if pid <= firstPlannedPID || pid >= 1<<30 {
		return nil
	}
	job := p.Fork([]string{"job"})
	job.record.PID = pid
	p.table.plannedCount = max(p.table.plannedCount, (pid-firstPlannedPID)/4)
	return job
}
