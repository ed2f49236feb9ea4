package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/events"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/rego"
)

// loggedPayloadBytes is how much of an unreadable payload goes into the log.
const loggedPayloadBytes = 1024

type hookFlags struct {
	start, notes, end, watch bool
	startedMilli             int64
}

func newHookCommand() *cobra.Command {
	names := append(hooks.Runtimes(), hooks.Generic)
	var flags hookFlags
	cmd := &cobra.Command{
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
		RunE: func(cmd *cobra.Command, args []string) error {
			if occasion := flags.occasion(); occasion != "" {
				hook := events.Hook{Runtime: args[0], Occasion: occasion, Watcher: flags.watcherProgram()}
				hook.Answer(cmd.InOrStdin(), cmd.OutOrStdout())
				return nil
			}
			if flags.startedMilli != 0 {
				go rego.Prepare() // guardhook hands over only what needs judging
			}
			return answerHook(cmd, args[0], flags)
		},
	}
	cmd.Flags().BoolVar(&flags.start, "start", false, "a session starts: record it, judge nothing and exit 0")
	cmd.Flags().BoolVar(&flags.notes, "notes", false, "reply with what the model has yet to be told, judge nothing and exit 0")
	cmd.Flags().BoolVar(&flags.end, "end", false, "a conversation of a shared daemon has ended: record it, judge nothing and exit 0")
	cmd.MarkFlagsMutuallyExclusive("start", "notes", "end")
	cmd.Flags().BoolVar(&flags.watch, "watch", false, "start the watcher if it is not running (never for generic)")
	cmd.Flags().Int64Var(&flags.startedMilli, "started", 0, "when guardhook began this call, in Unix milliseconds")
	_ = cmd.Flags().MarkHidden("started")
	return cmd
}

// occasion is empty for a tool call.
func (f hookFlags) occasion() events.Occasion {
	switch {
	case f.start:
		return events.Start
	case f.notes:
		return events.Notes
	case f.end:
		return events.End
	}
	return ""
}

// watcherProgram is empty unless the hook may start the watcher.
func (f hookFlags) watcherProgram() string {
	if !f.watch {
		return ""
	}
	self, _ := os.Executable()
	return self
}

// startTime is when the call began. The flag can only bring the deadline nearer.
func startTime(unixMilli int64) time.Time {
	now := time.Now()
	if unixMilli == 0 {
		return now
	}
	return now.Add(-max(now.Sub(time.UnixMilli(unixMilli)), 0))
}

func answerHook(cmd *cobra.Command, runtimeName string, flags hookFlags) error {
	call, err := hooks.ReadSince(startTime(flags.startedMilli), runtimeName, cmd.InOrStdin())
	if err != nil {
		return err
	}
	decision := call.InTime(func(ctx context.Context) guard.Decision {
		return judgeCall(ctx, guard.New(guard.Options{Caller: guard.Hook, Profiles: call.Profiles()}), call)
	})
	if flags.watch && call.IsOfSession() {
		watchSession(call, inspect.Hook, flags.watcherProgram())
	}
	if status := call.Reply(decision, cmd.OutOrStdout(), cmd.ErrOrStderr()); status != 0 {
		return exitWith(status, nil)
	}
	return nil
}

// watchSession does what package guard never does. It takes what is left of the call's time, and changes no verdict.
func watchSession(call hooks.Call, caller inspect.Caller, watcher string) {
	call.InTime(func(context.Context) guard.Decision {
		inspect.New(inspect.Options{Caller: caller, Profiles: call.Profiles(), Watcher: watcher}).Watch(call.Requests[0])
		return guard.Decision{}
	})
}

func judgeCall(ctx context.Context, g *guard.Guard, call hooks.Call) guard.Decision {
	if call.Err == nil {
		return call.Judge(func(request guard.Request) guard.Decision { return g.Check(ctx, request) })
	}
	cause := call.Err
	if errors.Is(cause, hooks.ErrTooLarge) {
		cause = guard.ErrTooLarge
	}
	known := guard.Request{Runtime: call.Runtime, Text: string(call.Payload[:min(len(call.Payload), loggedPayloadBytes)])}
	return g.Unreadable(ctx, known, cause)
}
