package adapter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// typedInto returns what text asks for when a running program reads it. Only a shell or an
// interpreter on this machine runs it: to ssh, a database or a prompt it is no command of ours.
func typedInto(reader *topology.Process, text string) []model.Request {
	if reader == nil || text == "" {
		return nil
	}
	request := model.Request{Kind: model.KindCode, Text: text, Dir: reader.Cwd()}
	switch name := strings.ToLower(reader.Program()); {
	case reader.ShellDialect() != "":
		request.Kind = model.KindShell
		request.Dialect = reader.ShellDialect()
		request.OwnGroup = true
	case strings.HasPrefix(name, "python"):
		request.Dialect = model.Python
		request.Text = "import os, signal, subprocess; " + text // an earlier line may have done so
	case name == "node":
		request.Dialect = model.JavaScript
	default:
		return nil
	}
	return []model.Request{request}
}

// readerIn returns the process that reads what is typed into a job: the innermost, past sudo, npx and nested shells.
func readerIn(table *topology.Table, job *topology.Process) *topology.Process {
	if job == nil {
		return nil
	}
	line := append([]*topology.Process{job}, table.Below(job)...)
	at := slices.IndexFunc(line, hasPrompt)
	if at < 0 {
		return line[len(line)-1]
	}
	return cmp.Or(readerIn(table, foregroundJob(table, line[at])), line[at])
}

// hasPrompt reports whether p is a shell that reads its commands as they are typed, which `bash -ic TEXT` does not.
func hasPrompt(p *topology.Process) bool {
	return p.IsInteractiveShell() && !slices.ContainsFunc(p.Argv(), func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "c")
	})
}

// foregroundJob returns the job that has an interactive shell's terminal, or nil if the shell has it.
func foregroundJob(table *topology.Table, shell *topology.Process) *topology.Process {
	usage, _ := shell.Usage()
	var job *topology.Process
	for _, p := range table.Below(shell) {
		// Where the system does not name the group, it is taken to be the newest.
		inFront := p.Group() == usage.Foreground || usage.Foreground == 0
		if inFront && p.Group() != shell.Group() && (job == nil || p.Started().After(job.Started())) {
			job = p
		}
	}
	return job
}
