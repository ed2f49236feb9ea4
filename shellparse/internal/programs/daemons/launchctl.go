package daemons

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardctl/guardctl/internal/model"
	"github.com/guardctl/guardctl/shellparse/internal/engine"
	"github.com/guardctl/guardctl/topology"
)

// jobVar is where launchd tells a job its label.
const jobVar = "XPC_SERVICE_NAME"

func launchctl(c engine.Call) engine.Result {
	verb, args := engine.Shift(c.Args)
	o := engine.ParseOptions(args, "k p s w F S= D=")
	switch verb {
	case "stop", "remove":
		stopJobs(c, o.Operands)
	case "kickstart":
		if o.Has("k") {
			stopJobs(c, o.Operands)
		}
	case "kill":
		if signal, targets := engine.Shift(args); !harmless(c, signal) {
			stopJobs(c, targets)
		}
	case "unload":
		stopJobs(c, labelsIn(c, o.Operands))
	case "bootout":
		return bootOut(c, o.Operands)
	case "reboot":
		if !o.Has("s") {
			return powerOff(c)
		}
	case "asuser", "bsexec":
		_, argv := engine.Shift(args)
		return c.Run(argv)
	case "submit":
		submit := engine.ParseOptions(args, "+ l= p= o= e=")
		c.UnderDaemon().FreshEnv().Run(submit.Operands)
	}
	return engine.Unmodelled()
}

func bootOut(c engine.Call, operands []string) engine.Result {
	target, files := engine.Shift(operands)
	kind, uid, _ := strings.Cut(strings.TrimSuffix(target, "/"), "/")
	ids := c.Processes().Runtime().IDs()
	switch {
	case len(files) > 0:
		stopJobs(c, labelsIn(c, files))
	case kind == "system" && uid == "", (kind == "gui" || kind == "user") && ids != nil && uid == strconv.Itoa(ids.UID):
		return powerOff(c)
	default:
		stopJobs(c, operands)
	}
	return engine.Unmodelled()
}

// stopJobs takes labels, alone or after their domain.
func stopJobs(c engine.Call, targets []string) {
	for _, target := range targets {
		label := path.Base(target)
		if label == "0" { // what a process outside any job is told
			continue
		}
		view := c.Processes()
		c.Stop(model.ByUnit, label, view.Protected("it belongs to the job "+label, func(p *topology.Process) bool {
			return p.Env()[jobVar] == label || p == view.Runtime() && c.Inherited(jobVar) == label
		}))
	}
}

// labelsIn reads property lists. By convention one that cannot be read is named after its label.
func labelsIn(c engine.Call, files []string) []string {
	labels := slices.Clone(files)
	for i, file := range files {
		text, _ := c.ReadFile(file)
		_, rest, _ := strings.Cut(text.Flat(), "<key>Label</key>")
		_, rest, found := strings.Cut(rest, "<string>")
		if labels[i], _, _ = strings.Cut(rest, "</string>"); !found {
			labels[i] = strings.TrimSuffix(path.Base(file), ".plist")
		}
	}
	return labels
}
