package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
	"github.com/guardctl/guardctl/internal/store/ledger"
	"github.com/guardctl/guardctl/internal/text/secrets"
	"github.com/guardctl/guardctl/topology"
)

func newTreeCommand() *cobra.Command {
	var asJSON bool
	var pid int
	cmd := &cobra.Command{
		Use:   "tree",
		Short: "Show the processes, and what each is to the agent",
		Long: `Show the process tree with each process's role and owner. The shell that you call it
from stands for the agent runtime, unless --pid names one.

Protected always: runtime, ancestor, companion, declared.
Protected from a name, pattern or port, but not from its PID: helper, peer.
Not protected: task (started by the agent's commands), other.

The owner started it: this session, a peer that is alive, one that has ended, or none.`,
		Example: `  $ guardctl tree --pid 4120 --json > before.json
  $ guardctl explain --snapshot before.json -- 'pkill node'`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("pid") {
				if err := checkPID(pid); err != nil {
					return err
				}
			}
			return runTree(cmd, pid, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a snapshot, for explain --snapshot")
	cmd.Flags().IntVar(&pid, "pid", 0, "the `PID` of the agent runtime")
	return cmd
}

func runTree(cmd *cobra.Command, pid int, asJSON bool) error {
	settings := config.Load(config.Dirs())
	for _, err := range settings.Faults() {
		printWarnings(cmd, []string{err.Error()})
	}
	table := topology.Live(topology.Options{RuntimePID: pid, Profiles: profiles(), Declared: settings.Protect, Ledger: ledger.Ledger{}.Reader()})
	table.Runtime()
	table.All()
	if err := table.Err(); err != nil {
		return fmt.Errorf("cannot read the process table: %w", err)
	}
	if asJSON {
		snapshot := table.Snapshot()
		for i, process := range snapshot.Processes {
			snapshot.Processes[i].Argv = new(secrets.Masker).Argv(process.Argv)
		}
		return printJSON(cmd.OutOrStdout(), snapshot, true)
	}
	printTree(newPrinter(cmd), table)
	return nil
}

func printTree(p printer, table *topology.Table) {
	const (
		columns  = "%7v  "
		maxDepth = 40 // of the indentation
	)
	all := table.All()
	listed := map[*topology.Process]bool{}
	for _, process := range all {
		listed[process] = true
	}
	children := map[*topology.Process][]*topology.Process{}
	for _, process := range all {
		parent := process.Parent()
		if !listed[parent] || parent == process {
			parent = nil
		}
		children[parent] = append(children[parent], process)
	}

	p.line(span{faint, fmt.Sprintf(columns+"%-9s  %-5s  COMMAND", "PID", "ROLE", "OWNER")})
	var walk func(parent *topology.Process, depth int)
	walk = func(parent *topology.Process, depth int) {
		for _, process := range children[parent] {
			role, indent, ports := table.Role(process), strings.Repeat("  ", min(depth, maxDepth)), portsNote(process)
			width := max(cmp.Or(p.width, textWidth)-len("1234567  companion  ended  ")-len(indent)-len(ports), 20)
			p.line(
				span{plain, fmt.Sprintf(columns, process.PID())},
				span{roleStyle(role), fmt.Sprintf("%-9s", role)},
				span{plain, fmt.Sprintf("  %-5s  ", process.Owner()) + indent + commandLine(process.Name(), process.Argv(), width)},
				span{faint, ports},
			)
			walk(process, depth+1)
		}
	}
	walk(nil, 0)
}

func portsNote(process *topology.Process) string {
	ports := process.ListeningPorts()
	if len(ports) == 0 {
		return ""
	}
	return "  (listening on " + strings.Trim(fmt.Sprint(ports), "[]") + ")"
}

func roleStyle(role model.Role) style {
	switch role {
	case model.RoleHelper, model.RolePeer:
		return yellow
	case model.RoleTask:
		return green
	case model.RoleOther:
		return faint
	}
	return red
}
