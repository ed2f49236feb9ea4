package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/guardctl/guardctl/guard"
	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/events"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/app/serve"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/config"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Answer many requests from one warm process",
		Long: `Read requests from standard input, one JSON line each, and write a decision line for each, in order.
The verdicts are those of "hook generic". A line that cannot be read is denied.

The runtime is the parent of this process, unless a request has "runtime_pid".
It exits when its input ends or its parent does. Ctrl+C ends it only if its input is a terminal.`,
		Example: `  $ printf '%s\n' '{"text":"ls"}' '{"text":"kill $PPID"}' | guardctl serve`,
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !term.IsTerminal(int(os.Stdin.Fd())) {
				// Ctrl+C is for the runtime, which may go on. An ignored signal would stay so in the watcher.
				signal.Notify(make(chan os.Signal, 1), os.Interrupt)
			}
			var s server
			s.watcher, _ = os.Executable()
			return serve.Run(cmd.InOrStdin(), cmd.OutOrStdout(), s.answer)
		},
	}
}

// A server answers lines as `guardctl hook` would.
type server struct {
	watcher string // this program

	generic *guard.Guard // kept for the policy that it has compiled
	dirs    []config.Dir // that configure it
}

func (s *server) answer(line serve.Line) []byte {
	runtimeName := hooks.Generic
	if len(line.Caller.Hook) > 0 {
		runtimeName = line.Caller.Hook[0]
	}
	watcher := ""
	if slices.Contains(line.Caller.Hook, "--watch") {
		watcher = s.watcher
	}
	for _, arg := range line.Caller.Hook {
		if occasion, isEvent := events.OccasionOf(arg); isEvent {
			return answerEvent(events.Hook{Runtime: runtimeName, Occasion: occasion, Watcher: watcher, InServer: true}, line)
		}
	}
	decision := orRefusal(func() guard.Decision { return s.decide(runtimeName, watcher, line) })
	return encodeLine(decision)
}

func (s *server) decide(runtimeName, watcher string, line serve.Line) guard.Decision {
	call, err := hooks.ReadSince(time.Now(), runtimeName, bytes.NewReader(line.Payload))
	if line.Err != nil {
		err = line.Err
	}
	if err != nil {
		call.Err = err
		call.Requests = nil
	}
	g := s.guardFor(call)
	decision := call.InTime(func(ctx context.Context) guard.Decision {
		return orRefusal(func() guard.Decision { return judgeCall(ctx, g, call) })
	})
	if watcher != "" && call.IsOfSession() {
		watchSession(call, inspect.Server, watcher)
	}
	return decision
}

func (s *server) guardFor(call hooks.Call) *guard.Guard {
	if call.Runtime != hooks.Generic { // its profiles hold what it tells of its sender
		return guard.New(guard.Options{Caller: inspect.Server, Profiles: call.Profiles()})
	}
	dirs := config.Dirs()
	if !slices.Equal(dirs, s.dirs) {
		s.dirs = dirs
		s.generic = guard.New(guard.Options{Caller: inspect.Server, Profiles: call.Profiles()})
	}
	return s.generic
}

// orRefusal keeps a crash to its own request.
func orRefusal(decide func() guard.Decision) (decision guard.Decision) {
	defer func() {
		crash := recover()
		if crash == nil {
			return
		}
		message := fmt.Sprint("the guard crashed: ", crash)
		decision = guard.Decision{
			Version:  model.Version,
			Verdict:  guard.Deny,
			Denials:  []guard.Denial{{Rule: model.RuleBrokenGuard, Message: message}},
			Failures: []guard.Failure{{Kind: model.FailCrash, Message: message}},
			Reason:   "Blocked: " + message + ".\nAsk the user to run `guardctl doctor`.",
		}
	}()
	return decide()
}

// answerEvent returns the hook's reply, or an empty object for its silence.
func answerEvent(hook events.Hook, line serve.Line) []byte {
	reply := make(oneWrite, 1)
	hook.Answer(bytes.NewReader(bytes.Clone(line.Payload)), reply)
	select {
	case text := <-reply:
		return text
	default:
		return []byte("{}\n")
	}
}

// A oneWrite takes one write, also from a hook that was given up and wakes later.
type oneWrite chan []byte

func (w oneWrite) Write(text []byte) (int, error) {
	w <- bytes.Clone(text)
	return len(text), nil
}

func encodeLine(decision guard.Decision) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(decision) // a decision has nothing that JSON lacks
	return line.Bytes()
}
