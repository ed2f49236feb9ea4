package adapter

import (
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/topology"
)

// typedInto returns what text asks for when it is typed into a running job. Only a shell or an
// interpreter on this machine runs it: to ssh, a database or a prompt it is no command of ours.
func typedInto(table *topology.Table, job *topology.Process, text string) []model.Request {
	if job == nil || text == "" {
		return nil
	}
	reader := job
	if below := table.Below(job); len(below) > 0 { // past sudo, npx and the like
		reader = below[len(below)-1]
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
