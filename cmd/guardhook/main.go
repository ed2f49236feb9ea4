// Guardhook is a front for `guardctl hook` that starts faster, because it links no policy engine.
//
// Usage:
//
//	guardhook RUNTIME
//
// It answers a tool call that has no effect on any process, and hands every other one to the
// guardctl beside it. Without that guardctl it denies them.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/inspect"
	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/internal/store/decisionlog"
	"github.com/guardctl/guardctl/internal/text/termtext"
	"github.com/guardctl/guardctl/shellparse"
)

// statusUsage is also a denial in most protocols, so a mistyped setting fails closed.
const statusUsage = 2

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	switch {
	case len(args) == 1 && (args[0] == "-h" || args[0] == "--help"):
		fmt.Print(usage())
		return 0
	case len(args) != 1:
		fmt.Fprint(os.Stderr, usage())
		return statusUsage
	}
	call, err := hooks.Read(args[0], os.Stdin)
	if err != nil {
		fmt.Fprintln(os.Stderr, "guardhook:", termtext.Line(err.Error()))
		return statusUsage
	}
	f := front{call: call, handOver: sync.OnceValue(func() error { return handOver(args[0], call.Payload) })}
	if call.Err != nil {
		return call.Reply(f.decide(inspect.Unreadable(model.Request{Runtime: call.Runtime}, call.Err)), os.Stdout, os.Stderr)
	}
	return call.Reply(call.Judge(f.check), os.Stdout, os.Stderr)
}

func usage() string {
	return `Usage: guardhook RUNTIME

Does what "guardctl hook RUNTIME" does, and starts faster. It needs guardctl in the same directory.
RUNTIME is one of: ` + strings.Join(append(hooks.Runtimes(), hooks.Generic), ", ") + `.

Example:
  $ echo '{"version":1,"text":"kill $PPID"}' | guardhook generic
`
}

type front struct {
	call hooks.Call

	// handOver lets guardctl answer in this process's place. It returns only if guardctl cannot.
	handOver func() error
}

func (f front) check(request model.Request) model.Decision {
	inspector := inspect.New(inspect.Options{
		Caller: inspect.Hook, Profiles: f.call.Profiles(), Log: &decisionlog.Log{},
		// A kill that searches the process table will have to be judged: do not search it twice.
		BeforeSweep: func() {
			if shellparse.NamesKill(request.Text) {
				_ = f.handOver()
			}
		},
	})
	return f.decide(inspector.Inspect(context.Background(), request))
}

func (f front) decide(found inspect.Findings) model.Decision {
	if found.Quiet() {
		return model.Decision{Version: model.Version, Verdict: model.Allow, Warnings: found.Warnings}
	}
	return decideAlone(found, f.handOver())
}
