package main

import (
	"errors"
	"io/fs"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/watchdog"
)

// statusNoAgent is run's exit status when the agent was never started.
const statusNoAgent = 125

func newRunCommand() *cobra.Command {
	var options watchdog.Options
	cmd := &cobra.Command{
		Use:   "run [flags] -- AGENT...",
		Short: "Run an agent under the watchdog and the signal firewall",
		Long: `Run an agent under the watchdog and, on Linux, inside the signal firewall.

The firewall refuses a harmful signal from anything that the agent starts to the
agent itself, its launchers or its ancestors. If the agent is killed anyway, the
watchdog says how, restores the terminal, ends the orphans and can restart it.
With --same-session it goes on in the same conversation, with the same flags, and its
model is told what ended it. That needs the hook that "guardctl install" writes.

The exit status is the agent's, 128+N after signal N, or 125 if it cannot start.`,
		Example: `  $ guardctl run -- claude
  $ guardctl run --restart 3 --same-session -- claude --dangerously-skip-permissions`,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Command, options.Profiles = args, profiles()
			status, err := watchdog.Run(options)
			if err != nil {
				return exitWith(statusNoAgent, hintForRun(cmd, err))
			}
			return exitWith(status, nil)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return exitWith(statusNoAgent, usageError(cmd, err)) })
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.IntVar(&options.Restarts, "restart", 0, "start a killed agent again, at most `N` times")
	flags.BoolVar(&options.SameSession, "same-session", false, "restart in the same conversation, with the same flags")
	flags.StringVar(&options.Resume, "resume", "", "restart with this shell `COMMAND` instead of AGENT")
	flags.BoolVar(&options.NoFirewall, "no-firewall", false, "run the watchdog alone")
	flags.BoolVar(&options.DenyTerminate, "deny-terminate", false, "refuse taskkill and the like, also your own, on the agent")
	flags.Lookup("deny-terminate").Hidden = runtime.GOOS != "windows"
	return cmd
}

func hintForRun(cmd *cobra.Command, err error) error {
	switch {
	case errors.Is(err, watchdog.ErrNoFirewall):
		return withHint(err, "add --no-firewall to run the watchdog alone; `guardctl doctor` shows which layers work here")
	case errors.Is(err, watchdog.ErrCannotResume):
		return withHint(err, "name the runtime itself, as in `-- claude`, or give a command of your own to --resume")
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return withHint(err, "check the agent's name and PATH, and a script's #! line; shell aliases and functions cannot be run")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOEXEC):
		return withHint(err, "the agent must be an executable file, and a script must begin with a #! line")
	}
	return usageError(cmd, err)
}

func newRunHelperCommand() *cobra.Command {
	return &cobra.Command{
		Use:                watchdog.HelperCommand,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return watchdog.Helper(args, profiles) },
	}
}
