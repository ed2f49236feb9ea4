// A process that lives for two milliseconds need not follow changes in its CPU limit, nor name its mappings.
//
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Guardhook is a front for `guardctl hook` that starts faster, because it links no policy engine.
//
// Usage:
//
//	guardhook RUNTIME [--start | --notes | --end] [--watch]
//
// It answers a tool call that no rule could object to, and hands every other one to the
// guardctl beside it. Without that guardctl it denies them.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardctl/guardctl/hooks"
	"github.com/guardctl/guardctl/internal/app/events"
	"github.com/guardctl/guardctl/internal/text/termtext"
)

// statusUsage is also a denial in most protocols, so a mistyped setting fails closed.
const statusUsage = 2

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	if len(args) == 1 && (args[0] == "-h" || args[0] == "--help") {
		fmt.Print(usage())
		return 0
	}
	watch := slices.Contains(args, "--watch")
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--watch" })
	if len(args) == 2 {
		if occasion, isEvent := events.OccasionOf(args[1]); isEvent {
			events.Hook{Runtime: args[0], Occasion: occasion, Watcher: watcherIf(watch)}.Answer(os.Stdin, os.Stdout)
			return 0
		}
	}
	if len(args) != 1 {
		fmt.Fprint(os.Stderr, usage())
		return statusUsage
	}
	started := time.Now()
	call, err := hooks.ReadSince(started, args[0], os.Stdin)
	if err != nil {
		fmt.Fprintln(os.Stderr, "guardhook:", termtext.Line(err.Error()))
		return statusUsage
	}
	f := front{runtimeName: args[0], watcher: watcherIf(watch && call.IsOfSession()), started: started, call: call}
	return f.answer()
}

func watcherIf(watch bool) string {
	if !watch {
		return ""
	}
	guardctl, _ := guardctlPath()
	return guardctl
}

func usage() string {
	return `Usage: guardhook RUNTIME [--start | --notes | --end] [--watch]

Does what "guardctl hook RUNTIME" does, and starts faster. It needs guardctl in the same directory.
RUNTIME is one of: ` + strings.Join(append(hooks.Runtimes(), hooks.Generic), ", ") + `.

Example:
  $ echo '{"version":1,"text":"kill $PPID"}' | guardhook generic
`
}
