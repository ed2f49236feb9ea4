package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/internal/app/summon"
	"github.com/guardctl/guardctl/internal/app/watcher"
)

func newWatchCommand() *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:    summon.Command,
		Hidden: true,
		Short:  "The watcher, in the foreground",
		Long: `Follow the agent sessions whose hooks ask for it, and exit when the last has ended.
The hooks that "guardctl install" writes start this by themselves. What it does is in "guardctl log".`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if detach {
				self, err := os.Executable()
				if err == nil {
					summon.Watcher(self)
				}
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			// The hook that started it waits for the end of this stream.
			err := watcher.Run(ctx, profiles(), func() { os.Stdout.Close() })
			if errors.Is(err, summon.ErrTaken) {
				fmt.Fprintln(cmd.ErrOrStderr(), "guardctl:", err)
				return nil
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&detach, summon.DetachFlag, false, "start it in the background, unless it is running")
	return cmd
}
