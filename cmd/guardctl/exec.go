package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/system/boundary"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/topology"
)

func newExecCommand() *cobra.Command {
	var opts boundary.Options
	cmd := &cobra.Command{
		Use:   "exec [--isolate pidns|landlock|auto] [--ephemeral] -- COMMAND...",
		Short: "Run a command that cannot signal the process that started it",
		Long: `Run a command inside the caller's isolation boundary, which no signal can leave (Linux only).

Commands from one calling process share a boundary, so a later one can stop a server that
an earlier one started. When the caller ends, so does everything inside.

The exit status is the command's, or 125 if it could not be started in isolation.`,
		Example: `  $ guardctl exec -- sh -c 'sleep 600 & echo started'
  started
  $ guardctl exec -- pgrep -l sleep
  12 sleep`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return exitWith(boundary.StatusCannotStart, usageError(cmd, errors.New("no command to run")))
			}
			if opts.Mechanism == boundary.Auto {
				opts.Founded = logChoice
			}
			status, err := boundary.Run(opts, args)
			if failure, ok := errors.AsType[*boundary.Error](err); ok {
				err = withHint(err, "%s", failure.Hint)
			}
			return exitWith(status, err)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exitWith(boundary.StatusCannotStart, usageError(cmd, err))
	})
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar((*string)(&opts.Mechanism), "isolate", string(boundary.PIDNS), "the `mechanism`: pidns, landlock, or auto for landlock where it works and else pidns")
	flags.BoolVar(&opts.Ephemeral, "ephemeral", false, "use a new boundary, and end it with the command")
	flags.BoolVar(&opts.AsShell, "as-shell", false, "")
	flags.Lookup("as-shell").Hidden = true
	return cmd
}

// logChoice records which mechanism auto took. If the log fails, standard error is the record.
func logChoice(f boundary.Founding) {
	message := strings.Join(append([]string{"isolating commands with " + string(f.Mechanism)}, f.Passed...), "; ")
	err := decisionlog.Log{}.Append(decisionlog.Record{
		Kind: decisionlog.KindWatchdog, Event: "isolation", Message: message,
		Details: map[string]any{"mechanism": string(f.Mechanism), "runtime_pid": f.RuntimePID},
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "guardctl: %s (%s)\n", message, termtext.Line(err.Error()))
	}
}

// newBoundaryCommand is how exec starts the processes that keep a boundary.
func newBoundaryCommand() *cobra.Command {
	return &cobra.Command{
		Use:                boundary.RoleCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			return boundary.Serve(args, boundary.Watcher{Start: summon.StartFor, Is: isWatcherPID})
		},
	}
}

func isWatcherPID(pid int) bool {
	p := topology.Live(topology.Options{}).Get(pid)
	return p != nil && p.IsWatcher()
}
