package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/guardctl/guardctl/internal/system/kernel"
	"github.com/guardctl/guardctl/internal/system/kernel/service"
)

func newServiceCommand() *cobra.Command {
	var isStandIn bool
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Run the kernel service in the foreground (Linux, root)",
		Long: `Run the kernel service in the foreground. It needs Linux and root.

From an agent's first hook call, the kernel then refuses a harmful signal, debugger,
memory write or change of limits that anything the agent started aims at the agent
or at what it depends on. When the service stops, signals work as usual.`,
		Example: `  $ sudo guardctl install --kernel    # have systemd run it
  $ sudo guardctl service             # or run it yourself`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("unexpected argument %q", args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isStandIn {
				return service.StandIn()
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return hintForService(cmd, service.Run(ctx, cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().BoolVar(&isStandIn, service.StandInFlag, false, "")
	cmd.Flags().Lookup(service.StandInFlag).Hidden = true
	return cmd
}

// onKernel has `install` or `uninstall` act on the kernel service instead of on hooks.
func (r *installRun) onKernel(others []string, act func(*installRun) error) error {
	r.report.Scope = "kernel"
	r.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"kernel", "dry-run", "json"}, flag.Name) {
			others = append(others, "--"+flag.Name)
		}
	})
	if len(others) > 0 {
		return withHint(fmt.Errorf("--kernel is for the whole machine, and does not go with %s", others[0]),
			"run `sudo %[1]s --kernel`, and `%[1]s` for the hooks as yourself", r.cmd.CommandPath())
	}
	return hintForService(r.cmd, act(r))
}

func installService(r *installRun) error {
	plan, err := service.NewPlan()
	if err != nil {
		return err
	}
	r.report.Program = plan.Program
	if r.dryRun {
		r.noteFiles(fileWritten, plan.Files...)
		r.out.block("", "kernel service: would "+plan.Summary)
		return nil
	}
	if err := service.Install(); err != nil {
		return err
	}
	r.noteFiles(fileWritten, plan.Files...)
	status, err := kernel.ReadStatus()
	if err != nil {
		return withHint(err, "see `systemctl status guardctl`")
	}
	r.out.linef("kernel service: installed in %s, and on (%s)", plan.Unit, status.Mechanism)
	r.out.linef("It covers each agent from its next hook call. If you have no hooks yet, run as yourself: guardctl install")
	return nil
}

func uninstallService(r *installRun) error {
	traces := service.Traces()
	switch {
	case len(traces) == 0:
		r.out.linef("kernel service: not installed")
	case r.dryRun:
		r.out.linef("kernel service: would stop it, and remove %s", strings.Join(traces, ", "))
	default:
		if err := service.Uninstall(); err != nil {
			return err
		}
		r.out.linef("kernel service: removed %s", strings.Join(traces, ", "))
	}
	r.noteFiles(fileRemoved, traces...)
	return nil
}

func hintForService(cmd *cobra.Command, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, service.ErrNotRoot):
		return withHint(err, "run it with sudo; without root, `guardctl run` gives an agent a firewall")
	case errors.Is(err, service.ErrNoSystemd):
		return withHint(err, "have your init system run `guardctl service` as root, from a file that only root can change")
	case errors.As(err, new(hintedError)) || cmd.Name() == "uninstall":
		return err
	}
	return withHint(err, "it needs a Linux host with BTF, 6.1 or later; `guardctl doctor` shows which other layers work here")
}
