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

// Programs are the package's entries.
var Programs = []engine.Entry{
	{Names: "guardctl", Run: run, Traits: engine.MayHarm},
	{Names: "openclaw,cline,hermes", Run: managePlugins, Traits: engine.MayHarm},
}

func run(c engine.Call) engine.Result {
	// As in cobra, flags may come before the subcommand.
	o := engine.ParseOptions(c.Args, "h,help scope= dry-run=?")
	switch {
	case len(o.Operands) == 0:
	case o.Operands[0] == "uninstall":
		uninstall(c, o)
	case o.Operands[0] == "run" || o.Operands[0] == "exec":
		// Whether the kernel layer works here is not known, so the command is judged as if it did not.
		after := c.Args[slices.Index(c.Args, o.Operands[0])+1:]
		if wrapped := engine.ParseOptions(after, "+ h,help restart= resume= isolate="); !wrapped.Has("h") {
			return c.Run(wrapped.Operands).Or(engine.Unmodelled())
		}
	}
	return engine.Unmodelled()
}

func uninstall(c engine.Call, o engine.Options) {
	dryRun := o.Has("dry-run") && slices.Contains([]string{"", "1", "t", "T", "true", "True", "TRUE"}, o.Value("dry-run"))
	if dryRun || o.Has("h") {
		return
	}
	u := engine.Uninstall{Scope: known(cmp.Or(o.Value("scope"), "user")), Dir: known(c.Dir)}
	if runtimes := o.Operands[1:]; engine.AllKnown(runtimes) {
		u.Runtimes = runtimes
	}
	if home, _ := c.Env.Lookup("HOME"); c.OS() != topology.Windows {
		u.Home = known(home.Flat())
	}
	if why := c.Uninstalls(u); why != "" {
		c.Report(engine.Hit{Action: model.ActionTamper, By: model.ByCommand, Value: why})
	}
}

// managePlugins models a runtime's own command for taking guardctl's plugin away.
func managePlugins(c engine.Call) engine.Result {
	o := engine.ParseOptions(c.Args, "h,help dry-run")
	isOurs := func(operand string) bool { return strings.TrimSuffix(path.Base(operand), ".ts") == "guardctl" }
	removes := len(o.Operands) > 2 && strings.HasPrefix(o.Operands[0], "plugin") &&
		slices.Contains([]string{"disable", "uninstall", "remove"}, o.Operands[1])
	if removes && slices.ContainsFunc(o.Operands, isOurs) {
		o.Operands = []string{"uninstall", c.Name}
		uninstall(c, o)
	}
	return engine.Unmodelled()
}

func known(s string) string {
	if engine.Known(s) {
		return s
	}
	return ""
}
