package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
)

// loggedPayloadBytes is how much of an unreadable payload goes into the log.
const loggedPayloadBytes = 1024

func newHookCommand() *cobra.Command {
	names := append(hooks.Runtimes(), hooks.Generic)
	return &cobra.Command{
		Use:   "hook RUNTIME",
		Short: "Answer a runtime's question about one tool call",
		Long: `Read one tool call from standard input, and deny it or stay silent, in the runtime's protocol.
Runtimes call this themselves after ` + "`guardctl install`" + `.

RUNTIME is one of: ` + strings.Join(names, ", ") + `.

"generic" is for any other program. It takes a request as JSON, and exits 0 in
silence, or 2 with the decision on standard output and the reason on standard error.`,
		Example:   `  $ echo '{"version":1,"text":"kill $PPID"}' | guardctl hook generic`,
		ValidArgs: names,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one runtime"))
			}
			return nil
		},
		RunE: answerHook,
	}
}

func answerHook(cmd *cobra.Command, args []string) error {
	call, err := hooks.Read(args[0], cmd.InOrStdin())
	if err != nil {
		return err
	}
	g := guard.New(guard.Options{Caller: guard.Hook, Profiles: call.Profiles()})
	var decision guard.Decision
	if cause := call.Err; cause != nil {
		if errors.Is(cause, hooks.ErrTooLarge) {
			cause = guard.ErrTooLarge
		}
		known := guard.Request{Runtime: call.Runtime, Text: string(call.Payload[:min(len(call.Payload), loggedPayloadBytes)])}
		decision = g.Unreadable(cmd.Context(), known, cause)
	} else {
		decision = call.Judge(func(request guard.Request) guard.Decision { return g.Check(cmd.Context(), request) })
	}
	if status := call.Reply(decision, cmd.OutOrStdout(), cmd.ErrOrStderr()); status != 0 {
		return exitWith(status, nil)
	}
	return nil
}
