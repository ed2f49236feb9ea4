// Package guardctl models guardctl itself, as a command that an agent runs, and the commands that remove its plugins.
package guardctl

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// Programs has the package's entry. As in cobra, flags may come before the subcommand.
var Programs = []engine.Entry{{Names: "guardctl", Given: run, Traits: engine.MayHarm, Grammar: "h,help scope= all=? json=? dry-run=? print=? kernel=? no-watch=?"}}

// run passes over the subcommands that run no operand and leave the guard in place, such as `why`, `watch` and `service`.
func run(c engine.Call, o engine.Options) engine.Result {
	switch subcommand, runtimes := engine.Shift(o.Operands); {
	case subcommand == "uninstall" && isOn(o, "kernel"):
		report(c, o, "it removes the kernel service, which guards every agent on this machine")
	case subcommand == "uninstall":
		report(c, o, removesHook(c, o, runtimes))
	case subcommand == "install" && isOn(o, "no-watch") && removesHook(c, o, runtimes) != "":
		report(c, o, "it replaces this agent's hook with one that starts no watcher")
	case subcommand == "run" || subcommand == "exec":
		// Whether the kernel layer works here is not known, so the command is judged as if it did not.
		after := c.Args[slices.Index(c.Args, subcommand)+1:]
		if wrapped := engine.ParseOptions(after, "+ !h,help restart= resume= isolate="); !wrapped.Inert {
			return c.Run(wrapped.Operands).Or(engine.Unmodelled())
		}
	}
	return engine.Unmodelled()
}

// RuntimeCommand models the command line of any agent runtime, for its way of taking guardctl's plugin away.
func RuntimeCommand(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help dry-run")
	isOurs := func(operand string) bool {
		return engine.IsListed(path.Base(operand), "guardctl,guardctl.ts,guardctl@guardctl")
	}
	words := slices.DeleteFunc(slices.Clone(o.Operands), func(word string) bool { return word == "marketplace" })
	removes := len(words) > 2 && strings.HasPrefix(words[0], "plugin") && engine.IsListed(words[1], "disable,uninstall,remove,rm")
	if removes && slices.ContainsFunc(o.Operands, isOurs) {
		report(c, o, removesHook(c, o, []string{c.Name}))
	}
	return engine.Unmodelled()
}

// removesHook says why taking the hook from some runtimes, or from all, would leave this agent without it.
func removesHook(c engine.Call, o engine.Options, runtimes []string) (why string) {
	u := engine.Uninstall{Scope: known(cmp.Or(o.Value("scope"), "user")), Dir: known(c.Dir)}
	if engine.AllKnown(runtimes) {
		u.Runtimes = runtimes
	}
	if c.OS() != topology.Windows {
		u.Home = known(c.Getenv("HOME"))
	}
	return c.Uninstalls(u)
}

func report(c engine.Call, o engine.Options, why string) {
	if why != "" && !o.Has("h") && !isOn(o, "dry-run") && !isOn(o, "print") {
		c.Report(engine.Hit{Action: model.ActionTamper, By: model.ByCommand, Value: why})
	}
}

func isOn(o engine.Options, flag string) bool {
	return o.Has(flag) && engine.IsListed(cmp.Or(o.Value(flag), "1"), "1,t,T,true,True,TRUE")
}

func known(s string) string {
	if engine.Known(s) {
		return s
	}
	return ""
}
